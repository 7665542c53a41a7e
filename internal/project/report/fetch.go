package report

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
)

// The limits of a report, which docs/reports.md states.
const (
	mostConversations = 3000
	mostBytes         = 8 << 20
	longestOfMany     = 20_000  // Bytes of one text, in the report of an eval or a suite.
	longestOfOne      = 500_000 // In that of a run.
	fetchedAtOnce     = 8
)

// Trace is the report of one run.
func Trace(trace api.TraceReport) *Page {
	page := &Page{Kind: "trace", Tone: "bad", longestText: longestOfOne}
	ending := map[api.RunStatus]string{
		api.Completed: "completed", api.Cancelled: "was cancelled", api.Rejected: "was rejected",
		api.InProgress: "is still running", api.Waiting: "is waiting",
	}
	page.Headline = trace.Trace.AgentID + " " + cmp.Or(ending[trace.Status], "failed")
	switch trace.Status {
	case api.Completed:
		page.Tone = "good"
	case api.InProgress, api.Waiting:
		page.Tone = "warn"
	}
	only := &conversation{Agent: trace.Trace.AgentID, Records: []string{trace.Trace.AgentExecutionRecordID}}
	page.add(only)
	page.addRun(only, trace)
	return page
}

func (r row) urgency() int {
	return slices.Index([]bool{r.Regressed, r.Moved, r.Failing, true}, true)
}

// fetch puts the rows that matter most first, and reads their conversations for as long as there is room.
func (p *Page) fetch(ctx context.Context, workspace *client.Client) {
	slices.SortStableFunc(p.Rows, func(a, b row) int { return a.urgency() - b.urgency() })
	asked := 0
	for batch := range slices.Chunk(p.wanted(), fetchedAtOnce) {
		traces, failures := make([][]api.TraceReport, len(batch)), make([]error, len(batch))
		var reading sync.WaitGroup
		for i, c := range batch {
			if asked+i < mostConversations && p.size < mostBytes {
				reading.Go(func() { traces[i], failures[i] = tracesOf(ctx, workspace, c) })
			}
		}
		reading.Wait()
		asked += len(batch)
		for i, c := range batch {
			switch {
			case failures[i] != nil:
				c.Missing = "The transcript could not be read. " + explain(failures[i])[0]
			case traces[i] == nil || p.size >= mostBytes:
				c.Missing = "The report had no room for this transcript."
				p.LeftOut++
			default:
				for _, trace := range traces[i] {
					p.addRun(c, trace)
				}
			}
		}
	}
	p.compare()
}

// wanted lists each conversation that has records, in the order of the rows.
func (p *Page) wanted() (wanted []*conversation) {
	listed := map[int]bool{}
	for _, row := range p.Rows {
		for _, cell := range row.Cells {
			for _, place := range cell.Shown {
				if c := p.Conversations[place]; !listed[place] && len(c.Records) > 0 {
					wanted, listed[place] = append(wanted, c), true
				}
			}
		}
	}
	return wanted
}

func tracesOf(ctx context.Context, workspace *client.Client, c *conversation) (traces []api.TraceReport, err error) {
	for _, record := range c.Records {
		trace, err := client.Do(ctx, workspace, api.GetTrace, api.TraceQuery{RecordRef: api.RecordRef{Agent: c.Agent, Record: record}})
		if err != nil {
			return nil, err
		}
		traces = append(traces, trace)
	}
	return traces, nil
}

func (p *Page) compare() {
	for _, row := range p.Rows {
		for i, cell := range row.Cells {
			if len(cell.Shown) < 2 {
				continue
			}
			left, right := p.Conversations[cell.Shown[0]], p.Conversations[cell.Shown[1]]
			if left.recording != nil && len(right.Lines) > 0 {
				p.addLines(left, deeds(*left.recording))
			}
			if len(left.Lines) > 0 && len(right.Lines) > 0 {
				row.Cells[i].Shared = shared(left, right)
			}
		}
	}
}
