package drafts

import (
	"cmp"
	"encoding/json"
	"strings"

	"fruxon/internal/api/lint"
	"fruxon/internal/base/userfile"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/checks"
	"fruxon/internal/cli/internal/working"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/agentfile"
)

type schemaInput struct {
	Agent string `arg:"agent" optional:"true" help:"Not needed: the schema is the same for every agent."`
}

func schemaCommand() command.Command {
	return command.Spec[schemaInput, json.RawMessage]{
		Path: "agents draft schema", Summary: "Print a body's JSON Schema.", Effect: command.Read,
		Help:     "An agent file adds id, displayName, description and tags beside the body, and may give a prompt as {file: PATH}: see apply --schema.",
		Examples: []command.Example{{Command: `fruxon agents draft schema --jq '."$defs".Definition.properties | keys'`, Description: "List the keys of a definition"}},
		Run:      func(c *command.Call, _ schemaInput) (json.RawMessage, error) { return c.Schema("draft-body.json") },
	}
}

type validateInput struct {
	Agent string `arg:"agent" optional:"true" help:"Check this agent's working file or, with none, its draft. Left out, the agent of --file, or the one that this folder tracks."`
	File  string `flag:"file,f" help:"The body, agent file or persona to check; - for standard input."`
	working.ModelOption
	Online bool `flag:"online" help:"Also look up its provider config, model and tools in the workspace. This starts its tools, and calls none."`
}

func validateCommand() command.Command {
	return command.Spec[validateInput, lint.Report]{
		Path: "agents draft validate", Summary: "Lint an agent's body.", Effect: command.Read, Body: agentfile.Shape{},
		Help:     "Checking a file needs no workspace. Each finding has a code, a JSON pointer, a line and a fix. Errors are exit 12; warnings are not.",
		Examples: []command.Example{{Command: "fruxon agents draft validate --file assistant.agent.yaml --online", Description: "Check a file, and all that it names"}},
		Run:      validate,
		Text: func(p *render.Printer, report lint.Report) {
			for _, finding := range report.Errors {
				printFinding(p, p.Bad("error"), finding)
			}
			for _, finding := range report.Warnings {
				printFinding(p, p.Warn("warning"), finding)
			}
			p.Line("%s, %s.", render.Count(len(report.Errors), "error"), render.Count(len(report.Warnings), "warning"))
		},
	}
}

func printFinding(p *render.Printer, level render.Styled, finding lint.Finding) {
	p.Line("%s %s %s %s\n  %s", finding.Place()+":", level, finding.Message, p.Dim("("+finding.Code+")"), finding.Fix)
}

func validate(c *command.Call, in validateInput) (lint.Report, error) {
	agent, path, err := whatToValidate(in)
	if err != nil {
		return lint.Report{}, err
	}
	var body json.RawMessage
	var report lint.Report
	locate := func(*lint.Report) {}
	if path == "" {
		draft, err := working.Open(c, agent, nil)
		if err == nil {
			body, err = draft.RequireBody()
		}
		if err != nil {
			return report, err
		}
		report = lint.Body(body)
	} else if file, err := in.ReadFile(c, agent, path); err == nil {
		body, report, locate = file.Body, file.Lint(), file.Locate
		agent = cmp.Or(agent, file.ID, working.AgentOfFile(path))
	} else if finding := lint.Unparsed(path, exitcode.From(err)); finding.Line > 0 {
		return lint.Report{Errors: []lint.Finding{finding}, Warnings: []lint.Finding{}}, command.Verdict(err)
	} else {
		return report, err
	}
	if in.Online {
		if _, err := checks.Online(c, agent, body, &report); err != nil {
			return report, err
		}
	} else {
		checks.ConsultWiring(c, agent, body, &report)
	}
	locate(&report)
	return report, command.Verdict(lint.Error(report.Errors))
}

// whatToValidate returns no path for an agent that has no file here.
func whatToValidate(in validateInput) (agent, path string, err error) {
	if agent = in.Agent; in.File != "" {
		return agent, in.File, nil
	}
	if agent == "" {
		tracked := working.TrackedAgents()
		if len(tracked) != 1 {
			return "", "", exitcode.New(exitcode.Usage, "missing_argument", "fruxon agents draft validate needs an agent or --file.").
				WithHint("Did you mean fruxon agents draft validate %s?", cmp.Or(strings.Join(tracked, "|"), "--file FILE"))
		}
		agent = tracked[0]
	}
	tracking, err := working.ReadTracking(agent)
	if path = working.FileFor(agent, "", tracking); !userfile.Exists(path) {
		path = ""
	}
	return agent, path, err
}
