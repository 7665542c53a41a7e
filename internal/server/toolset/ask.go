package toolset

import (
	"context"
	"encoding/json"
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store"
)

// maxDepth is how many agents deep a chain of consults may go.
const maxDepth = 3

const askSchema = `{"type":"object","required":["question"],"properties":{
"question":{"type":"string","minLength":1,"description":"All that the advisor sees, so make it stand alone."},
"to":{"type":"string","description":"An advisor's name."},
"role":{"type":"string","description":"In place of to: whoever has this role."},
"capability":{"type":"string","description":"In place of to: whoever has this capability."}}}`

// question is the arguments of ask. It names its advisor in one of three ways.
type question struct {
	To         string `json:"to"`
	Role       string `json:"role"`
	Capability string `json:"capability"`
	Question   string `json:"question"`
}

func advice(outcome, advisor, summary string) engine.Output {
	encoded := jsontext.Of(api.Advice{Outcome: outcome, Advisor: advisor, Summary: summary})
	return engine.Output{Text: string(encoded), Structured: encoded, IsError: outcome == api.NoAnswer || outcome == api.AddressingFailed}
}

func (n *network) askFunction() Function {
	function := builtInFunction(api.Ask, "Ask an advisor", "Asks one of your advisors a question, and waits for the answer.", askSchema)
	function.Await = n.ask
	return function
}

func (n *network) ask(ctx context.Context, call engine.Awaited) (engine.Output, json.RawMessage, error) {
	consult, err := n.advisorOf(call)
	if exitcode.Is(err, exitcode.NotFound) || exitcode.Is(err, exitcode.Validation) {
		return advice(api.AddressingFailed, "", err.Error()+" "+exitcode.From(err).Hint), nil, nil
	} else if err != nil {
		return engine.Output{}, nil, err
	}
	switch decision := call.Decision; {
	case decision == nil && (consult.AdvisorAgent == "" || n.stage.HoldConsults):
		return engine.Output{}, jsontext.Of(saved.Wait{Consult: consult}), nil
	case decision == nil || decision.Proceed:
		return n.askAgent(ctx, call.CallID, consult)
	case decision.Outcome == string(api.Answer):
		return advice(api.Answered, consult.Advisor, decision.Text), nil, nil
	case decision.Outcome == string(api.Decline):
		return advice(api.Declined, consult.Advisor, decision.Text), nil, nil
	default:
		return advice(api.NoAnswer, consult.Advisor, decision.Text), nil, nil
	}
}

// advisorOf routes a question once. The roster may change while it waits.
func (n *network) advisorOf(call engine.Awaited) (api.Consult, error) {
	if call.Wait != nil {
		var wait saved.Wait
		err := json.Unmarshal(call.Wait, &wait)
		return wait.Consult, err
	}
	var asked question
	_ = json.Unmarshal(call.Arguments, &asked) // They have been checked against the schema.
	advisor, err := n.directory.Advisor(asked.To, asked.Role, asked.Capability)
	return api.Consult{Advisor: advisor.DisplayName, AdvisorID: advisor.ID, AdvisorAgent: advisor.RelatedAgentID, Question: asked.Question}, err
}

// askAgent runs an advisor's deployed revision.
func (n *network) askAgent(ctx context.Context, callID string, consult api.Consult) (engine.Output, json.RawMessage, error) {
	if n.run.Input.Depth >= maxDepth {
		return advice(api.NoAnswer, consult.Advisor, fmt.Sprintf("Consults already go %d agents deep, which is the limit.", maxDepth)), nil, nil
	}
	record, err := n.run.Consult(ctx, callID, consult, func() (store.Version, error) {
		return n.stores.Deployed(ctx, n.run.Who, consult.AdvisorAgent)
	})
	switch {
	case exitcode.Is(err, exitcode.Generic):
		return engine.Output{}, nil, err
	case err != nil:
		return advice(api.NoAnswer, consult.Advisor, err.Error()), nil, nil
	case record.Status == api.Waiting:
		subtask := *record.WaitingFor
		subtask.Kind, subtask.DisplayName = api.SubtaskGate, consult.Advisor
		subtask.Subtask = &api.RecordKey{Agent: record.AgentID, Record: record.ID}
		return engine.Output{}, jsontext.Of(saved.Wait{Consult: consult, Subtask: &subtask}), nil
	}
	output, err := n.adviceOf(context.WithoutCancel(ctx), consult.Advisor, record)
	for _, effect := range record.Effects {
		output.Effects = append(output.Effects, engine.Effect(effect))
	}
	return output, nil, err
}

func (n *network) adviceOf(ctx context.Context, advisor string, record api.Record) (engine.Output, error) {
	if record.Error != nil {
		return advice(api.NoAnswer, advisor, record.Error.Message), nil //nolint:nilerr // It is news for the model.
	}
	if record.Status != api.Completed {
		return engine.Output{}, exitcode.New(exitcode.Conflict, "subtask_running", "The run of the advisor %s is going on in another process.", advisor).
			WithHint("Wait for it with fruxon agents executions wait %s %s, then resume this run.", record.AgentID, record.ID)
	}
	done, err := saved.Reader{Runs: n.stores.Runs, Workspace: n.run.Who.Workspace}.Result(ctx, record.ID)
	return advice(api.Answered, advisor, done.Response), err
}
