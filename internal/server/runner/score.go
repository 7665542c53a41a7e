package runner

import (
	"context"
	"encoding/json"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/server/store/datasets"
)

// ScoreReply has a judge score one reply.
func (r *Runner) ScoreReply(ctx context.Context, who api.Principal, request api.Payload[api.ScoreRequest]) (api.Score, error) {
	asked := request.Body
	if _, err := r.Agents.Get(ctx, who, api.AgentRef{Agent: asked.Agent}); err != nil {
		return api.Score{}, err
	}
	metric, err := datasets.Store{DB: r.Runs.DB}.Metric(ctx, who, asked.Metric)
	if err != nil {
		return api.Score{}, err
	}
	scored, _, err := r.score(ctx, who, metric, asked.Agent, asked.Input, asked.Reply, nil)
	return scored, err
}

// score applies a metric. What cannot be scored is an error, never a score; the cost is given either way.
func (r *Runner) score(ctx context.Context, who api.Principal, metric api.Metric, agent, input, reply string, expected json.RawMessage) (api.Score, model.Cost, error) {
	scored := api.Score{Metric: metric.Name, Reply: reply}
	var wanted string
	if string(expected) != "null" {
		wanted = strings.TrimSpace(jsontext.Text(expected))
	}
	if metric.ModelScored() {
		opinion, cost, err := r.askJudge(ctx, who, metric, agent, judgeCase{Input: input, Expected: wanted, Reply: reply})
		if err == nil {
			scored.Score, scored.Reason = *opinion.Score, opinion.Reason
		}
		return scored, cost, err
	}
	// Every reply contains nothing, so it would always pass.
	if wanted == "" {
		return scored, model.Cost{}, exitcode.New(exitcode.Validation, "expected_missing", "The metric %s needs an expected value, and there is none.", metric.Name).
			WithHint("Give the sample one, or use a judge: fruxon metrics create --help")
	}
	switch reply = strings.TrimSpace(reply); {
	case metric.Kind == api.ExactMetric && reply != wanted && (expected[0] == '"' || !jsontext.Equal([]byte(reply), expected)):
		scored.Reason = "The reply is not the expected text."
	case metric.Kind == api.ContainsMetric && !strings.Contains(strings.ToLower(reply), strings.ToLower(wanted)):
		scored.Reason = "The reply does not contain the expected text."
	case metric.Kind != api.JSONMetric:
		scored.Score = 1
	case !json.Valid([]byte(wanted)):
		return scored, model.Cost{}, exitcode.New(exitcode.Validation, "expected_not_json", "The metric %s needs an expected value that is JSON.", metric.Name).
			WithHint("Use the metric exact or contains for text.")
	case !json.Valid([]byte(unfenced(reply))):
		scored.Reason = "The reply is not JSON."
	case !jsontext.Includes([]byte(unfenced(reply)), []byte(wanted)):
		scored.Reason = "The reply does not include the expected values."
	default:
		scored.Score = 1
	}
	return scored, model.Cost{}, nil
}
