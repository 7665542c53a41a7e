package scenario

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"fruxon/internal/api/lint"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/schemacheck"
	"fruxon/internal/ndjson"
)

const (
	missing    = "missing_value"
	invalid    = "invalid_value"
	mostRepeat = 1000
)

// keysOf lists the keys that a value sets.
func keysOf(value any) jsontext.Object {
	var keys jsontext.Object
	for key, member := range gjson.ParseBytes(jsontext.Of(value)).ForEach {
		keys = append(keys, jsontext.Member{Key: key.Str, Value: json.RawMessage(member.Raw)})
	}
	return keys
}

func (s *Scenario) check(r *lint.Report) {
	if s.Agent == "" {
		r.Fail(missing, "/agent", "The scenario names no agent.", "Add agent, with its id.")
	}
	if len(s.Steps) == 0 {
		r.Fail(missing, "/steps", "The scenario has no steps.", "Add steps: [{turn: {text: Hello}}].")
	}
	if s.TimeoutS < 0 || s.TimeoutS > 86400 || s.Repeat < 0 || s.Repeat > mostRepeat || s.MinPass < 0 || s.MinPass > max(s.Repeat, 1) {
		r.Fail(invalid, "", "timeout_s, repeat or min_pass is out of range.", fmt.Sprintf("Give up to a day, up to %d repeats, and no more passes than repeats.", mostRepeat))
	}
	checkRevision(r, "/revision", s.Revision)
	s.checkSetup(r)
	s.checkPlaceholders(r)
	// With cases, it is each row's that is checked.
	if s.Cases == "" {
		s.checkScript(r)
	}
}

func (s *Scenario) checkScript(r *lint.Report) {
	asserts := len(s.Expect) > 0
	for i, step := range s.Steps {
		step.check(r, jsontext.Pointer("/steps", i))
		asserts = asserts || len(step.Expect) > 0
	}
	if checkAssertions(r, "/expect", s.Expect); !asserts {
		r.Fail("asserts_nothing", "/expect", "The scenario asserts nothing, so it could never fail.", "Add expect: [{outcome: replied}], or more.")
	}
	for i, responder := range s.Responders {
		responder.check(r, jsontext.Pointer("/responders", i))
	}
	for i, stub := range s.Tools {
		at := jsontext.Pointer("/tools", i)
		if stub.Name == "" || stub.Result == nil && stub.Error == "" && stub.DelayMs <= 0 {
			r.Fail(missing, at, "A stub needs a name, and a result, an error or a delay_ms.", "Write {name: FUNCTION, result: …}.")
		} else if stub.Result != nil && stub.Error != "" || stub.Arguments != nil && stub.Arguments[0] != '{' {
			r.Fail(invalid, at, "A stub has a result or an error, and its arguments are an object.", "Keep one of the two.")
		}
	}
}

func checkRevision(r *lint.Report, at, revision string) {
	if !slices.Contains([]string{"", "deployed", "draft"}, strings.ToLower(revision)) {
		r.Fail(invalid, at, fmt.Sprintf("%q is not a revision that a scenario can run.", revision), "Write deployed or draft.")
	}
}

func (step Step) check(r *lint.Report, at string) {
	checkRevision(r, at+"/revision", step.revision(""))
	checkAssertions(r, at+"/expect", step.Expect)
	switch {
	case len(keysOf(step).Without("revision", "expect", "attach")) != 1:
		r.Fail(missing, at, "A step is exactly one of turn, converse, fire and run.",
			"Write turn: {text: …}, converse: {goal: …}, fire: {trigger: …} or run: {params: {…}}.")
	case step.Turn != nil && strings.TrimSpace(step.Turn.Text) == "":
		r.Fail(missing, at+"/turn", "The turn has no text.", "Add text.")
	case step.Converse != nil:
		step.Converse.check(r, at+"/converse")
	case step.Fire != nil && step.Fire.Trigger == "":
		r.Fail(missing, at+"/fire", "The step names no trigger.", "Add trigger.")
	}
}

func (responder Responder) check(r *lint.Report, at string) {
	match := keysOf(responder.Match)
	foreign := []string{"advisor", "advisor~", "question", "question~"}
	answers := len(keysOf(responder).Without("on", "match", "times", "reason", "decision"))
	switch responder.On {
	case "approval":
		if answers > 0 || !slices.Contains([]string{"", "approve", "reject"}, responder.Decision) {
			r.Fail(invalid, at, "An approval is answered by a decision of approve or reject.", "Set decision, and remove answer, decline and run_advisor.")
		}
	case "consult":
		if foreign = []string{"tool", "tool~", "gate", "message", "message~"}; answers != 1 || responder.Decision != "" {
			r.Fail(invalid, at, "A consult is answered by exactly one of answer, decline and run_advisor.", "Keep one.")
		}
	default:
		r.Fail(missing, at, "A responder is on an approval or a consult.", "Set on to one of the two.")
		return
	}
	for _, member := range match {
		if slices.Contains(foreign, member.Key) {
			r.Fail(invalid, at+"/match", fmt.Sprintf("A responder on %s cannot match by %s.", responder.On, member.Key), "A consult has advisor and question; an approval has tool, gate and message.")
		} else if strings.HasSuffix(member.Key, "~") {
			checkPattern(r, at+"/match", jsontext.Text(member.Value))
		}
	}
}

func checkPattern(r *lint.Report, at, pattern string) {
	if _, err := regexp.Compile(pattern); err != nil {
		r.Fail(invalid, at, fmt.Sprintf("The regular expression does not compile: %v.", err), "Write it in RE2 syntax, which has no lookahead.")
	}
}

func checkAssertions(r *lint.Report, at string, assertions []Assertion) {
	for i, a := range assertions {
		at, keys := jsontext.Pointer(at, i), keysOf(a)
		if len(keys) != 1 {
			r.Fail(missing, at, "An assertion has exactly one key.", "Start each with its own dash.")
			continue
		}
		value := string(keys[0].Value)
		switch {
		case value == "[]" || value == "false" || value == "null" || value == `""` && a.ReplyEquals == nil || strings.HasPrefix(value, "[") && strings.Contains(value, `""`):
			r.Fail("asserts_nothing", at, fmt.Sprintf("%s: %s could never fail.", keys[0].Key, value), "Give it a value, or remove it.")
		case a.ReplyPattern != nil:
			checkPattern(r, at, *a.ReplyPattern)
		case a.Outcome != nil && !slices.Contains([]string{ndjson.Replied, ndjson.Silent, ndjson.Suspended, ndjson.Failed}, *a.Outcome):
			r.Fail(invalid, at, fmt.Sprintf("%q is not an outcome.", *a.Outcome), "Write replied, silent, suspended or failed.")
		case a.ToolArgs != nil && (a.ToolArgs.Name == "" || !strings.HasPrefix(string(a.ToolArgs.Arguments), "{")):
			r.Fail(missing, at, "tool_args needs a name and an object of arguments.", "Write tool_args: {name: FUNCTION, arguments: {key: value}}.")
		case a.ReplyJudge != nil && (a.ReplyJudge.Metric == "" || a.ReplyJudge.MinScore <= 0 || a.ReplyJudge.MinScore > 1):
			r.Fail(missing, at, "reply_judge needs a metric, and a min_score above 0 and at most 1.", "Write reply_judge: {metric: NAME, min_score: 0.8}.")
		case a.ToolResult != nil:
			a.ToolResult.check(r, at)
		case a.State != nil:
			a.State.check(r, at)
		case a.UserEnded != nil:
			checkEndings(r, at, a.UserEnded)
		case a.ReplySchema != nil:
			if _, err := schemacheck.Compile(a.ReplySchema); err != nil {
				r.Fail(invalid, at, fmt.Sprintf("The schema is invalid: %v.", err), "Write a JSON Schema.")
			}
		}
	}
}
