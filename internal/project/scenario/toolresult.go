package scenario

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/plaintext"
	"fruxon/internal/ndjson"
)

// ToolResult wants some call of a function to have given this.
type ToolResult struct {
	Name     string          `json:"name"`
	Includes json.RawMessage `json:"includes"` // Keys and values that the result has, or text that it holds in any letter case.
}

// given is what one call gave the agent.
type given struct {
	call  ndjson.SandboxCall
	value api.Value
}

func (t ToolResult) check(r *lint.Report, at string) {
	if t.Name == "" || t.Includes == nil {
		r.Fail(missing, at, "tool_result needs a name and includes.", "Write tool_result: {name: FUNCTION, includes: {key: value}}.")
		return
	}
	checkIncludes(r, at, t.Includes)
}

func checkIncludes(r *lint.Report, at string, includes json.RawMessage) {
	if slices.Contains([]string{"{}", `""`}, string(jsontext.Of(includes))) {
		r.Fail("asserts_nothing", at, fmt.Sprintf("includes: %s could never fail.", includes), "Give it a value.")
	}
}

// resultIncludes looks for text anywhere in a result, and for any other value by its keys.
func resultIncludes(result, wanted json.RawMessage) bool {
	if strings.HasPrefix(string(wanted), `"`) {
		return holds(jsontext.Text(result), jsontext.Text(wanted))
	}
	return jsontext.Includes(result, wanted)
}

func (t ToolResult) problem(results []given) string {
	var got []string
	for _, result := range results {
		if !isCall(t.Name)(result.call) {
			continue
		}
		if slices.ContainsFunc(result.forms(), func(form json.RawMessage) bool { return resultIncludes(form, t.Includes) }) {
			return ""
		}
		got = append(got, result.value.StrValue)
	}
	if got == nil {
		return fmt.Sprintf("expected %s to give %s, but no call of it succeeded", t.Name, t.Includes)
	}
	return fmt.Sprintf("expected %s to give %s, got %s", t.Name, t.Includes, plaintext.Excerpt(strings.Join(got, " | "), 500))
}

// forms are the ways to read a result: as text, as the JSON in that text, and as its structured content.
func (g given) forms() []json.RawMessage {
	forms := []json.RawMessage{jsontext.Of(g.value.StrValue)}
	for _, form := range []json.RawMessage{json.RawMessage(g.value.StrValue), g.value.JSONValue} {
		if jsontext.MessageExtent.Check(form) == nil && json.Valid(form) {
			forms = append(forms, form)
		}
	}
	return forms
}

// resultsOf reads the trace of a step's run if an assertion needs it, as a frame has only the start of a result.
func (a *attempt) resultsOf(at int, run string) ([]given, error) {
	asks := func(assertion Assertion) bool { return assertion.ToolResult != nil }
	if !slices.ContainsFunc(a.Expect, asks) && !slices.ContainsFunc(a.Steps[at].Expect, asks) {
		return nil, nil
	}
	report, err := client.Do(a.ctx, a.workspace, api.GetTrace, api.TraceQuery{RecordRef: api.RecordRef{Agent: a.Agent, Record: run}})
	var results []given
	for _, step := range api.Calls(report.Trace.Traces) {
		if step.Status == api.TraceSuccess && step.Result != nil {
			tool := step.ToolTrace.Tool
			call := ndjson.SandboxCall{IntegrationID: tool.IntegrationID, ToolName: cmp.Or(tool.ID, tool.Name)}
			results = append(results, given{call, *step.Result})
		}
	}
	return results, err
}
