package world

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/runner/frames"
)

// recordedModel gives a recording's turns in their order, whatever it is asked.
type recordedModel struct{ turns []api.RecordedTurn }

// replayModel goes on after the turns that the run has had.
func replayModel(run *runner.Run, turns []api.RecordedTurn) engine.Model {
	for _, entry := range run.Journal {
		if entry.Turn != nil && len(turns) > 0 {
			turns = turns[1:]
		}
	}
	free := func(model.Turn) model.Cost { return model.Cost{} }
	return engine.Model{Choice: frames.OwnModel(run.Body), Client: &recordedModel{turns}, Priced: true, Price: free}
}

func (m *recordedModel) Next(_ context.Context, _ model.Request, onText func(string)) (model.Turn, error) {
	if len(m.turns) == 0 {
		return model.Turn{}, exitcode.New(exitcode.Validation, "recording_exhausted", "The run needs more model turns than were recorded.").
			WithHint(recordAgain)
	}
	recorded := m.turns[0]
	m.turns = m.turns[1:]
	if recorded.Failure != nil {
		failure := *recorded.Failure
		failure.Retryable = false
		return model.Turn{}, &failure
	}
	onText(recorded.Text)
	turn := model.Turn{Text: recorded.Text, Stop: recorded.Stop, Flaw: recorded.Flaw}
	for _, call := range recorded.ToolCalls {
		turn.ToolCalls = append(turn.ToolCalls, model.ToolCall{Name: call.Name, Arguments: objectOrEmpty(call.Arguments), Malformed: call.Malformed})
	}
	return turn, nil
}
