package history

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/transcript"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/plaintext"
	"fruxon/internal/base/stats"
)

// Stats adds up all the runs that match.
func (s Service) Stats(ctx context.Context, who api.Principal, query api.RecordQuery) (api.RunStats, error) {
	total := api.RunStats{
		AgentID: query.Agent, Origin: cmp.Or(query.Origin, api.Production), ByStatus: map[api.RunStatus]int{}, ByReason: map[string]int{},
	}
	var durations []int64
	tools := toolCounts{}
	query.Paging = api.Paging{PageSize: api.MaxPageSize}
	err := s.find(ctx, who, query, func(record api.Record) (bool, error) {
		total.Runs++
		total.ByStatus[record.Status]++
		if record.Reason != "" {
			total.ByReason[record.Reason]++
		}
		total.Usage, total.Cost = total.Usage.Add(record.Usage), total.Cost.Add(record.Cost)
		if record.DurationMs != nil {
			durations = append(durations, *record.DurationMs)
		}
		calls, err := s.calls(ctx, who, record)
		for _, call := range calls {
			tools.add(record.ID, call)
		}
		return true, err
	})
	if err != nil {
		return total, err
	}
	total.Times, total.Tools = timesOf(durations), tools.sorted()
	for i, tool := range total.Tools {
		if total.Tools[i].LastError, err = s.lastError(ctx, who, query.Agent, tool); err != nil {
			return total, err
		}
	}
	return total, nil
}

// lastError takes the text from the trace, which has masked it.
func (s Service) lastError(ctx context.Context, who api.Principal, agent string, tool api.ToolStats) (last string, err error) {
	if tool.LastFailedRecord == "" {
		return "", nil
	}
	report, err := s.Trace(ctx, who, api.TraceQuery{RecordRef: api.RecordRef{Agent: agent, Record: tool.LastFailedRecord}})
	for _, call := range api.Calls(report.Trace.Traces) {
		if call.Status == api.TraceError && transcript.FunctionOf(*call.ToolTrace) == tool.Name {
			last = plaintext.Excerpt(jsontext.Text(call.Error), 200)
		}
	}
	return last, err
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
	times.MedianMs, times.P95Ms = new(stats.Percentile(durations, 50)), new(stats.Percentile(durations, 95))
	return times
}
