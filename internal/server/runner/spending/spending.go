// Package spending decides, before each model call, whether a run may spend more.
package spending

import (
	"context"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/budgets"
	"fruxon/internal/server/store/runs"
)

// Check holds one run to its caps and its agent's budgets.
type Check struct {
	Runs    runs.Store
	Budgets budgets.Store
	Who     api.Principal
	Record  api.Record
	Limits  api.Limits
	Origins []api.Origin // Whose budgets hold.

	warned   []string
	enforced bool // When the run was last allowed a call, a budget could have stopped it.
}

// Next is a model call that is about to be made.
type Next struct {
	Model     string
	Priced    bool
	Uncounted bool // A live model has answered this run without saying what it used.
}

// Allow returns the warnings that are new, or why the run must stop.
func (c *Check) Allow(ctx context.Context, used api.Tally, next Next) ([]api.StatusEvent, error) {
	next.Priced = next.Priced && !used.CostUnknown
	if err := c.checkCaps(ctx, used, next); err != nil {
		return nil, err
	}
	return c.checkBudgets(ctx, next)
}

func (c *Check) checkBudgets(ctx context.Context, next Next) ([]api.StatusEvent, error) {
	agent := c.Record.AgentID
	all, err := c.Budgets.List(ctx, c.Who, api.AgentRef{Agent: agent})
	var warnings []api.StatusEvent
	c.enforced = false
	for _, budget := range all {
		name := budgets.Name(budget)
		holds := slices.Contains(c.Origins, budget.Origin)
		c.enforced = c.enforced || holds && budget.EnforceLimit
		spent := budget.CurrentMonthlyCost >= budget.Amount
		passed := func(rule api.Threshold) bool { return budget.UsagePercent >= rule.Percent }
		switch {
		case !holds:
		case budget.EnforceLimit && !next.Priced:
			return nil, unkeepable(next, "the "+name)
		case budget.EnforceLimit && spent:
			return nil, budgets.Exceeded(budget)
		case !slices.Contains(c.warned, name) && (spent || slices.ContainsFunc(budget.ThresholdRules, passed)):
			c.warned = append(c.warned, name)
			warnings = append(warnings, api.StatusEvent{Status: "warning", Reason: "budget_threshold", Message: budgets.State(budget)})
		}
	}
	return warnings, err
}

// Reserve holds room in the agent's budgets for a call that Allow has let through. With none enforced, it stores nothing.
func (c *Check) Reserve(ctx context.Context, call budgets.Call, warn func(api.StatusEvent)) (*budgets.Reservation, error) {
	if !c.enforced {
		return nil, nil
	}
	call.Workspace, call.Agent, call.Origins = c.Who.Workspace, c.Record.AgentID, c.Origins
	call.Waiting = func() {
		const why = "Other runs may spend what is left of the budget, so this one waits for their calls to end."
		warn(api.StatusEvent{Status: "queued", Reason: "budget_reserved", Message: why})
	}
	return c.Budgets.Reserve(ctx, call)
}

func unkeepable(next Next, limit string) error {
	if next.Uncounted {
		return exitcode.New(exitcode.Validation, api.ReasonUsageUnknown,
			"The server of %s reported no token counts, so %s cannot be kept.", next.Model, limit).
			WithHint("Turn on its usage reporting, or bound the run with --timeout and definition.maxToolLoops instead.")
	}
	return exitcode.New(exitcode.Validation, api.ReasonPriceUnknown, "The price of %s is not known, so %s cannot be kept.", next.Model, limit).
		WithHint("Run fruxon llm-providers configs create PROVIDER --name NAME --price input=N,output=N, " +
			"and set definition.provider.tenantConfigId to NAME. Or cap the run with --max-tokens.")
}
