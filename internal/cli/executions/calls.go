package executions

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/transcript"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
)

const previewLength = 300

// ToolCall is one call of a function.
type ToolCall struct {
	Path          string          `json:"path"` // Its place in the trace, such as 2.1.
	Step          string          `json:"step"` // For trace --step.
	Tool          string          `json:"tool"` // As tool.name.
	DisplayName   string          `json:"displayName"`
	Status        string          `json:"status"`
	Arguments     json.RawMessage `json:"arguments"`
	ResultPreview string          `json:"resultPreview"`
	ResultChars   int             `json:"resultChars"`
	ResultEmpty   bool            `json:"resultEmpty"`
	Error         string          `json:"error,omitempty"`
}

func (c ToolCall) gaveSomething() bool { return c.Status == api.TraceSuccess && !c.ResultEmpty }

// withCalls reads each run's trace.
func withCalls(c *command.Call, in listInput, runs []Listed) ([]Listed, error) {
	kept := []Listed{}
	for _, run := range runs {
		report, err := command.Do(c, api.GetTrace, api.TraceQuery{RecordRef: api.RecordRef{Agent: in.Agent, Record: run.ID}})
		if err != nil {
			return nil, err
		}
		run.ToolCalls = callsOf(report.Trace.Traces, in.showsCall, "")
		if !in.ResultNonempty || slices.ContainsFunc(run.ToolCalls, ToolCall.gaveSomething) {
			kept = append(kept, run)
		}
	}
	return kept, nil
}

func (in listInput) showsCall(step api.Step) bool {
	if len(in.Tools) > 0 {
		return step.ToolTrace.IsAnyOf(in.Tools)
	}
	return !in.WithToolErrors || step.Status == api.TraceError
}

func callsOf(steps []api.Step, shown func(api.Step) bool, above string) (calls []ToolCall) {
	for i, step := range steps {
		path := fmt.Sprint(above, i+1)
		if step.ToolTrace != nil && shown(step) {
			calls = append(calls, callOf(step, path))
		}
		calls = append(calls, callsOf(step.Steps, shown, path+".")...)
	}
	return calls
}

func callOf(step api.Step, path string) ToolCall {
	result := cmp.Or(step.Result, &api.Value{})
	text := cmp.Or(result.StrValue, string(result.JSONValue))
	letters := []rune(text)
	blank := func(text string) bool {
		return slices.Contains([]string{"", "[]", "{}", "null", `""`}, strings.TrimSpace(text))
	}
	return ToolCall{
		Path: path, Step: step.ID, Tool: api.DottedKey(transcript.FunctionOf(*step.ToolTrace)), DisplayName: step.DisplayName,
		Status: step.Status, Arguments: step.ToolTrace.Parameters, Error: render.Excerpt(jsontext.Text(step.Error), previewLength),
		ResultPreview: string(letters[:min(len(letters), previewLength)]), ResultChars: len(letters),
		ResultEmpty: blank(text) && blank(string(result.JSONValue)) && blank(string(result.FileLink)),
	}
}

func printCalls(p *render.Printer, runs []Listed) {
	var rows []render.Row
	for _, run := range runs {
		for _, call := range run.ToolCalls {
			arguments, outcome := render.Excerpt(string(call.Arguments), 60), render.Excerpt(cmp.Or(call.Error, call.ResultPreview), 60)
			rows = append(rows, render.Row{run.ID, call.Tool, call.Status, arguments, outcome})
		}
	}
	if rows != nil {
		p.Line("")
		p.Table([]string{"id", "tool", "status", "arguments", "result"}, rows)
	}
}
