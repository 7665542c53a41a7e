package chat

import (
	"path/filepath"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/attached"
	"fruxon/internal/base/suggest"
	"fruxon/internal/base/userfile"
	"fruxon/internal/cli/internal/runinput"
	"fruxon/internal/cli/scenarios"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/scenario"
)

func (ch *chat) slashCommand(line string) error {
	name, rest, _ := strings.Cut(line, " ")
	rest = strings.TrimSpace(rest)
	switch name {
	case "/attach":
		return ch.attach(rest)
	case "/save":
		return ch.save(rest)
	case "/cost":
		ch.screen.Line("%s so far.", ch.result.spending())
	case "/new":
		ch.request.SessionID, ch.request.Attachments, ch.lastRun = "", nil, ""
		ch.remark("The next message begins a new conversation.")
	case "/help":
		ch.screen.Fields(
			"/attach FILE", "Send an image, a PDF or a text file with the next message.",
			"/save NAME", "Save the conversation as the scenario NAME.test.yaml, with its recording.",
			"/cost", "Show what this chat has cost.",
			"/new", "Begin a new conversation, and drop what is attached.",
			"/exit", "Leave, as Ctrl-D does.",
			"//TEXT", "Send a message that begins with a slash.",
			"Ctrl-C", "Stop the turn, or drop the line.",
		)
	default:
		return exitcode.New(exitcode.Usage, "unknown_command", "The chat has no command %s.", name).
			WithHint("%s/help lists them, and // sends a slash.", suggest.Sentence(name, []string{"/attach", "/save", "/cost", "/new", "/help", "/exit"}))
	}
	return nil
}

func (ch *chat) attach(typed string) error {
	if typed == "" || typed == "-" {
		return exitcode.New(exitcode.Usage, "missing_argument", "/attach needs a file.").WithHint("Write /attach FILE.")
	}
	files, err := runinput.Attaching{Attach: []string{ch.path(typed)}}.Attachments(ch.call)
	if err != nil {
		return err
	}
	all := slices.Concat(ch.request.Attachments, files)
	if err := attached.CheckSizes(all); err != nil {
		return err
	}
	ch.request.Attachments = all
	ch.remark(files[0].Name + " goes with your next message.")
	return nil
}

// path reads a name as a shell would, since a terminal quotes a file that is dropped on it.
func (ch *chat) path(typed string) string {
	if userfile.Exists(typed) {
		return typed
	}
	path := strings.ReplaceAll(strings.Trim(typed, `'"`), `\ `, " ")
	if rest, atHome := strings.CutPrefix(path, "~/"); atHome {
		return filepath.Join(ch.call.Getenv("HOME"), rest)
	}
	return path
}

func (ch *chat) save(typed string) error {
	if typed == "" {
		return exitcode.New(exitcode.Usage, "missing_argument", "/save needs a name.").WithHint("Write /save NAME.")
	}
	if ch.lastRun == "" {
		return exitcode.New(exitcode.Validation, "not_capturable", "There is no turn to save yet.").WithHint("Send a message first.")
	}
	out := ch.path(typed)
	if !scenario.IsFile(out) {
		out = strings.TrimSuffix(out, ".yaml") + ".test.yaml"
	}
	saved, err := scenarios.CaptureNew(ch.call, api.RecordRef{Agent: ch.Agent, Record: ch.lastRun}, out)
	if err == nil {
		ch.screen.Line("Saved %s and %s. To replay it: %s", saved.Scenario, saved.Recording, saved.Next)
	}
	return err
}
