package evaluation

import (
	"context"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/server/prompt"
	"fruxon/internal/server/store/budgets"
	"fruxon/internal/server/store/db"
)

const (
	askTimeout = 2 * time.Minute
	askPause   = time.Second
)

// question is put to a model that helps to test an agent: a judge, or a simulated user.
type question struct {
	of       string // Who is asked, for messages.
	provider api.Provider
	request  model.Request
	accept   func(answer []byte) bool
	format   string // Said again after an answer that is not accepted.

	unusable      error
	timeoutReason string
	priceHint     string // How to use a config that has a price.
}

// ask makes at most two calls, and counts each against the agent's TEST budget.
func (s Service) ask(ctx context.Context, who api.Principal, agent string, q question) (total model.Cost, err error) {
	opened, err := s.Stores.Providers.Open(ctx, who, q.provider)
	if err != nil {
		return total, err
	}
	for attempt := range 2 {
		reserved, err := s.afford(ctx, who, q, agent, opened.Priced && !total.CostUnknown, opened.Cost)
		if err != nil {
			return total, err
		}
		turn, err := q.turn(ctx, opened.Model)
		if err != nil {
			reserved.Release(ctx)
			if attempt > 0 || !exitcode.From(err).Retryable || db.Pause(ctx, askPause) != nil {
				return total, err
			}
			continue
		}
		cost := opened.Cost(turn)
		total = total.Add(cost)
		err = budgets.Spend(context.WithoutCancel(ctx), s.Stores.DB, who.Workspace, agent, api.Test, cost.TotalCost)
		reserved.Release(ctx)
		if err != nil {
			return total, err
		}
		// Only a whole answer counts: an object amid prose could be a quotation of the reply.
		if q.accept([]byte(prompt.Unfenced(turn.Text))) {
			return total, nil
		}
		if turn.Text != "" && len(turn.ToolCalls) == 0 {
			q.request.Messages = append(q.request.Messages, model.Message{Turn: &turn}, model.UserText(q.format))
		}
	}
	return total, q.unusable
}

func (q question) turn(ctx context.Context, asked model.Model) (model.Turn, error) {
	limited, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	turn, err := asked.Next(limited, q.request, func(string) {})
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		err = exitcode.New(exitcode.Server, q.timeoutReason, "The %s did not answer within %s.", q.of, askTimeout).
			WithHint("Try again, or use a faster model.").AsRetryable()
	}
	return turn, err
}

// afford reserves a call's cost, if the agent's TEST budget is enforced.
func (s Service) afford(
	ctx context.Context, who api.Principal, q question, agent string, priced bool, price func(model.Turn) model.Cost,
) (*budgets.Reservation, error) {
	all, err := s.Stores.Budgets.List(ctx, who, api.AgentRef{Agent: agent})
	enforced := false
	for _, budget := range all {
		switch {
		case budget.Origin != api.Test || !budget.EnforceLimit:
		case !priced:
			return nil, exitcode.New(exitcode.Validation, api.ReasonPriceUnknown,
				"The cost of the %s is not known, so the TEST budget cannot be kept.", q.of).
				WithHint("Run fruxon llm-providers configs create PROVIDER --name NAME --price input=N,output=N, and %s.", q.priceHint)
		case budget.CurrentMonthlyCost >= budget.Amount:
			return nil, budgets.Exceeded(budget)
		default:
			enforced = true
		}
	}
	if err != nil || !enforced {
		return nil, err
	}
	return s.Stores.Budgets.Reserve(ctx, budgets.Call{
		Workspace: who.Workspace, Agent: agent, Origins: []api.Origin{api.Test}, Price: price,
		InputTokens: model.Tokens(string(jsontext.Of(q.request))), MaxOutputTokens: q.provider.MaxTokens,
	})
}
