package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/api/transcript"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/project/scenario"
)

// Suite is the report of agents sandbox test.
func Suite(ctx context.Context, workspace *client.Client, verdict scenario.Verdict) *Page {
	page := &Page{
		Kind: "suite", Tone: "bad", Headline: fmt.Sprintf("%d of %d scenarios passed", verdict.PassedCount, verdict.Total),
		Columns: []string{"Result"}, Edits: verdict.Edits(), longestText: longestOfMany,
	}
	if verdict.Passed {
		page.Tone = "good"
	}
	if slices.ContainsFunc(page.Edits, func(edit scenario.Edit) bool { return edit.Stale }) {
		page.Notes = []string{"A stale recording proves nothing. Record it again with --record, or try the change on it with --live-model."}
	}
	for _, result := range verdict.Results {
		page.addScenario(result)
	}
	page.fetch(ctx, workspace)
	return page
}

func (p *Page) addScenario(result scenario.Result) {
	why := slices.Clone(result.Failures)
	if result.Error != nil {
		why = append(why, result.Error.Hint)
	}
	if result.Passed && result.Stale != "" {
		why = append(why, "The recording is stale, which was allowed.")
	}
	if result.StateWithoutWrite != "" {
		why = append(why, "Warning: "+result.StateWithoutWrite+".")
	}
	if len(result.LiveWrites) > 0 {
		why = append(why, "Live writes: "+strings.Join(result.LiveWrites, ", "))
	}
	now := &conversation{Label: "This run", Status: result.Status, Why: p.texts(why), Agent: result.Agent}
	if result.ModelSource != "" {
		now.Label += " · " + result.ModelSource
	}
	for _, turn := range result.Turns {
		if turn.ExecutionRecordID != "" {
			now.Records = append(now.Records, turn.ExecutionRecordID)
		}
	}
	only := cell{Status: result.Status}
	if result.Repeats != nil {
		only.Passes, only.Ran = result.Repeats.Passes, result.Repeats.Runs
	}
	// A replay says what its recording says.
	if result.Earlier != nil && result.ModelSource != api.ReplayedModel && len(now.Records) > 0 {
		only.Shown = []int{p.add(&conversation{Label: "As recorded before", recording: result.Earlier})}
	}
	only.Shown = append(only.Shown, p.add(now))
	moved := result.FirstDifference != "" || result.Change != nil && result.Change.Diff != ""
	p.Rows = append(p.Rows, row{
		Name: result.Title(), File: result.File, Cells: []cell{only}, Moved: moved, Failing: !result.Passed, Regressed: !result.Passed,
	})
}

// deeds leaves out a recording's inputs, which are as the scenario has them, and so not masked.
func deeds(recording api.Recording) (lines []transcript.Line) {
	for _, run := range recording.Runs {
		for _, turn := range run.Turns {
			if turn.Text != "" {
				lines = append(lines, transcript.Line{Kind: transcript.Reply, Text: turn.Text})
			}
			for _, call := range turn.ToolCalls {
				lines = append(lines, transcript.Line{Kind: transcript.Call, Name: call.Name, Text: string(jsontext.Of(call.Arguments))})
			}
		}
	}
	return lines
}
