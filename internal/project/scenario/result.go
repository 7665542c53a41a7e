package scenario

import (
	"encoding/json"
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

// Verdict is the outcome of a suite.
type Verdict struct {
	Passed      bool     `json:"passed"`
	Total       int      `json:"total"`
	PassedCount int      `json:"passed_count"`
	Results     []Result `json:"results"`
}

// The statuses of a Result.
const (
	Passed  = "passed"
	Failed  = "failed"
	Stale   = "stale"
	Errored = "error"
)

// Result is the outcome of one scenario.
type Result struct {
	Name        string    `json:"name"`
	Case        string    `json:"case,omitempty"` // Its row in the scenario's cases: the id or name, or else the number.
	Agent       string    `json:"agent"`
	Passed      bool      `json:"passed"`
	Status      string    `json:"status" jsonschema:"enum=passed,enum=failed,enum=stale,enum=error"` // error means that it could not run.
	File        string    `json:"file"`
	ModelSource string    `json:"model_source"` // live, scripted or replay; empty if it could not run.
	Assertions  []Checked `json:"assertions"`
	Failures    []string  `json:"failures"`

	Error           *exitcode.Error `json:"error"`
	Stale           string          `json:"stale,omitempty"`            // How the agent or the steps differ from what was recorded.
	FirstDifference string          `json:"first_difference,omitempty"` // With --live-model: the first call that is not the recorded one.
	LiveWrites      []string        `json:"live_writes,omitempty"`      // The functions that may have written for real.
	Repeats         *Repeats        `json:"repeats,omitempty"`
	Recorded        string          `json:"recorded,omitempty"` // The recording that was written.

	StateWithoutWrite string `json:"state_without_write,omitempty"` // A warning: a state check passed, and the agent had made no write.

	Conversations   []api.Conversation `json:"conversations,omitempty"`     // How each converse step ended.
	UserCost        float64            `json:"user_cost,omitempty"`         // USD, of the simulated user alone. A replay gives what was recorded.
	UserCostUnknown bool               `json:"user_cost_unknown,omitempty"` // Its model has no known price, so user_cost is a lower bound.

	RevisionPolicy string            `json:"revisionPolicy"`
	Turns          []TurnResult      `json:"turns"`
	SetupRefs      map[string]string `json:"setup_refs"`
	TeardownErrors []string          `json:"teardown_errors"`
	DurationMs     int64             `json:"duration_ms"`
	Transcript     []json.RawMessage `json:"transcript,omitempty"` // The sandbox's frames.

	Change  *Change        `json:"-"` // After --record, if a recording was replaced.
	Earlier *api.Recording `json:"-"` // The recording that was replayed or replaced.

	Replies []string `json:"-"`
	Usage   Usage    `json:"-"`
}

// Checked is one assertion's outcome.
type Checked struct {
	Kind   string `json:"kind"`
	Passed bool   `json:"passed"`
	Detail string `json:"detail"`
	Step   int    `json:"step,omitempty"` // From 1, if it is about one step.
}

// Repeats is the pass rate of a scenario that ran several times. The rest of its result is of a run that failed, if one did.
type Repeats struct {
	Runs     int     `json:"runs"`
	Passes   int     `json:"passes"`
	MinPass  int     `json:"min_pass"`
	PassRate float64 `json:"pass_rate"`
}

// TurnResult is how one step ended.
type TurnResult struct {
	Step              int    `json:"step"`
	Kind              string `json:"kind"`
	Outcome           string `json:"outcome"`
	ExecutionRecordID string `json:"executionRecordId"`
	AgentRevision     int    `json:"agentRevision"`
}

func (r *Result) add(checked Checked) {
	r.Assertions = append(r.Assertions, checked)
	if !checked.Passed && checked.Step > 0 {
		r.Failures = append(r.Failures, fmt.Sprintf("step %d: %s", checked.Step, checked.Detail))
	} else if !checked.Passed {
		r.Failures = append(r.Failures, checked.Detail)
	}
}

func (r *Result) fail(kind string, step int, format string, args ...any) {
	r.add(Checked{Kind: kind, Step: step, Detail: fmt.Sprintf(format, args...)})
}

// Err gives the exit code of a verdict: that of the first scenario that could not run, else 1 for any failure.
func (v Verdict) Err() error {
	var names []string
	for _, result := range v.Results {
		if result.Status == Errored {
			failure := *result.Error
			failure.Message = result.Title() + " could not run: " + failure.Message
			if failure.Code == exitcode.Generic && failure.Reason != exitcode.Cancelled().Reason {
				failure.Code = exitcode.Server // Exit 1 would blame the agent.
			}
			return &failure
		}
		if !result.Passed {
			names = append(names, result.Title())
		}
	}
	if names == nil {
		return nil
	}
	return exitcode.New(exitcode.Generic, "scenarios_failed", "%d of %d scenarios failed.", len(names), v.Total).
		WithHint("Each result's failures say why.").WithDetails(names[:min(len(names), 50)])
}
