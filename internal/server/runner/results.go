package runner

import (
	"context"

	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
)

// WholeResult returns the result that has a handle, and how many tokens of it the model can take at once.
func (r *Run) WholeResult(ctx context.Context, handle string) (text string, pageTokens int64, err error) {
	text, pageTokens, found := r.loop.Result(handle)
	if found {
		return text, pageTokens, nil
	}
	history, err := r.runner.reader(r.Who.Workspace).WholeHistory(ctx, r.Input)
	if err != nil {
		return "", 0, err
	}
	if text, found = engine.FindResult(history, handle); !found {
		return "", 0, exitcode.New(exitcode.NotFound, "no_result", "No result of this conversation has the handle %.40q.", handle)
	}
	return text, pageTokens, nil
}
