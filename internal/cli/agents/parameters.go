package agents

import (
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/runinput"
	"fruxon/internal/cli/internal/working"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

type schemaInput struct {
	agentInput
	Draft    bool `flag:"draft" help:"Read your draft, as agents draft run does, in place of the deployed revision."`
	Revision *int `flag:"revision,r" min:"1" help:"Read this revision in place of the deployed one."`
}

func schemaCommand() command.Command {
	return command.Spec[schemaInput, api.Parameters]{
		Path: "agents schema", Summary: "Show the parameters that an agent takes.", Effect: command.Read,
		Examples: []command.Example{{Command: "fruxon agents schema assistant", Description: "Learn what a run needs"}},
		Run:      readParameters,
		IDs:      func(listed api.Parameters) []string { return listed.Parameters },
		Text: func(p *render.Printer, listed api.Parameters) {
			p.Table([]string{"name", "type", "required", "default", "options", "description"}, command.Each(func(parameter api.Parameter) render.Row {
				options := command.Each(func(option api.Option) string { return option.Value })(parameter.Options)
				return render.Row{parameter.Name, parameter.Type, parameter.Required, jsontext.Text(parameter.DefaultValue), options, parameter.Description}
			})(listed.Metadata))
		},
	}
}

func readParameters(c *command.Call, in schemaInput) (api.Parameters, error) {
	if in.Revision != nil && in.Draft {
		return api.Parameters{}, exitcode.New(exitcode.Usage, "conflicting_flags", "--draft and --revision each choose a body.").WithHint("Pass one of the two.")
	}
	if in.Revision != nil {
		return command.Do(c, api.GetParameters, api.RevisionRef{Agent: in.Agent, Revision: *in.Revision})
	}
	draft, err := working.Open(c, in.Agent, nil)
	if exitcode.HasReason(err, api.ReasonMissingScope) && !in.Draft {
		// A key that only runs agents is told what it needs for that.
		if listed, refusal := command.Do(c, api.GetRunParameters, api.AgentRef{Agent: in.Agent}); refusal == nil {
			return listed, nil
		}
	}
	if err != nil {
		return api.Parameters{}, err
	}
	if in.Draft {
		raw, err := draft.RequireBody()
		if err != nil {
			return api.Parameters{}, err
		}
		body, err := api.ParseBody(raw)
		return body.Parameters(), err
	}
	if draft.Agent.CurrentRevision == 0 {
		missing := api.NotDeployed(in.Agent)
		if draft.Saved != nil {
			return api.Parameters{}, missing.WithHint("Pass --draft to read your draft. %s", missing.Hint)
		}
		return api.Parameters{}, missing
	}
	deployed, err := command.Do(c, api.GetParameters, api.RevisionRef{Agent: in.Agent, Revision: draft.Agent.CurrentRevision})
	if err == nil && draft.Saved != nil {
		if body, _ := api.ParseBody(draft.Saved.HeadData); !jsontext.Equal(jsontext.Of(body.Parameters()), jsontext.Of(deployed)) {
			c.Notice(command.Notice{
				Reason: "draft_parameters_differ", Message: fmt.Sprintf("These are the parameters of revision %d. Your draft, which agents draft run uses, has others.", draft.Agent.CurrentRevision),
				Hint: "Pass --draft to read those.",
			})
		}
	}
	return deployed, err
}

type validateInput struct {
	schemaInput
	runinput.Editing
}

// Validation is the verdict on a run's parameters.
type Validation struct {
	Valid  bool                    `json:"valid"`
	Errors []lint.ParameterFinding `json:"errors"`
}

func validateCommand() command.Command {
	return command.Spec[validateInput, Validation]{
		Path: "agents validate", Summary: "Check a run's parameters without running.", Effect: command.Read, Guard: &runinput.EditGuard,
		Help:     "It takes parameters as agents draft run does, and reports every finding at once. With any, the exit code is 12.",
		Examples: []command.Example{{Command: `fruxon agents validate assistant -p user_query="Hello"`, Description: "Check before you spend"}},
		Run:      validate,
		Text: func(p *render.Printer, validation Validation) {
			if validation.Valid {
				p.Line("%s The parameters are valid.", p.Good("✓"))
			}
			for _, finding := range validation.Errors {
				p.Line("%s %s %s", p.Bad("✗"), finding.Message, p.Dim("("+finding.Code+")"))
			}
		},
	}
}

func validate(c *command.Call, in validateInput) (Validation, error) {
	if err := in.CheckGuard(c); err != nil {
		return Validation{}, err
	}
	declared, err := readParameters(c, in.schemaInput)
	if err != nil {
		return Validation{}, err
	}
	values, err := in.Read(c, declared.Metadata)
	if err != nil {
		return Validation{}, err
	}
	// A complex value never fails validation, so one that a run would refuse is a notice.
	notFiles, err := runinput.NotFiles(c, values, declared.Metadata)
	if err != nil {
		return Validation{}, err
	}
	for _, finding := range notFiles {
		c.Notice(command.Notice{Reason: "not_a_file", Message: finding.Message})
	}
	findings := lint.Parameters(values, declared.Metadata)
	return Validation{Valid: len(findings) == 0, Errors: findings}, command.Verdict(lint.ParameterError(in.Agent, findings))
}
