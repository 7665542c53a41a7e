package history

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"fruxon/internal/api"
)

// Stats adds up all the runs that match.
func (s Service) Stats(ctx context.Context, who api.Principal, query api.RecordQuery) (api.RunStats, error) {
	stats := api.RunStats{
		AgentID: query.Agent, Origin: cmp.Or(query.Origin, api.Production), ByStatus: map[api.RunStatus]int{}, ByReason: map[string]int{},
	}
	var durations []int64
	tools := toolCounts{}
	query.Paging = api.Paging{PageSize: api.MaxPageSize}
	err := s.find(ctx, who, query, func(record api.Record) (bool, error) {
		stats.Runs++
		stats.ByStatus[record.Status]++
		if record.Reason != "" {
			stats.ByReason[record.Reason]++
		}
		stats.Usage, stats.Cost = stats.Usage.Add(record.Usage), stats.Cost.Add(record.Cost)
		if record.DurationMs != nil {
			durations = append(durations, *record.DurationMs)
		}
		calls, err := s.calls(ctx, who, record)
		for _, call := range calls {
			tools.add(record.ID, call)
		}
		return true, err
	})
	stats.Times, stats.Tools = timesOf(durations), tools.sorted()
	return stats, err
}

type toolCount struct {
	api.ToolStats
	durations []int64
}

type toolCounts map[string]*toolCount

// add is given the newest run first.
func (t toolCounts) add(record string, call madeCall) {
	name := strings.TrimPrefix(call.function.Key(), "__")
	if t[name] == nil {
		t[name] = &toolCount{ToolStats: api.ToolStats{Name: name}}
	}
	count := t[name]
	count.Calls++
	if call.failed() {
		count.Failures++
		count.LastFailedRecord = cmp.Or(count.LastFailedRecord, record)
	}
	if call.tookMs != nil {
		count.durations = append(count.durations, *call.tookMs)
	}
}

func (t toolCounts) sorted() []api.ToolStats {
	tools := []api.ToolStats{}
	for _, count := range t {
		count.Times = timesOf(count.durations)
		tools = append(tools, count.ToolStats)
	}
	slices.SortFunc(tools, func(a, b api.ToolStats) int {
		return cmp.Or(cmp.Compare(b.Failures, a.Failures), cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Name, b.Name))
	})
	return tools
}

func timesOf(durations []int64) (times api.Times) {
	if len(durations) == 0 {
		return times
	}
	slices.Sort(durations)
	for _, took := range durations {
		times.TotalMs += took
	}
	percentile := func(percent int) *int64 { return &durations[(len(durations)*percent+99)/100-1] }
	times.MedianMs, times.P95Ms = percentile(50), percentile(95)
	return times
}
