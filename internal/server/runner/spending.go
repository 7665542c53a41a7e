package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

const budgetExceeded = "budget_exceeded"

// purse decides, before each model call, whether the run may spend more.
type purse struct {
	run       *run
	priced    bool
	uncounted bool // A live model has answered without saying what it used.
	warned    map[api.Period]bool
}

// check returns the warnings that are new, or why the run must stop.
func (p *purse) check(ctx context.Context, used api.Tally) ([]api.StatusEvent, error) {
	if p.run.input.replaysModel() {
		return nil, nil
	}
	limits, this := p.run.input.Limits, p.run.lease.Record
	resume := fmt.Sprintf("fruxon agents executions resume %s %s", this.AgentID, this.ID)
	priced := p.priced && !used.CostUnknown
	tokens := used.InputTokens + used.OutputTokens
	switch {
	case limits.MaxTokens > 0 && p.uncounted:
		return nil, p.unkeepable("--max-tokens")
	case limits.MaxCost > 0 && !priced:
		return nil, p.unkeepable("--max-cost")
	case limits.MaxCost > 0 && used.TotalCost >= limits.MaxCost:
		return nil, exitcode.New(exitcode.Validation, budgetExceeded, "The run has cost $%g, and its cap is $%g.", used.TotalCost, limits.MaxCost).WithHint("To go on: %s --max-cost N", resume)
	case limits.MaxTokens > 0 && tokens >= limits.MaxTokens:
		return nil, exitcode.New(exitcode.Validation, budgetExceeded, "The run has used %d tokens, and its cap is %d.", tokens, limits.MaxTokens).WithHint("To go on: %s --max-tokens N", resume)
	}
	budgets, err := p.run.runner.Budgets.List(ctx, p.run.who, api.AgentRef{Agent: this.AgentID})
	var warnings []api.StatusEvent
	for _, budget := range budgets {
		name := fmt.Sprintf("%s %s budget", strings.ToLower(string(budget.Period)), budget.Origin)
		state := fmt.Sprintf("The agent has spent $%g of its %s of $%g.", budget.CurrentMonthlyCost, name, budget.Amount)
		spent := budget.CurrentMonthlyCost >= budget.Amount
		passed := func(rule api.Threshold) bool { return budget.UsagePercent >= rule.Percent }
		switch {
		case budget.Origin != this.Origin:
		case budget.EnforceLimit && !priced:
			return nil, p.unkeepable("the " + name)
		case budget.EnforceLimit && spent:
			return nil, exitcode.New(exitcode.Validation, budgetExceeded, "%s", state).
				WithHint("Wait for the next period, or raise it: fruxon agents budget set %s --origin %s --period %s --amount N", this.AgentID, budget.Origin, budget.Period)
		case !p.warned[budget.Period] && (spent || slices.ContainsFunc(budget.ThresholdRules, passed)):
			p.warned[budget.Period], warnings = true, append(warnings, api.StatusEvent{Status: "warning", Reason: "budget_threshold", Message: state})
		}
	}
	return warnings, err
}

func (p *purse) unkeepable(limit string) error {
	if p.uncounted {
		return exitcode.New(exitcode.Validation, "usage_unknown", "The server of %s reported no token counts, so %s cannot be kept.", modelName(p.run.body), limit).
			WithHint("Turn on its usage reporting, or bound the run with --timeout and definition.maxToolLoops instead.")
	}
	return exitcode.New(exitcode.Validation, "price_unknown", "The price of %s is not known, so %s cannot be kept.", modelName(p.run.body), limit).
		WithHint("Run fruxon llm-providers configs create PROVIDER --name NAME --price input=N,output=N, and set definition.provider.tenantConfigId to NAME. Or cap the run with --max-tokens.")
}
