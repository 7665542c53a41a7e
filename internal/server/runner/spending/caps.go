package spending

import (
	"context"
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store/db"
)

// checkCaps holds a run and all its advisors, together, to the caps of the run that began it all.
func (c *Check) checkCaps(ctx context.Context, used api.Tally, next Next) error {
	root, limits, err := c.root(ctx, used)
	if err != nil || limits.MaxCost <= 0 && limits.MaxTokens <= 0 {
		return err
	}
	total, err := c.withAdvisors(ctx, root.Tally)
	if err != nil {
		return err
	}
	resume := fmt.Sprintf("fruxon agents executions resume %s %s", root.AgentID, root.ID)
	tokens := total.InputTokens + total.OutputTokens
	switch {
	case limits.MaxTokens > 0 && next.Uncounted:
		return unkeepable(next, "--max-tokens")
	case limits.MaxCost > 0 && (!next.Priced || total.CostUnknown):
		return unkeepable(next, "--max-cost")
	case limits.MaxCost > 0 && total.TotalCost >= limits.MaxCost:
		return exitcode.New(exitcode.Validation, api.ReasonBudgetExceeded, "The run has cost $%g, and its cap is $%g.", total.TotalCost, limits.MaxCost).
			WithHint("To go on: %s --max-cost N", resume)
	case limits.MaxTokens > 0 && tokens >= limits.MaxTokens:
		return exitcode.New(exitcode.Validation, api.ReasonBudgetExceeded, "The run has used %d tokens, and its cap is %d.", tokens, limits.MaxTokens).
			WithHint("To go on: %s --max-tokens N", resume)
	}
	return nil
}

// root returns the run at the top of a chain of consults, and its caps, which a resumption may have raised.
func (c *Check) root(ctx context.Context, used api.Tally) (api.Record, api.Limits, error) {
	record := c.Record
	if record.Parent == nil {
		record.Tally = used
		return record, c.Limits, nil
	}
	for record.Parent != nil {
		parent, err := c.Runs.Read(ctx, c.Runs.DB, c.Who.Workspace, record.Parent.Record)
		if db.Missing(err) {
			return c.Record, c.Limits, nil // Its agent has been deleted.
		} else if err != nil {
			return record, c.Limits, err
		}
		record = parent.Record
	}
	var input saved.Input
	err := c.Runs.Input(ctx, c.Who.Workspace, record.ID, &input)
	return record, input.Limits, err
}

// withAdvisors adds what every run beneath this one has used.
func (c *Check) withAdvisors(ctx context.Context, total api.Tally) (api.Tally, error) {
	for _, id := range total.AdvisorRuns {
		advisor, err := c.Runs.Read(ctx, c.Runs.DB, c.Who.Workspace, id)
		if db.Missing(err) {
			continue
		} else if err != nil {
			return total, err
		}
		beneath, err := c.withAdvisors(ctx, advisor.Record.Tally)
		if err != nil {
			return total, err
		}
		total.Usage, total.Cost = total.Usage.Add(beneath.Usage), total.Cost.Add(beneath.Cost)
	}
	return total, nil
}
