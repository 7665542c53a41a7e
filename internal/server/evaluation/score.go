package evaluation

import (
	"context"
	"encoding/json"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/server/prompt"
)

// ScoreReply has a judge score one reply.
func (s Service) ScoreReply(ctx context.Context, who api.Principal, request api.Payload[api.ScoreRequest]) (api.PaidScore, error) {
	asked := request.Body
	if _, err := s.Stores.Agents.Get(ctx, who, api.AgentRef{Agent: asked.Agent}); err != nil {
		return api.PaidScore{}, err
	}
	// A judge spends the agent's budget.
	if err := s.Door.MayRun(ctx, who, asked.Agent); err != nil {
		return api.PaidScore{}, err
	}
	metric, err := s.Stores.Datasets.Metric(ctx, who, asked.Metric)
	if err != nil {
		return api.PaidScore{}, err
	}
	scored, cost, err := s.score(ctx, who, metric, asked.Agent, asked.Input, asked.Reply, nil)
	paid := api.PaidScore{Score: scored, Cost: cost.TotalCost, CostUnknown: cost.CostUnknown}
	if err != nil && paid.Cost > 0 {
		failure := *exitcode.From(err)
		return paid, failure.WithDetails([]api.PaidScore{paid}) // A judge that gave no score was paid all the same.
	}
	return paid, err
}

// score applies a metric. What cannot be scored is an error, never a score; the cost is given either way.
func (s Service) score(
	ctx context.Context, who api.Principal, metric api.Metric, agent, input, reply string, expected json.RawMessage,
) (api.Score, model.Cost, error) {
	scored := api.Score{Metric: metric.Name, Reply: reply}
	var wanted string
	if string(expected) != "null" {
		wanted = strings.TrimSpace(jsontext.Text(expected))
	}
	if metric.ModelScored() {
		opinion, cost, err := s.askJudge(ctx, who, metric, agent, judgeCase{Input: input, Expected: wanted, Reply: reply})
		if err == nil {
			scored.Score, scored.Reason = *opinion.Score, opinion.Reason
		}
		return scored, cost, err
	}
	// Every reply contains nothing, so it would always pass.
	if wanted == "" {
		return scored, model.Cost{}, exitcode.New(exitcode.Validation, "expected_missing",
			"The metric %s needs an expected value, and there is none.", metric.Name).
			WithHint("Give the sample one, or use a judge: fruxon metrics create --help")
	}
	reply = strings.TrimSpace(reply)
	switch {
	case metric.Kind == api.ExactMetric && reply != wanted && (expected[0] == '"' || !jsontext.Equal([]byte(reply), expected)):
		scored.Reason = "The reply is not the expected text."
	case metric.Kind == api.ContainsMetric && !strings.Contains(strings.ToLower(reply), strings.ToLower(wanted)):
		scored.Reason = "The reply does not contain the expected text."
	case metric.Kind != api.JSONMetric:
		scored.Score = 1
	case !json.Valid([]byte(wanted)):
		return scored, model.Cost{}, exitcode.New(exitcode.Validation, "expected_not_json",
			"The metric %s needs an expected value that is JSON.", metric.Name).
			WithHint("Use the metric exact or contains for text.")
	case !json.Valid([]byte(prompt.Unfenced(reply))):
		scored.Reason = "The reply is not JSON."
	case !jsontext.Includes([]byte(prompt.Unfenced(reply)), []byte(wanted)):
		scored.Reason = "The reply does not include the expected values."
	default:
		scored.Score = 1
	}
	return scored, model.Cost{}, nil
}
