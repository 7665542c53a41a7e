package scenario

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/lazy"
	"fruxon/internal/base/suggest"
	"fruxon/internal/project/dataset"
)

var (
	placeholder = lazy.Regexp(`\{\{\s*case\.([^{}|]*?)\s*(?:\|\s*([^{}]*?)\s*)?\}\}`)
	// jsonPlace matches the pointers at or under a key that takes any JSON value.
	jsonPlace = lazy.Regexp(`^(/tools/\d+/(arguments|result)|/steps/\d+/(run/params|fire/(sample_payload|set))|` +
		`(/steps/\d+)?/expect/\d+/(reply_schema|(tool_args|tool_result|state)/(arguments|includes)))(/|$)`)
)

// script is the part of a scenario that a case fills in.
type script struct {
	Tools      []api.Stub  `json:"tools,omitempty"`
	Steps      []Step      `json:"steps"`
	Responders []Responder `json:"responders,omitempty"`
	Expect     []Assertion `json:"expect,omitempty"`
}

func (s *Scenario) script() script {
	return script{Tools: s.Tools, Steps: s.Steps, Responders: s.Responders, Expect: s.Expect}
}

func (s *Scenario) setScript(to script) {
	s.Tools, s.Steps, s.Responders, s.Expect = to.Tools, to.Steps, to.Responders, to.Expect
}

// checkPlaceholders refuses those that no case would fill in.
func (s *Scenario) checkPlaceholders(r *lint.Report) {
	if found := placeholder().Find(jsontext.Of(s.script())); found != nil && s.Cases == "" {
		r.Fail("unknown_column", "/cases", fmt.Sprintf("%s stands for nothing, as the scenario has no cases.", found), "Add cases: FILE.")
	}
	for _, member := range keysOf(s).Without("name", "tools", "steps", "responders", "expect") {
		if found := placeholder().Find(member.Value); found != nil {
			r.Fail(invalid, "/"+member.Key, fmt.Sprintf("%s is not filled in under %s.", found, member.Key),
				"Use a case's values in name, steps, tools, responders and expect.")
		}
	}
}

// valueOf finds a column in any letter case, and with spaces for its underscores, as a heading may be written.
func valueOf(row dataset.Row, column string) (json.RawMessage, bool) {
	if value, found := row.Fields[column]; found {
		return value, true
	}
	for _, name := range slices.Sorted(maps.Keys(row.Fields)) {
		if strings.EqualFold(name, strings.ReplaceAll(column, " ", "_")) {
			return row.Fields[name], true
		}
	}
	return nil, false
}

func textOf(value json.RawMessage) string {
	if value == nil {
		return ""
	}
	return jsontext.Text(jsontext.Of(value)) // Of drops the file's spacing, and Text reads null as empty.
}

// filler puts one row's values in the place of placeholders. It passes over each text once, so a value is never expanded.
type filler struct {
	row    dataset.Row
	report lint.Report
}

func (f *filler) script(template script) (filled script) {
	if err := json.Unmarshal(f.value("", jsontext.Of(template)), &filled); err != nil {
		f.report.Fail(invalid, "", "A value does not fit its key: "+err.Error()+".", "Fill in the row's empty cells.")
	}
	return filled
}

func (f *filler) value(at string, value json.RawMessage) json.RawMessage {
	if !strings.Contains(string(value), "{{") {
		return value
	}
	// value is what an encoder wrote, so it decodes as its first character says.
	switch value[0] {
	case '{':
		var object jsontext.Object
		_ = json.Unmarshal(value, &object)
		for i, member := range object {
			if placeholder().MatchString(member.Key) {
				f.report.Fail(invalid, at, fmt.Sprintf("The key %s is not filled in.", member.Key), "Use a case's values in values only.")
			}
			object[i].Value = f.value(jsontext.Pointer(at, member.Key), member.Value)
		}
		return jsontext.Of(object)
	case '[':
		var items []json.RawMessage
		_ = json.Unmarshal(value, &items)
		for i, item := range items {
			items[i] = f.value(jsontext.Pointer(at, i), item)
		}
		return jsontext.Of(items)
	}
	text, takesJSON := jsontext.Text(value), jsonPlace().MatchString(at)
	// A pointer spells the ~ that ends a key as ~0.
	isPattern := !takesJSON && strings.HasSuffix(at, "~0") || strings.Contains(at, "/reply_schema/") && strings.HasSuffix(at, "/pattern")
	if match := placeholder().FindStringSubmatch(text); takesJSON && !isPattern && match != nil && match[0] == text {
		return f.lookUp(at, match)
	}
	return jsontext.Of(f.text(at, text, isPattern))
}

func (f *filler) text(at, text string, isPattern bool) string {
	return placeholder().ReplaceAllStringFunc(text, func(found string) string {
		value := textOf(f.lookUp(at, placeholder().FindStringSubmatch(found)))
		if isPattern {
			return "(?:" + regexp.QuoteMeta(value) + ")"
		}
		return value
	})
}

// lookUp gives the value that a placeholder stands for.
func (f *filler) lookUp(at string, match []string) json.RawMessage {
	written, column, form := match[0], match[1], match[2]
	value, found := valueOf(f.row, column)
	switch {
	case !found:
		columns := slices.Sorted(maps.Keys(f.row.Fields))
		f.report.Fail("unknown_column", at, written+" names no column of the row.",
			suggest.Sentence(column, columns)+"Its columns: "+strings.Join(columns, ", ")+".")
	case form == "":
		return value
	case form == "text":
		return jsontext.Of(textOf(value))
	case form != "json":
		f.report.Fail(invalid, at, fmt.Sprintf("%s asks for the unknown form %q.", written, form), "Write json or text after the bar.")
	case jsontext.MessageExtent.Check([]byte(textOf(value))) == nil && json.Valid([]byte(textOf(value))):
		return json.RawMessage(textOf(value))
	default:
		f.report.Fail(invalid, at, fmt.Sprintf("The value of %s is not JSON.", column), "Mend the cell, or take | json out of "+written+".")
	}
	return jsontext.Of("")
}
