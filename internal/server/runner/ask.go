package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/runs"
)

const (
	builtIn     = api.BuiltInTools
	builtInType = "BuiltIn"
	// maxDepth is how many agents deep a chain of consults may go.
	maxDepth = 3
)

// question is the arguments of ask. It names its advisor in one of three ways.
type question struct {
	To         string `json:"to"`
	Role       string `json:"role"`
	Capability string `json:"capability"`
	Question   string `json:"question"`
}

const askSchema = `{"type":"object","required":["question"],"properties":{
"question":{"type":"string","minLength":1,"description":"All that the advisor sees, so make it stand alone."},
"to":{"type":"string","description":"An advisor's name."},
"role":{"type":"string","description":"In place of to: whoever has this role."},
"capability":{"type":"string","description":"In place of to: whoever has this capability."}}}`

// advice is what the model is told of a consult.
type advice struct {
	Outcome string `json:"outcome"` // answered, declined, no_answer or addressing_failed.
	Advisor string `json:"advisor,omitempty"`
	Summary string `json:"summary"`
}

func (a advice) output() engine.Output {
	encoded := jsontext.Of(a)
	return engine.Output{Text: string(encoded), Structured: encoded, IsError: a.Outcome == "no_answer" || a.Outcome == "addressing_failed"}
}

func (r *run) askTool(route func(context.Context, question) (api.Consult, error)) engine.Tool {
	return engine.Tool{
		Function:    engine.Function{Tool: builtIn, Name: askName, DisplayName: "Ask an advisor", Type: builtInType},
		Description: "Asks one of your advisors a question, and waits for the answer.", InputSchema: json.RawMessage(askSchema),
		Await: func(ctx context.Context, call engine.Awaited) (engine.Output, json.RawMessage, error) {
			consult, err := r.advisorOf(ctx, call, route)
			if exitcode.Is(err, exitcode.NotFound) || exitcode.Is(err, exitcode.Validation) {
				return advice{Outcome: "addressing_failed", Summary: err.Error() + " " + exitcode.From(err).Hint}.output(), nil, nil
			} else if err != nil {
				return engine.Output{}, nil, err
			}
			switch decision := call.Decision; {
			case decision == nil && (consult.AdvisorAgent == "" || r.input.Sandbox != nil):
				return engine.Output{}, jsontext.Of(wait{Consult: consult}), nil
			case decision == nil || decision.Proceed:
				return r.askAgent(ctx, call.CallID, consult)
			default:
				outcome := map[string]string{string(api.Answer): "answered", string(api.Decline): "declined"}[decision.Outcome]
				return advice{Outcome: cmp.Or(outcome, "no_answer"), Advisor: consult.Advisor, Summary: decision.Text}.output(), nil, nil
			}
		},
	}
}

// advisorOf routes a question once. The roster may change while it waits.
func (r *run) advisorOf(ctx context.Context, call engine.Awaited, route func(context.Context, question) (api.Consult, error)) (api.Consult, error) {
	for _, entry := range r.journal {
		var waited wait
		if entry.Gate != nil && entry.Gate.CallID == call.CallID && json.Unmarshal(entry.Gate.Wait, &waited) == nil {
			return waited.Consult, nil
		}
	}
	var asked question
	_ = json.Unmarshal(call.Arguments, &asked) // They have been checked against the schema.
	consult, err := route(ctx, asked)
	consult.Question = asked.Question
	return consult, err
}

// askAgent runs an advisor's deployed revision. The run's id follows from the
// call's, so that asking again after a crash or a pause finds the same run.
func (r *run) askAgent(ctx context.Context, callID string, consult api.Consult) (output engine.Output, waits json.RawMessage, err error) {
	runner, id := r.runner, subtaskID(r.lease.Record.ID, callID)
	unanswered := func(why string) engine.Output {
		return advice{Outcome: "no_answer", Advisor: consult.Advisor, Summary: why}.output()
	}
	if r.input.Depth >= maxDepth {
		return unanswered(fmt.Sprintf("Consults already go %d agents deep, which is the limit.", maxDepth)), nil, nil
	}
	child, err := r.takeSubtask(ctx, id, consult)
	if err != nil && exitcode.From(err).Code != exitcode.Generic {
		return unanswered(err.Error()), nil, nil
	} else if err != nil {
		return engine.Output{}, nil, err
	}
	if child != nil {
		child.execute(ctx, newFeed())
	}
	ctx = context.WithoutCancel(ctx)
	ended, err := runner.Runs.Read(ctx, runner.Runs.DB, r.who.Workspace, id)
	if err != nil {
		return engine.Output{}, nil, err
	}
	defer func() {
		for _, effect := range ended.Record.Effects {
			output.Effects = append(output.Effects, engine.Effect(effect))
		}
	}()
	switch record := ended.Record; {
	case record.Status == api.Waiting:
		subtask := *record.WaitingFor
		subtask.Kind, subtask.DisplayName, subtask.Subtask = api.SubtaskGate, consult.Advisor, &api.RecordKey{Agent: record.AgentID, Record: id}
		return engine.Output{}, jsontext.Of(wait{Consult: consult, Subtask: &subtask}), nil
	case record.Error != nil:
		return unanswered(record.Error.Message), nil, nil
	case record.Status != api.Completed:
		return engine.Output{}, nil, exitcode.New(exitcode.Conflict, "subtask_running", "The run of the advisor %s is going on in another process.", consult.Advisor).
			WithHint("Wait for it with fruxon agents executions wait %s %s, then resume this run.", record.AgentID, id)
	}
	var done api.RunResult
	err = runner.Runs.LastFrame(ctx, r.who.Workspace, id, &done)
	return advice{Outcome: "answered", Advisor: consult.Advisor, Summary: done.Response}.output(), nil, err
}

func subtaskID(run, call string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte(run+"\x00"+call)).String()
}

// takeSubtask returns the advisor's run if there is work to do on it.
func (r *run) takeSubtask(ctx context.Context, id string, consult api.Consult) (*run, error) {
	runner := r.runner
	record, err := runner.Runs.Get(ctx, r.who, api.RecordRef{Agent: consult.AdvisorAgent, Record: id})
	if exitcode.Is(err, exitcode.NotFound) {
		wanted, err := runner.deployed(ctx, r.who, consult.AdvisorAgent)
		if err != nil {
			return nil, err
		}
		wanted.id, wanted.origin, wanted.parent = id, r.lease.Record.Origin, &api.RecordKey{Agent: r.lease.Record.AgentID, Record: r.lease.Record.ID}
		wanted.input = input{Message: consult.Question, Depth: r.input.Depth + 1, Sandbox: r.input.Sandbox, Limits: api.Limits{MaxCost: r.input.Limits.MaxCost, MaxTokens: r.input.Limits.MaxTokens}}
		wanted.input.Overrides = r.input.Overrides
		wanted.input.Overrides.Replay = nil
		return runner.start(ctx, r.who, wanted)
	}
	// It stopped with this run, or unanswered, and goes on with it.
	if err != nil || record.Reason != "interrupted" && record.Reason != "gate_expired" && record.Status != api.Cancelled {
		return nil, err
	}
	var lease *runs.Lease
	err = runner.Runs.DB.Write(ctx, func(tx db.Querier) (err error) {
		lease, err = runner.Runs.Reopen(ctx, tx, r.who.Workspace, record)
		return err
	})
	if err != nil {
		return nil, err
	}
	return runner.load(ctx, lease), nil
}
