package history

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"fruxon/internal/api"
)

// ToolUsage lists the functions that an agent's runs called, in the order in which it meets them.
func (s Service) ToolUsage(ctx context.Context, who api.Principal, query api.ToolUsageQuery) (api.ToolUsage, error) {
	usage := api.ToolUsage{Tools: []api.UsedTool{}}
	runs := api.RecordQuery{Agent: query.Agent, Origin: query.Origin, Since: query.From, Until: query.To}
	runs.PageSize = api.MaxPageSize
	err := s.find(ctx, who, runs, func(record api.Record) (bool, error) {
		calls, err := s.calls(ctx, who, record)
		for _, call := range calls {
			used := api.UsedTool{
				ToolKey:     api.DottedKey(strings.TrimPrefix(call.function.Key(), "__")),
				DisplayName: cmp.Or(call.function.DisplayName, call.function.Name),
			}
			if !slices.Contains(usage.Tools, used) {
				usage.Tools = append(usage.Tools, used)
			}
		}
		return true, err
	})
	return usage, err
}
