package datasets

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

var builtIn = []string{api.ExactMetric, api.ContainsMetric, api.JSONMetric}

// Metrics returns the built-in metrics, then the workspace's own by name.
func (s Store) Metrics(ctx context.Context, who api.Principal, _ api.None) ([]api.Metric, error) {
	var metrics []api.Metric
	for _, kind := range builtIn {
		metrics = append(metrics, api.Metric{ID: kind, Name: kind, Kind: kind, BuiltIn: true})
	}
	own, err := db.All(ctx, s.DB, scanJSON[api.Metric], "SELECT metric FROM metrics WHERE workspace = $1 ORDER BY name", who.Workspace)
	return append(metrics, own...), err
}

// Metric finds a metric.
func (s Store) Metric(ctx context.Context, who api.Principal, idOrName string) (api.Metric, error) {
	all, err := s.Metrics(ctx, who, api.None{})
	if err != nil {
		return api.Metric{}, err
	}
	return pick("metric", idOrName, all, func(m api.Metric) (string, string) { return m.ID, m.Name })
}

// CreateMetric stores a metric. It never changes, so that its scores stay comparable.
func (s Store) CreateMetric(ctx context.Context, who api.Principal, metric api.Metric) (api.Metric, error) {
	metric.ID, metric.BuiltIn = uuid.NewString(), false
	if err := checkMetric(metric); err != nil {
		return metric, err
	}
	if !slices.Contains(builtIn, metric.Name) {
		fresh, err := db.Changed(ctx, s.DB, "INSERT INTO metrics VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", who.Workspace, db.JSON(metric.Name), db.JSON(metric))
		if fresh || err != nil {
			return metric, err
		}
	}
	return metric, exitcode.New(exitcode.Conflict, "metric_exists", "There is already a metric %q.", metric.Name).WithHint("Choose another name.")
}

func checkMetric(metric api.Metric) error {
	invalid := func(format string, args ...any) error {
		return exitcode.New(exitcode.Validation, "invalid_metric", format, args...).
			WithHint("The kinds are exact, contains, json, and judge with --criteria TEXT and --model PROVIDER/MODEL.")
	}
	switch judge := metric.ModelScored(); {
	case !judge && !slices.Contains(builtIn, metric.Kind):
		return invalid("There is no kind of metric %q.", metric.Kind)
	case !judge && (metric.Criteria != "" || metric.Provider != nil):
		return invalid("A metric of the kind %s takes no criteria and no model.", metric.Kind)
	case judge && (strings.TrimSpace(metric.Criteria) == "" || metric.Provider == nil):
		return invalid("A judge needs criteria and a model.")
	}
	return checkName(metric.Name)
}
