package drafts

import (
	"encoding/json"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/runinput"
	"fruxon/internal/cli/internal/runview"
	"fruxon/internal/cli/internal/working"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/agentfile"
)

type runInput struct {
	agentInput
	runinput.Starting
	runview.Launching
	Deployed bool   `flag:"deployed" help:"Run the deployed revision, although you have a draft."`
	File     string `flag:"file,f" help:"Save this body, agent file or persona as the draft, and run it; - for standard input."`
	working.ModelOption
	Restore bool `flag:"restore" help:"With --file: leave the draft as it was."`
	working.BaseOption
}

func runCommand() command.Command {
	return command.Spec[runInput, command.Streamed]{
		Path: "agents draft run", Summary: "Run your draft, or the deployed body if you have none.", Effect: command.Spends, Body: agentfile.Shape{},
		Help: "The stream is start, then frames as they happen, then exactly one of done and error. Tools really run. " +
			"A failed or missing tool does not fail the run: done counts them, and --strict makes them exit 1. The run's origin is TEST.",
		Guard: &command.Guard{
			When:   runinput.EditGuard.When + ", or --file would replace the draft of another tracked file",
			Bypass: runinput.EditGuard.Bypass + "; --yes or --restore",
		},
		Examples: []command.Example{
			{Command: `fruxon agents draft run assistant -p user_query="Hello"`, Description: "Stream a run"},
			{Command: `fruxon agents draft run assistant -p user_query="Hello" --final --strict`, Description: "Get only the reply, and fail if a tool did"},
			{Command: `fruxon agents draft run assistant --file assistant.agent.yaml --restore -p user_query="Hello"`, Description: "Try a file without saving it"},
		},
		Stream: runview.Stream(),
		Run:    func(c *command.Call, in runInput) (command.Streamed, error) { return command.Streamed{}, run(c, in) },
	}
}

func run(c *command.Call, in runInput) error {
	if in.Restore && in.File == "" {
		return exitcode.New(exitcode.Usage, "missing_flag", "--restore needs --file.").WithHint("Name the file to try, or leave out --restore.")
	}
	if in.Deployed && (in.File != "" || in.BaseRevision != nil) {
		return exitcode.New(exitcode.Usage, "conflicting_flags", "--deployed goes with neither --file nor --base-revision.").WithHint("Pass only one.")
	}
	if err := in.CheckGuard(c); err != nil {
		return err
	}
	if err := confirmReplacing(c, in); err != nil {
		return err
	}
	release, err := in.Start(c, in.Agent)
	if err != nil {
		return err
	}
	defer release()
	draft, err := working.Open(c, in.Agent, in.BaseRevision)
	if err == nil && in.Deployed && draft.Base != draft.Agent.CurrentRevision {
		draft, err = working.Open(c, in.Agent, &draft.Agent.CurrentRevision)
	}
	if err != nil {
		return err
	}
	body, err := chooseBody(c, in, draft)
	if err != nil {
		return err
	}
	request, err := buildRequest(c, in, draft, body)
	if err != nil {
		return err
	}
	draft.NoteIfBehind()
	if in.File != "" || draft.Saved == nil && draft.Hosted() {
		putBack, err := stage(c, in, draft, body, &request)
		if err != nil {
			return err
		}
		defer putBack()
	}
	return runview.Relay(c, in.Showing, in.Agent, api.RunDraft, api.DraftPayload[api.RunRequest]{DraftRef: draft.AsSeen(), Body: request})
}

func chooseBody(c *command.Call, in runInput, draft *working.Draft) (json.RawMessage, error) {
	if in.Deployed && draft.Base == 0 {
		return nil, api.NotDeployed(in.Agent)
	} else if in.Deployed {
		return draft.BaseBody()
	}
	if in.File == "" {
		noteUnpushedEdits(c, draft)
		return draft.RequireBody()
	}
	file, err := in.ReadFile(c, in.Agent, in.File)
	if err != nil {
		return nil, err
	}
	if err := working.RequireRunnable(c, in.Agent, file); err != nil {
		return nil, err
	}
	return file.Body, working.StoreKnowledge(c, in.Agent, file)
}

// buildRequest checks the parameters here too, so that bad ones change no draft.
func buildRequest(c *command.Call, in runInput, draft *working.Draft, raw json.RawMessage) (api.RunRequest, error) {
	body, err := api.ParseBody(raw)
	if err != nil {
		return api.RunRequest{}, err
	}
	request, err := in.Request(c, in.Launch(), body.ParametersMetadata)
	if err != nil {
		return request, err
	}
	if request.Published = in.Deployed; in.Deployed && draft.Hosted() {
		workspace, _ := c.Client() // The draft came through it.
		return request, workspace.RequireEngine(c.Ctx, "--deployed")
	}
	return request, runinput.Check(c, in.Agent+" --draft", request.Parameters, body.ParametersMetadata)
}
