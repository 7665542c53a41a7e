// Package budgets holds the commands on what an agent may spend.
package budgets

import (
	"fmt"
	"strconv"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

// Commands returns the agents budget group.
func Commands() []command.Command {
	return []command.Command{
		command.Group{Path: "agents budget", Summary: "Cap what an agent's runs may cost."},
		listCommand(), getCommand(), setCommand(), deleteCommand(),
	}
}

type agentInput struct {
	Agent string `arg:"agent" help:"The agent's id."`
}

type budgetInput struct {
	agentInput
	Origin string `flag:"origin,O" choices:"PRODUCTION,TEST" default:"PRODUCTION" help:"Which runs it covers. Draft runs are TEST."`
	Period string `flag:"period" choices:"DAILY,WEEKLY,MONTHLY" default:"MONTHLY" help:"The calendar period, in UTC."`
}

func (in budgetInput) ref() api.BudgetRef {
	return api.BudgetRef{Agent: in.Agent, Origin: api.Origin(in.Origin), Period: api.Period(in.Period)}
}

func printBudgets(p *render.Printer, budgets []api.Budget) {
	p.Table([]string{"origin", "period", "amount", "spent", "enforced", "resets"}, command.Each(func(b api.Budget) render.Row {
		spent := fmt.Sprintf("%s (%g%%)", render.Cost(b.CurrentMonthlyCost, false), b.UsagePercent)
		return render.Row{b.Origin, b.Period, fmt.Sprintf("$%g", b.Amount), spent, b.EnforceLimit, render.Time(b.PeriodEnd)}
	})(budgets))
}

func printBudget(p *render.Printer, budget api.Budget) { printBudgets(p, []api.Budget{budget}) }

func listCommand() command.Command {
	return command.Spec[agentInput, []api.Budget]{
		Path: "agents budget list", Summary: "List budgets and spending.", Effect: command.Read, Text: printBudgets,
		Examples: []command.Example{{Command: "fruxon agents budget list assistant", Description: "See how much is left"}},
		Run: func(c *command.Call, in agentInput) ([]api.Budget, error) {
			return command.Do(c, api.ListBudgets, api.AgentRef(in))
		},
	}
}

func getCommand() command.Command {
	return command.Spec[budgetInput, api.Budget]{
		Path: "agents budget get", Summary: "Show one budget.", Effect: command.Read, Text: printBudget,
		Examples: []command.Example{{Command: "fruxon agents budget get assistant --origin TEST", Description: "See the monthly budget of draft runs"}},
		Run: func(c *command.Call, in budgetInput) (api.Budget, error) {
			return command.Do(c, api.GetBudget, in.ref())
		},
	}
}

type setInput struct {
	budgetInput
	Amount     float64  `flag:"amount,a" required:"true" min:"0.000000001" help:"The cap, in dollars."`
	Enforce    bool     `flag:"enforce" default:"true" negatable:"true" help:"Stop runs at the cap, and not only warn."`
	Thresholds []string `flag:"threshold,t" value:"PERCENT" help:"Warn in each run once this share is spent."`
}

func setCommand() command.Command {
	return command.Spec[setInput, api.Budget]{
		Path: "agents budget set", Summary: "Set a budget.", Effect: command.Write, Text: printBudget,
		Help:     "A run is stopped before its next model call, so the call that crosses the cap is still paid for. Under an enforced budget, a model with no known price is refused.",
		Examples: []command.Example{{Command: "fruxon agents budget set assistant --origin TEST --amount 5", Description: "Cap draft runs at $5 a month"}},
		Run: func(c *command.Call, in setInput) (api.Budget, error) {
			changes := api.BudgetChanges{Amount: in.Amount, Period: api.Period(in.Period), EnforceLimit: &in.Enforce}
			for _, word := range in.Thresholds {
				percent, err := strconv.ParseFloat(strings.TrimSuffix(word, "%"), 64)
				if inRange := percent > 0 && percent <= 1000; err != nil || !inRange {
					return api.Budget{}, exitcode.New(exitcode.Validation, "invalid_flag_value", "%q is not a valid value for --threshold.", word).WithHint("Pass a percentage, such as 80.")
				}
				changes.ThresholdRules = append(changes.ThresholdRules, api.Threshold{Percent: percent})
			}
			if in.Origin == string(api.Production) {
				c.Notice(command.Notice{Reason: "production_only", Message: "This budget covers PRODUCTION runs only.", Hint: "Draft runs need one with --origin TEST."})
			}
			return command.Do(c, api.SetBudget, api.BudgetPayload{BudgetRef: api.BudgetRef{Agent: in.Agent, Origin: api.Origin(in.Origin)}, Body: changes})
		},
	}
}

func deleteCommand() command.Command {
	return command.Spec[budgetInput, command.Deleted]{
		Path: "agents budget delete", Summary: "Lift a budget.", Effect: command.Destructive, Text: command.PrintDeleted,
		Examples: []command.Example{{Command: "fruxon agents budget delete assistant --origin TEST --yes", Description: "Lift the monthly cap on draft runs"}},
		Confirm: func(in budgetInput) string {
			return fmt.Sprintf("This lifts the %s cap on %s runs of %s.", strings.ToLower(in.Period), in.Origin, in.Agent)
		},
		Run: func(c *command.Call, in budgetInput) (command.Deleted, error) {
			// The route accepts a budget that is not there, which would hide a wrong origin or period.
			_, err := command.Do(c, api.GetBudget, in.ref())
			if err == nil {
				_, err = command.Do(c, api.DeleteBudget, in.ref())
			}
			return command.Deleted{ID: in.Agent + "/" + in.Origin + "/" + in.Period, Deleted: true}, err
		},
	}
}
