package toolset

import (
	"context"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

// starved returns the failure of a run whose tool lacked files, memory or processes, and nil for any other cause.
// It goes by the system's words, as a cause may have been masked, or printed by the tool's launcher.
func starved(cause *exitcode.Error) error {
	said := strings.ToLower(cause.Message)
	for _, lack := range []string{"too many open files", "cannot allocate memory", "resource temporarily unavailable"} {
		if strings.Contains(said, lack) {
			return exitcode.New(exitcode.Server, api.ReasonOutOfResources, "The machine is short of resources. %s", cause.Message).
				WithHint("Try again when less is running. On a server, lower --max-runs, or raise its limits.").AsRetryable()
		}
	}
	return nil
}

// startingFirst has a tool that is being held start ahead of its call. The call itself reports any other failure.
func startingFirst(function Function) Function {
	if ready := function.Ready; ready != nil {
		function.Start = func(ctx context.Context) error {
			if err := ready(ctx); err != nil {
				return starved(exitcode.From(err))
			}
			return nil
		}
	}
	return function
}
