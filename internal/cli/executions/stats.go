package executions

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
)

func statsCommand() command.Command {
	return command.Spec[Filters, api.RunStats]{
		Path: "agents executions stats", Summary: "Add up runs and tool calls.", Effect: command.Read,
		Help: "It takes the filters of list, and counts every run that matches. The tools with the most failures come first.",
		Examples: []command.Example{
			{Command: "fruxon agents executions stats assistant --origin TEST --since 1d", Description: "Find the tool that fails"},
		},
		Run: stats, Text: printStats,
	}
}

func stats(c *command.Call, in Filters) (api.RunStats, error) {
	query, err := in.query(c)
	if err != nil {
		return api.RunStats{}, err
	}
	stats, err := command.Do(c, api.GetRunStats, query)
	if err == nil && stats.Runs == 0 {
		in.explainNone(c)
	}
	return stats, err
}

func printStats(p *render.Printer, stats api.RunStats) {
	p.Fields(
		"Runs", stats.Runs, "By status", counts(stats.ByStatus), "By reason", counts(stats.ByReason),
		"Tokens", tokens(stats.InputTokens, stats.OutputTokens), "Cost", render.Cost(stats.TotalCost, stats.CostUnknown),
		"Median time", duration(stats.MedianMs), "95th percentile", duration(stats.P95Ms),
	)
	if len(stats.Tools) == 0 {
		return
	}
	p.Line("")
	p.Table([]string{"tool", "calls", "failures", "median", "p95", "total", "last failed in"}, command.Each(func(t api.ToolStats) render.Row {
		return render.Row{t.Name, t.Calls, t.Failures, duration(t.MedianMs), duration(t.P95Ms), render.Duration(t.TotalMs), t.LastFailedRecord}
	})(stats.Tools))
	for _, tool := range stats.Tools {
		if tool.LastError != "" {
			p.Line("Last error of %s: %s", tool.Name, render.Excerpt(tool.LastError, 200))
		}
	}
}

func counts[Key ~string](byKey map[Key]int) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		parts = append(parts, fmt.Sprintf("%d %s", byKey[key], key))
	}
	return strings.Join(parts, ", ")
}
