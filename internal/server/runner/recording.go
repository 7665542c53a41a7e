package runner

import (
	"context"
	"encoding/json"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/runs"
)

// Recording tells a run's journal in the form that a replay takes, with secrets masked.
func (r *Runner) Recording(ctx context.Context, who api.Principal, query api.RecordingQuery) (api.Recording, error) {
	recording := api.Recording{Version: api.RecordingVersion, Agent: query.Agent, Tools: []api.RecordedTool{}}
	record, err := r.Runs.Get(ctx, who, query.RecordRef)
	if err != nil {
		return recording, err
	}
	if record.Status == api.InProgress {
		return recording, exitcode.New(exitcode.Conflict, "run_unfinished", "The run is still going.").WithHint("fruxon agents executions wait %s %s follows it.", query.Agent, query.Record)
	}
	wanted := []runs.Prior{{Run: record.ID, Entries: -1}}
	if query.History {
		given, _, err := r.inputOf(ctx, who, record.ID)
		if err != nil {
			return recording, err
		}
		wanted = append(given.History, wanted...)
	}
	for _, prior := range wanted {
		if err := r.addRun(ctx, who, &recording, prior); err != nil {
			return recording, err
		}
	}
	return recording, nil
}

func (r *Runner) addRun(ctx context.Context, who api.Principal, recording *api.Recording, prior runs.Prior) error {
	given, body, err := r.inputOf(ctx, who, prior.Run)
	if err != nil {
		return err
	}
	journal, err := r.journal(ctx, who, prior.Run)
	if prior.Entries >= 0 {
		journal = journal[:min(prior.Entries, len(journal))]
	}
	// The model never saw an earlier run that it had no turn in.
	if err != nil || prior.Entries >= 0 && engine.Conversation(journal) == nil {
		return err
	}
	recorded := api.RecordedRun{Input: api.RunInput{As: given.Speaker.Name, Text: given.Message}, Behaviour: api.Behaviour(given.Body)}
	if given.Message == "" {
		recorded.Input.Parameters = hideSecrets(body, given.Parameters)
	}
	if recorded.Turns, err = masked(newMasker(body, given.Parameters), recordTurns(journal)); len(journal) > 0 {
		var tools []api.RecordedTool
		_ = json.Unmarshal(journal[0].Prompt.Tools, &tools) // A run with no tools kept none.
		recording.AddTools(tools)
		recorded.Roster = journal[0].Prompt.Roster
	}
	recording.Runs = append(recording.Runs, recorded)
	return err
}

func recordTurns(journal []engine.Entry) []api.RecordedTurn {
	turns := []api.RecordedTurn{}
	calls := map[string]*api.RecordedCall{}
	for i, entry := range journal {
		switch {
		case entry.Turn != nil:
			turn := entry.Turn
			recorded := api.RecordedTurn{Text: turn.Text, Stop: turn.Stop, Cost: turn.Cost.TotalCost, CostUnknown: turn.Cost.CostUnknown, ToolCalls: make([]api.RecordedCall, len(turn.ToolCalls))}
			for at, call := range turn.ToolCalls {
				recorded.ToolCalls[at], calls[call.ID] = api.RecordedCall{Name: call.Name, Arguments: call.Arguments, Malformed: call.Malformed}, &recorded.ToolCalls[at]
			}
			turns = append(turns, recorded)
		case entry.Failure != nil && i == len(journal)-1:
			turns = append(turns, api.RecordedTurn{Failure: entry.Failure.Error})
		case entry.Intent != nil && entry.Intent.Function.Tool != "":
			call := calls[entry.Intent.CallID]
			call.Name, call.Arguments = toolKey(entry.Intent.Function), entry.Intent.Arguments
		case entry.Gate != nil && entry.Gate.Wait == nil:
			call := calls[entry.Gate.CallID]
			call.Name, call.Arguments, call.Gate = toolKey(entry.Gate.Function), entry.Gate.Arguments, &api.RecordedGate{Kind: api.ApprovalGate}
		case entry.Decision != nil && calls[entry.Decision.CallID].Gate != nil:
			if gate := calls[entry.Decision.CallID].Gate; entry.Decision.Proceed {
				gate.Decision = api.Approve
			} else {
				gate.Decision = api.Reject
			}
		case entry.Result != nil && !entry.Result.Refused:
			recordResult(calls[entry.Result.CallID], entry.Result.Output)
		}
	}
	return turns
}

func recordResult(call *api.RecordedCall, output engine.Output) {
	var consulted advice
	switch {
	case call.Name == builtIn+"__ask" && json.Unmarshal(output.Structured, &consulted) == nil && consulted.Advisor != "":
		call.Gate = &api.RecordedGate{Kind: api.ConsultGate, Advisor: consulted.Advisor, Decision: api.Decline, Text: consulted.Summary}
		if consulted.Outcome == "answered" {
			call.Gate.Decision = api.Answer
		}
	case output.IsError:
		call.Error = &output.Text
	default:
		if call.Result = &output.Text; !jsontext.Equal([]byte(output.Text), output.Structured) {
			call.Structured = output.Structured
		}
	}
}
