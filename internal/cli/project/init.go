// Package project holds the commands that move agents between files and a workspace.
package project

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/working"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/workspace"
	"fruxon/internal/model/provider"
)

// Commands returns the top-level commands on projects.
func Commands() []command.Command {
	return []command.Command{initCommand(), applyCommand()}
}

//go:embed starter
var starter embed.FS

const starterFile = "assistant.agent.yaml"

type initInput struct {
	Dir   string `arg:"dir" optional:"true" help:"Also write a starter project in this folder, and load it."`
	Model string `flag:"model" value:"PROVIDER/MODEL" help:"The starter agent's model. Left out, its replies are scripted, and it needs no key."`

	Template string `flag:"template" choices:"support,extract,docs,script" help:"Write an example with its tests, in place of the starter: a refund that waits for approval, JSON from an invoice, cited answers from a folder, or a script as a tool."`
}

// Initialized is what init found or made.
type Initialized struct {
	Workspace string    `json:"workspace"`
	Home      string    `json:"home"`
	Created   bool      `json:"created"` // The workspace did not exist before.
	Default   bool      `json:"default"` // Commands use it when no other is named.
	Files     []string  `json:"files"`   // The starter files that were written. None is ever overwritten.
	Applied   []Outcome `json:"applied"`
	Next      string    `json:"next"`
}

func initCommand() command.Command {
	return command.Spec[initInput, Initialized]{
		Path: "init", Summary: "Set up the local workspace or a project.", Effect: command.Write,
		Help: "The workspace needs no account or server, and becomes the default if there is none. Running this again is harmless.",
		Examples: []command.Example{
			{Command: "fruxon init my-project", Description: "Get an agent that runs with no key"},
			{Command: "fruxon init shop --template support", Description: "Get a refund agent with an approval, and its tests"},
			{Command: "fruxon init live-project --model ollama/llama3.2", Description: "Get one on a real model"},
		},
		Run: initialize, Text: printInitialized,
	}
}

func initialize(c *command.Call, in initInput) (Initialized, error) {
	if c.Workspace != "" && c.Workspace != workspace.Local || c.BaseURL != "" {
		return Initialized{}, exitcode.New(exitcode.Validation, "invalid_flag_value", "init sets up only the workspace local.").WithHint("Leave out --workspace and --base-url.")
	}
	if in.Model != "" && in.Dir == "" {
		return Initialized{}, exitcode.New(exitcode.Usage, "missing_argument", "--model is for a starter project, which needs a folder.").WithHint("Did you mean fruxon init DIR --model %s?", in.Model)
	}
	if err := in.checkTemplate(); err != nil {
		return Initialized{}, err
	}
	chosen, err := working.ParseModel(in.Model)
	if err != nil {
		return Initialized{}, err
	}
	result, err := setUpWorkspace(c)
	if err != nil || in.Dir == "" {
		return result, err
	}
	held, err := takeTurn(c)
	if err != nil {
		return result, err
	}
	defer held.end()
	if in.Template != "" {
		return startFromTemplate(c, in, result, held)
	}
	if result.Files, err = writeStarter(in.Dir, chosen); err != nil {
		return result, err
	}
	path := filepath.Join(in.Dir, starterFile)
	steps, err := plan(c, []source{{path: path}}, applyOptions{})
	if err != nil {
		return result, err
	}
	agent := steps[0].ID
	result.Next = fmt.Sprintf(`fruxon agents draft run %s -p user_query="Hello"`, agent)
	if !result.Default {
		result.Next += " --workspace local"
	}
	// A second init must not deploy a file that was being edited, but it finishes a first that was cut short.
	if fresh := len(result.Files) > 0 && result.Files[0] == path; !fresh && steps[0].Revision != 0 {
		if steps[0].Action == Updated || in.Model != "" {
			c.Notice(command.Notice{Reason: "project_exists", Message: path + " was there already, so it was neither changed nor loaded.", Hint: "Edit it, then run fruxon apply " + in.Dir + "."})
		}
		return result, nil
	}
	result.Applied, err = carryOut(c, steps, held)
	return result, err
}

func setUpWorkspace(c *command.Call) (Initialized, error) {
	result := Initialized{Workspace: workspace.Local, Files: []string{}, Applied: []Outcome{}, Next: "fruxon init DIR writes a starter project, and fruxon describe --brief lists the commands."}
	var err error
	if result.Home, err = c.Home(); err != nil {
		return result, err
	}
	_, err = os.Stat(workspace.DatabasePath(result.Home))
	result.Created, c.Workspace = err != nil, workspace.Local
	if _, err := c.Client(); err != nil {
		return result, err
	}
	config, err := workspace.UpdateConfig(c.Ctx, result.Home, func(config *workspace.Config) {
		if config.DefaultWorkspace == "" {
			config.DefaultWorkspace = workspace.Local
		}
	})
	result.Default = config.DefaultWorkspace == workspace.Local
	return result, err
}

const scriptedStarter = `    # A script needs no key. For a real model, replace it: providerId: openai, model: NAME
    providerId: scripted
    script:
      - text: Hello! This reply is scripted. Name a provider and a model in assistant.agent.yaml to hear a real one.`

// writeStarter returns the files that it wrote, the agent's first.
func writeStarter(dir string, chosen api.Provider) ([]string, error) {
	block := scriptedStarter
	if chosen.ProviderID != provider.Scripted {
		block = fmt.Sprintf("    providerId: %s\n    model: %s", chosen.ProviderID, jsontext.Of(chosen.Model))
	}
	written := []string{}
	for _, name := range []string{starterFile, "prompt.md", "assistant.test.yaml", "clock.tool.yaml"} {
		path := filepath.Join(dir, name)
		content, err := starter.ReadFile("starter/" + name)
		if err != nil {
			return nil, err
		}
		wrote, err := writeIfMissing(path, []byte(strings.Replace(string(content), "PROVIDER", block, 1)))
		if err != nil {
			return nil, err
		}
		if wrote {
			written = append(written, path)
		}
	}
	return written, nil
}

func writeIfMissing(path string, content []byte) (wrote bool, err error) {
	if _, err := os.Lstat(path); err == nil {
		return false, nil
	} else if !errors.Is(err, fs.ErrNotExist) {
		return false, document.Unwritable(path, err)
	}
	return true, document.WriteFile(path, content)
}

func printInitialized(p *render.Printer, result Initialized) {
	state := "is ready"
	if result.Created {
		state = "was created"
	}
	p.Line("The workspace local %s, in %s.", state, result.Home)
	for _, file := range result.Files {
		p.Line("Wrote %s.", file)
	}
	for _, outcome := range result.Applied {
		p.Line("The %s %s was %s.", outcome.Kind, outcome.ID, outcome.Action)
	}
	p.Line("%s %s", p.Dim("Next:"), result.Next)
}
