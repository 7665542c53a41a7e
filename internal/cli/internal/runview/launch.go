package runview

import (
	"time"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
)

// Launching is embedded in the input of a command that makes a run go.
type Launching struct {
	Showing
	Timeout   time.Duration `flag:"timeout" value:"TIME" help:"Stop the run after this long: seconds, or such as 500ms or 5m."`
	MaxCost   float64       `flag:"max-cost" min:"0.000000001" help:"Make no model call once the run has cost this many dollars. The model's price must be known."`
	MaxTokens int           `flag:"max-tokens" min:"1" help:"Make no model call once the run has used this many tokens, in and out."`
	Detach    bool          `flag:"detach" help:"Return the record_id at once, and let a worker finish the run. Follow it with agents executions wait."`
}

// Launch is what the options ask of the engine.
func (l Launching) Launch() api.Launch {
	return api.Launch{Detach: l.Detach, Limits: api.Limits{TimeoutMs: l.Timeout.Milliseconds(), MaxCost: l.MaxCost, MaxTokens: int64(l.MaxTokens)}}
}

// StrictAndDetached refuses a --strict that would judge nothing.
func StrictAndDetached() error {
	return exitcode.New(exitcode.Usage, "conflicting_flags", "--strict judges a finished run, and --detach does not wait for one.").
		WithHint("Pass --strict to fruxon agents executions wait.")
}

// Start checks the options, opens the stream and starts the clock.
func (l Launching) Start(c *command.Call, agent string) (release func(), err error) {
	if l.Detach && l.Strict {
		return nil, StrictAndDetached()
	}
	// Our engine keeps the time itself; this covers a server that does not.
	const grace = 2 * time.Second
	limit := l.Timeout
	if limit > 0 {
		limit += grace
	}
	return Deadline(c, limit, api.TimedOut(l.Timeout)), Start(c, agent)
}
