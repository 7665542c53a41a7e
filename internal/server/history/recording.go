package history

import (
	"context"
	"encoding/json"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/redact"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/runs"
)

// Recording tells a run's journal in the form that a replay takes, with secrets masked.
func (s Service) Recording(ctx context.Context, who api.Principal, query api.RecordingQuery) (api.Recording, error) {
	recording := api.Recording{Version: api.RecordingVersion, Agent: query.Agent, Tools: []api.RecordedTool{}}
	record, err := s.Stores.Runs.Get(ctx, who, query.RecordRef)
	if err != nil {
		return recording, err
	}
	if record.Status == api.InProgress {
		return recording, exitcode.New(exitcode.Conflict, "run_unfinished", "The run is still going.").
			WithHint("fruxon agents executions wait %s %s follows it.", query.Agent, query.Record)
	}
	wanted := []runs.Prior{{Run: record.ID, Entries: -1}}
	if query.History {
		run, err := s.reader(who).Run(ctx, record.ID)
		if err != nil {
			return recording, err
		}
		priors, err := s.reader(who).Priors(ctx, run.Input)
		if err != nil {
			return recording, err
		}
		wanted = append(priors, wanted...)
	}
	for _, prior := range wanted {
		if err := s.addRun(ctx, who, &recording, prior); err != nil {
			return recording, err
		}
	}
	return recording, nil
}

func (s Service) addRun(ctx context.Context, who api.Principal, recording *api.Recording, prior runs.Prior) error {
	run, err := s.reader(who).Run(ctx, prior.Run)
	if err != nil {
		return err
	}
	journal, err := s.reader(who).Journal(ctx, prior.Run)
	if prior.Entries >= 0 {
		journal = journal[:min(prior.Entries, len(journal))]
	}
	// The model never saw an earlier run that it had no turn in.
	if err != nil || prior.Entries >= 0 && !engine.HasTurn(journal) {
		return err
	}
	recorded := api.RecordedRun{
		Input:     api.RunInput{As: run.Input.Speaker.Name, Text: run.Masker().Text(run.Input.Message), Attachments: run.ShownAttachments()},
		Behaviour: api.Behaviour(run.Input.Body),
	}
	// A sandbox's turn may have a fork's parameters, and an advisor's has only defaults.
	if run.Input.Message == "" || run.Input.Sandbox == nil && run.Input.Depth == 0 {
		recorded.Input.Parameters = run.ShownParameters()
	}
	if len(recording.Runs) == 0 {
		recorded.Input.History = run.ShownHistory()
	}
	for _, file := range run.Input.Attachments {
		delete(recorded.Input.Parameters, file.Parameter)
	}
	recorded.Turns = redact.Value(run.Masker(), recordTurns(journal))
	if len(journal) > 0 {
		var tools []api.RecordedTool
		_ = json.Unmarshal(journal[0].Prompt.Tools, &tools) // A run with no tools kept none.
		recording.AddTools(tools)
		recorded.Roster = journal[0].Prompt.Roster
	}
	recording.Runs = append(recording.Runs, recorded)
	return nil
}

func recordTurns(journal []engine.Entry) []api.RecordedTurn {
	turns := []api.RecordedTurn{}
	calls := map[string]*api.RecordedCall{}
	var shortened []api.RecordedShortening // Since the last turn.
	for i, entry := range journal {
		switch {
		case entry.Shortening != nil:
			s := entry.Shortening
			shortened = append(shortened, api.RecordedShortening{
				Kind: string(s.Kind), Shown: s.Shown, Kept: s.Kept, Note: s.Note, Problem: s.Problem, Cost: s.Spent.Cost.TotalCost,
			})
		case entry.Turn != nil:
			turn := entry.Turn
			recorded := api.RecordedTurn{
				Shortened: shortened, Text: turn.Text, Stop: turn.Stop, Flaw: turn.Flaw, Cost: turn.Cost.TotalCost,
				CostUnknown: turn.Cost.CostUnknown, ToolCalls: make([]api.RecordedCall, len(turn.ToolCalls)),
				InputTokens: turn.Usage.InputTokens, OutputTokens: turn.Usage.OutputTokens,
			}
			for at, call := range turn.ToolCalls {
				recorded.ToolCalls[at] = api.RecordedCall{Name: call.Name, Arguments: call.Arguments, Malformed: call.Malformed}
				calls[call.ID] = &recorded.ToolCalls[at]
			}
			turns, shortened = append(turns, recorded), nil
		case entry.Failure != nil && i == len(journal)-1:
			turns = append(turns, api.RecordedTurn{Shortened: shortened, Failure: entry.Failure.Error})
		case entry.Intent != nil && entry.Intent.Function.Tool != "":
			call := calls[entry.Intent.CallID]
			call.Name, call.Arguments = entry.Intent.Function.Key(), entry.Intent.Arguments
		case entry.Gate != nil && entry.Gate.Wait == nil:
			call := calls[entry.Gate.CallID]
			call.Name, call.Arguments = entry.Gate.Function.Key(), entry.Gate.Arguments
			call.Gate = &api.RecordedGate{Kind: api.ApprovalGate}
		case entry.Decision != nil && awaitsDecision(calls[entry.Decision.CallID]):
			gate := calls[entry.Decision.CallID].Gate
			if entry.Decision.Proceed {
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

func awaitsDecision(call *api.RecordedCall) bool { return call.Gate != nil && call.Gate.Decision == "" }

func recordResult(call *api.RecordedCall, output engine.Output) {
	var consulted api.Advice
	call.Stubbed = output.Stubbed && strings.HasPrefix(call.Name, api.BuiltInTools+"__")
	switch {
	case call.Name == api.BuiltInTools+"__ask" && json.Unmarshal(output.Structured, &consulted) == nil && consulted.Advisor != "":
		call.Approval = call.Gate
		call.Gate = &api.RecordedGate{Kind: api.ConsultGate, Advisor: consulted.Advisor, Decision: api.Decline, Text: consulted.Summary}
		if consulted.Outcome == api.Answered {
			call.Gate.Decision = api.Answer
		}
	case output.IsError:
		call.Error = &output.Text
	default:
		call.Result = &output.Text
		if !jsontext.Equal([]byte(output.Text), output.Structured) {
			call.Structured = output.Structured
		}
	}
}
