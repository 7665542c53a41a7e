package runner

import (
	"context"

	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/runs"
)

// heldEntries wait for the run's next commit, which is at most flushEvery away.
type heldEntries struct {
	entries []any
	cost    float64 // What the agent's budgets have yet to be charged.
}

// mayHold reports whether an entry can be shown now and committed with a later one. A sandbox
// lets the two wait that lead to no tool call: the prompt, and a turn that ends the model's work.
func (r *recorder) mayHold(entry engine.Entry) bool {
	traits := r.run.world.Traits()
	switch turn := entry.Turn; {
	case traits.Repeatable:
		return true
	case !traits.Sandboxed || r.run.reserved != nil: // Other runs may be waiting for what is reserved.
		return false
	case turn != nil:
		return len(turn.ToolCalls) == 0 && turn.Stop != model.StopPaused
	}
	return entry.Prompt != nil
}

func (r *recorder) hold(entry engine.Entry) {
	r.held.entries = append(r.held.entries, entry)
	if !r.run.world.Traits().Repeatable {
		r.held.cost += entry.Spent().Cost.TotalCost
	}
	r.Show(r.AfterText(r.framer.Of(entry))...)
}

// withHeld puts the held entries, and the charge for them, in front of a step.
func (r *recorder) withHeld(ctx context.Context, step runs.Step) runs.Step {
	step.Entries = append(r.held.entries, step.Entries...)
	if cost, also := r.held.cost, step.Also; cost > 0 {
		step.Also = func(tx db.Querier) error {
			if err := r.charge(ctx, tx, cost); err != nil || also == nil {
				return err
			}
			return also(tx)
		}
	}
	return step
}

// keepPaidFor commits a held turn before the run is left to another process, which would otherwise pay for it again.
func (r *recorder) keepPaidFor() {
	r.writing.Lock()
	unpaid := r.held.cost > 0
	r.writing.Unlock()
	if unpaid {
		_ = exitcode.Catch(r.flush) // The next process can ask the model again.
	}
}
