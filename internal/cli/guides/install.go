package guides

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"fruxon/internal/base/document"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

type installInput struct {
	For    string `flag:"for" choices:"claude,codex" help:"Only for Claude Code (.claude/skills) or Codex (.agents/skills). Left out, both."`
	Global bool   `flag:"global" help:"Install in your home folder, for every project, and not in the current one."`
	Dir    string `flag:"dir" value:"DIR" help:"Write DIR/ID/SKILL.md, for a driver that reads skills from elsewhere."`
}

// Action is what installing did to a file.
type Action string

const (
	Created     Action = "created"
	Unchanged   Action = "unchanged"
	Updated     Action = "updated"
	Overwritten Action = "overwritten"
)

// Installed is one skill's file.
type Installed struct {
	ID     string `json:"id"`
	File   string `json:"file"`
	Action Action `json:"action" jsonschema:"enum=created,enum=unchanged,enum=updated,enum=overwritten"` // updated replaces another release's text, and overwritten your own.

	content string
}

func installCommand() command.Command {
	return command.Spec[installInput, []Installed]{
		Path: "guides install", Summary: "Install the guides as Agent Skills.", Effect: command.Write,
		Help:  "Run it again after an upgrade: it updates the files that you have not edited.",
		Guard: &command.Guard{When: "a skill's file has been edited", Bypass: "--yes"},
		Examples: []command.Example{
			{Command: "fruxon guides install", Description: "Teach Claude Code and Codex in this project"},
			{Command: "fruxon guides install --for claude --global", Description: "Teach Claude Code in every project"},
		},
		Run: install,
		Text: func(p *render.Printer, files []Installed) {
			p.Table([]string{"file", "action"}, command.Each(func(file Installed) render.Row { return render.Row{file.File, file.Action} })(files))
		},
	}
}

func install(c *command.Call, in installInput) ([]Installed, error) {
	folders, err := in.folders(c.Getenv)
	if err != nil {
		return nil, err
	}
	files, err := plan(folders)
	if err != nil {
		return nil, err
	}
	var edited []string
	for _, file := range files {
		if file.Action == Overwritten {
			edited = append(edited, file.File)
		}
	}
	if edited != nil {
		consequence := "This overwrites your edits to " + strings.Join(edited, ", ") + "."
		if err := c.ConfirmOr(consequence, "Move them to a skill of your own, or pass --yes to lose them.", edited); err != nil {
			return nil, err
		}
	}
	for _, file := range files {
		if file.Action == Unchanged {
			continue
		}
		if err := document.WriteFile(file.File, []byte(file.content)); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// folders returns where the chosen drivers look for skills.
func (in installInput) folders(getenv func(string) string) ([]string, error) {
	if in.Dir != "" {
		if in.For != "" || in.Global {
			return nil, exitcode.New(exitcode.Usage, "conflicting_flags", "--dir names the folder itself, so it does not go with --for or --global.").
				WithHint("Pass --dir alone, or leave it out.")
		}
		return []string{in.Dir}, nil
	}
	claude, codex := ".claude", ".agents"
	if in.Global {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, exitcode.New(exitcode.Validation, "no_home", "There is no home folder to install in: %w.", err).WithHint("Name a folder with --dir.")
		}
		claude, codex = cmp.Or(getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, claude)), filepath.Join(home, codex)
	}
	var folders []string
	if in.For != "codex" {
		folders = append(folders, filepath.Join(claude, "skills"))
	}
	if in.For != "claude" {
		folders = append(folders, filepath.Join(codex, "skills"))
	}
	return folders, nil
}

func plan(folders []string) ([]Installed, error) {
	all, err := All()
	if err != nil {
		return nil, err
	}
	var files []Installed
	for _, folder := range folders {
		for _, guide := range all {
			file := Installed{ID: guide.ID, File: filepath.Join(folder, guide.ID, "SKILL.md"), content: guide.skill()}
			if file.Action, err = actionOn(file.File, file.content); err != nil {
				return nil, err
			}
			files = append(files, file)
		}
	}
	return files, nil
}

func actionOn(path, wanted string) (Action, error) {
	data, err := os.ReadFile(path)
	switch found := withUnixNewlines(data); {
	case errors.Is(err, fs.ErrNotExist):
		return Created, nil
	case err != nil:
		return "", document.Unwritable(path, err)
	case found == wanted:
		return Unchanged, nil
	case isUnedited(found):
		return Updated, nil
	}
	return Overwritten, nil
}
