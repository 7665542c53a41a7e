package project

import (
	"path/filepath"

	"fruxon/internal/base/userfile"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/agentfile"
)

type applyInput struct {
	Paths  []string `arg:"path" help:"A file, or a folder to search for *.agent.yaml, *.participant.yaml and *.trigger.yaml (also .yml and .json) and *.agent.md."`
	DryRun bool     `flag:"dry-run" help:"Report what would change, and change nothing."`
	Strict bool     `flag:"strict" help:"Exit 12, and change nothing, if a file of definition.knowledge would be left out."`
	applyOptions
}

// Applied is what became of each file.
type Applied struct {
	DryRun  bool      `json:"dry_run"`
	Results []Outcome `json:"results"`
}

func applyCommand() command.Command {
	return command.Spec[applyInput, Applied]{
		Path: "apply", Summary: "Make the workspace match agent files.", Effect: command.Write, Body: agentfile.Shape{},
		Help: "Every file is checked before anything changes. An agent that is missing is created, " +
			"and a revision is deployed only where the body differs, or its author has lost a grant that you hold. " +
			"Participants and triggers follow the agents. Nothing is ever deleted, but a file that has left definition.knowledge is searched no more. " +
			"--schema is that of an agent file. " +
			"triggers create --schema gives a trigger file's keys, and participants create --schema a participant file's, " +
			"which also takes bindings: {AGENT: {roles: [ROLE], consultAllowed: true, slots: [CONTACT]}}.",
		Examples: []command.Example{
			{Command: "fruxon apply . --dry-run", Description: "See what would change"},
			{Command: "fruxon apply .", Description: "Deploy every agent under this folder"},
		},
		Run: apply,
		IDs: func(applied Applied) []string {
			return command.Each(func(o Outcome) string { return o.ID })(applied.Results)
		},
		Text: func(p *render.Printer, applied Applied) {
			p.Table([]string{"kind", "id", "action", "changes", "file"}, command.Each(func(o Outcome) render.Row {
				return render.Row{o.Kind, o.ID, o.Action, o.Changes, o.File}
			})(applied.Results))
			for _, o := range applied.Results {
				if d := o.Documents; d != nil {
					p.Line("Documents of %s: %d added, %d changed, %d removed, %d left out.", o.ID, d.Added, d.Changed, d.Removed, len(d.Skipped))
				}
				if o.WebhookKey != "" {
					p.Line("Webhook key of %s, shown only now: %s", o.ID, o.WebhookKey)
				}
			}
			if applied.DryRun {
				p.Line("%s", p.Dim("Dry run: nothing was changed."))
			}
		},
	}
}

func apply(c *command.Call, in applyInput) (Applied, error) {
	applied := Applied{DryRun: in.DryRun}
	var sources []source
	for _, path := range in.Paths {
		unnamed, _ := agentfile.Find(path, agentfile.LooksLikePersona) // find reports a folder that cannot be read.
		for _, persona := range unnamed {
			c.Notice(command.Notice{Reason: "persona_skipped", Message: persona + " looks like a persona, and was left out.", Hint: "Name it NAME.agent.md, or pass its path."})
		}
		found, err := find(path)
		if err != nil {
			return applied, err
		}
		sources = append(sources, found...)
	}
	sources, err := forGuest(c, sources)
	if err != nil {
		return applied, err
	}
	var held turn
	if !in.DryRun {
		if held, err = takeTurn(c); err != nil {
			return applied, err
		}
		defer held.end()
	}
	steps, err := plan(c, sources, in.applyOptions)
	if err == nil && in.Strict {
		err = refuseSkipped(steps)
	}
	if err != nil {
		return applied, err
	}
	if in.DryRun {
		applied.Results = command.Each(func(s step) Outcome { return s.Outcome })(steps)
		return applied, nil
	}
	applied.Results, err = carryOut(c, steps, held)
	return applied, command.Verdict(err)
}

// source is a file to load, and the folder that its prompts must stay in, if that is not the usual one.
type source struct{ path, project string }

func find(path string) ([]source, error) {
	if info, err := userfile.Stat(path); err == nil && !info.IsDir() {
		return []source{{path: path}}, nil
	}
	project, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	paths, err := agentfile.Find(path, func(file string) bool { return agentfile.IsAgentFile(file) || kindOf(file) != agentKind })
	if err != nil {
		return nil, err
	}
	var found []source
	for _, file := range paths {
		found = append(found, source{file, agentfile.ProjectAround(project)})
	}
	if found == nil {
		return nil, exitcode.New(exitcode.Validation, "nothing_to_apply", "There is no agent, participant or trigger file under %s.", path).
			WithHint("Name each NAME.agent.yaml, .yml, .json or .md. fruxon init DIR writes one to start from.")
	}
	return found, nil
}
