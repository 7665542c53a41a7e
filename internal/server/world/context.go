package world

import (
	"context"
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/model/provider"
	"fruxon/internal/server/runner"
)

// Context says how the run's conversation is kept within its window.
func (w *world) Context(ctx context.Context, run *runner.Run, warn func(api.StatusEvent)) engine.Context {
	asked := run.Body.Definition.Context
	settled := engine.Context{
		MaxTokens: asked.MaxTokens, ResultTokens: asked.MaxResultTokens, Strategy: engine.Strategy(asked.Strategy), Replayed: w.shortenings,
	}
	if asked.SummaryModel == "" || w.shortenings != nil {
		return settled
	}
	summarizer, err := w.open(ctx, run.Who, asked.Summarizer(run.Body.Definition.Provider, provider.Exists), 0)
	if err != nil {
		cause := exitcode.From(err)
		message := fmt.Sprintf("The agent's own model will write any summary, as %s cannot: %s", asked.SummaryModel, cause.Message)
		warn(api.StatusEvent{Status: "warning", Reason: "summary_model_unavailable", Message: message, Hint: cause.Hint})
		return settled
	}
	settled.Summarizer = &summarizer
	return settled
}

// recordedShortenings makes a replay's conversation shrink where the recorded one did, and with no model.
func recordedShortenings(turns []api.RecordedTurn) func(turn int) []engine.Shortening {
	return func(turn int) (all []engine.Shortening) {
		if turn >= len(turns) {
			return nil
		}
		for _, recorded := range turns[turn].Shortened {
			all = append(all, engine.Shortening{
				Kind: engine.ShorteningKind(recorded.Kind), Shown: recorded.Shown, Kept: recorded.Kept, Note: recorded.Note, Problem: recorded.Problem,
			})
		}
		return all
	}
}
