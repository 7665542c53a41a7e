package evaluations

import (
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
)

func metricCommands() []command.Command {
	return []command.Command{command.Group{Path: "metrics", Summary: "Say how replies are scored."}, listMetricsCommand(), createMetricCommand()}
}

func printMetrics(p *render.Printer, metrics []api.Metric) {
	p.Table([]string{"id", "name", "kind", "criteria"}, command.Each(func(m api.Metric) render.Row {
		if m.ModelScored() {
			m.Kind += " (model-scored)"
		}
		return render.Row{m.ID, m.Name, m.Kind, m.Criteria}
	})(metrics))
}

func listMetricsCommand() command.Command {
	return command.Spec[struct{}, []api.Metric]{
		Path: "metrics list", Summary: "List metrics.", Effect: command.Read, Text: printMetrics,
		Help:     "Three are built in, and compare a reply with the expected value: exact (trimmed), contains (in any case) and json (the reply may have more keys).",
		Examples: []command.Example{{Command: "fruxon metrics list", Description: "See what can score a reply"}},
		IDs:      command.Each(func(m api.Metric) string { return m.ID }),
		Run: func(c *command.Call, _ struct{}) ([]api.Metric, error) {
			return command.Do(c, api.ListMetrics, api.None{})
		},
	}
}

type newMetricInput struct {
	Name     string `arg:"name" help:"A name for it."`
	Kind     string `flag:"kind" choices:"exact,contains,json,judge" default:"judge" help:"How it scores."`
	Criteria string `flag:"criteria" help:"What a judge looks for."`
	Model    string `flag:"model" value:"PROVIDER/MODEL" help:"The judge's model."`
	Config   string `flag:"config" value:"NAME" help:"A config of that provider, in place of its usual variables."`
}

func createMetricCommand() command.Command {
	return command.Spec[newMetricInput, api.Metric]{
		Path: "metrics create", Summary: "Create one, such as a judge.", Effect: command.Write,
		Help:     "A judge's scores run from 0 to 1 and are model-scored. Its calls count against the TEST budget of the agent that it scores.",
		Examples: []command.Example{{Command: `fruxon metrics create polite --criteria "The reply is polite." --model ollama/llama3.2`, Description: "Have a local model judge the tone"}},
		Text:     func(p *render.Printer, m api.Metric) { printMetrics(p, []api.Metric{m}) },
		IDs:      func(m api.Metric) []string { return []string{m.ID} },
		Run: func(c *command.Call, in newMetricInput) (api.Metric, error) {
			metric := api.Metric{Name: in.Name, Kind: in.Kind, Criteria: in.Criteria}
			if in.Model != "" {
				provider, model, _ := strings.Cut(in.Model, "/")
				metric.Provider = &api.Provider{ProviderID: provider, Model: model, TenantConfigID: in.Config}
			}
			return command.Do(c, api.CreateMetric, api.Payload[api.Metric]{Body: metric})
		},
	}
}
