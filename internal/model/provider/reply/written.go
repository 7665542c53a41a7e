package reply

import (
	"encoding/json"
	"slices"
	"strings"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/schemacheck"
	"fruxon/internal/model"
)

// callMarks begin a call in the formats that models are trained on, which their server should have parsed.
var callMarks = []string{
	"<tool_call>", "<tool_calls>", "<tool_use>", "<TOOLCALL>", "<minimax:tool_call>", "<seed:tool_call>",
	"<function_call>", "<function_calls>", "<function=", `<invoke name="`,
	"[TOOL_CALLS]", "[TOOL_CALL]", "[TOOL_REQUEST]", "<|python_tag|>", "<|python_start|>", "<|START_ACTION|>",
	"<|tool_call|>", "<|tool_call>", "<|tool_call_start|>", "<|tool_call_begin|>", "<|tool_calls_section_begin|>",
	"<｜tool▁calls▁begin｜>", "<｜tool▁call▁begin｜>", "<｜DSML｜",
	"<|channel|>commentary to=", "<|start|>assistant<|channel|>commentary to=",
}

// The keys of a call that is written as JSON.
var (
	nameKeys     = []string{"name", "tool", "tool_name", "function", "action"}
	argumentKeys = []string{"arguments", "parameters", "args", "input", "action_input"}
	wrapperKeys  = []string{"function", "function_call", "tool_call", "tool_calls"}
	firstKeys    = slices.Concat(nameKeys, argumentKeys, wrapperKeys, []string{"type", "id"})
)

// callForm is the way in which some text may be a call.
type callForm int

const (
	noCall     callForm = iota
	markedCall          // <tool_call>…
	jsonCall            // {"name": "orders__lookup", "arguments": {…}}
	codeCall            // [orders__lookup(id=7)]
)

// offer is what the model could have meant to call.
type offer struct {
	tools  []model.Tool
	output *model.Output
}

// has also takes a function's name without its tool's, as the engine does.
func (o offer) has(name string) bool {
	return name != "" && slices.ContainsFunc(o.tools, func(tool model.Tool) bool {
		return tool.Name == name || strings.HasSuffix(tool.Name, "__"+name)
	})
}

func (o offer) namedIn(text string) bool {
	words := strings.FieldsFunc(text[:min(len(text), lookahead)], func(r rune) bool { return r > 'z' || !isNameByte(byte(r)) })
	return slices.ContainsFunc(words, o.has)
}

func isNameByte(c byte) bool {
	return c == '_' || c == '-' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

// begins says which form of call may begin at the cursor. Only the whole text can confirm it.
func (o offer) begins(at *cursor, startsLine, startsReply bool) callForm {
	switch {
	case len(o.tools) == 0:
		return noCall
	case beginsMarked(at.fork(), startsLine):
		return markedCall
	case startsLine && o.beginsJSON(at.fork(), startsReply):
		return jsonCall
	case startsReply && o.beginsCode(at.fork()):
		return codeCall
	}
	return noCall
}

func beginsMarked(at cursor, startsLine bool) bool {
	if startsLine && (at.take("```tool_code") || at.take("```tool_call")) {
		return true
	}
	if !slices.ContainsFunc(callMarks, at.take) {
		return false
	}
	if isNameByte(at.peek()) {
		return true
	}
	at.skipSpace()
	return strings.IndexByte("{[<", at.peek()) >= 0
}

// beginsJSON takes a code block only as the whole reply. After other text, it is an example.
func (o offer) beginsJSON(at cursor, startsReply bool) bool {
	if startsReply && at.take("```") {
		at.take("json")
		at.skipSpace()
	}
	if at.take("[") || startsReply && at.take("functools[") {
		at.skipSpace()
	}
	if !at.take("{") {
		return false
	}
	at.skipSpace()
	if !at.take(`"`) {
		return false
	}
	key := at.word()
	if !slices.Contains(firstKeys, key) {
		return false
	}
	return slices.Contains(argumentKeys, key) || o.namedIn(at.rest())
}

func (o offer) beginsCode(at cursor) bool {
	at.take("[")
	if !slices.ContainsFunc(o.tools, func(tool model.Tool) bool { ahead := at.fork(); return ahead.take(tool.Name) }) {
		return false
	}
	return o.has(at.word()) && (at.take("(") || at.take("{") || at.take(" {"))
}

// confirms reports whether text, which runs to the end of the reply, is a call.
func (o offer) confirms(form callForm, text string, startsLine bool) bool {
	text = strings.TrimSpace(text)
	switch form {
	case markedCall:
		return startsLine || o.namedIn(text)
	case codeCall:
		return strings.ContainsAny(text[len(text)-1:], ")]}")
	}
	for _, opening := range []string{"```json", "```", "functools"} {
		text = strings.TrimPrefix(text, opening)
	}
	var first json.RawMessage
	decoder := json.NewDecoder(strings.NewReader(text))
	if decoder.Decode(&first) != nil || o.isOutput(first) {
		return false
	}
	// More calls may follow, but prose makes it an example. A stray closing tag is common.
	after := strings.Trim(text[decoder.InputOffset():], "`;, \t\r\n")
	const deepestWrapping = 3
	return (after == "" || after[0] == '{' || after[0] == '<') && o.isCall(first, deepestWrapping)
}

// isOutput reports whether the value is the reply that was asked for, however much it looks like a call.
func (o offer) isOutput(value json.RawMessage) bool {
	if o.output == nil {
		return false
	}
	schema, err := schemacheck.Compile(o.output.Schema)
	return err == nil && schema.Check(value) == nil
}

func (o offer) isCall(value json.RawMessage, depth int) bool {
	var list []json.RawMessage
	if json.Unmarshal(value, &list) == nil {
		return len(list) > 0 && depth > 0 && o.isCall(list[0], depth-1)
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(value, &fields) != nil || fields["description"] != nil { // That is a tool's definition.
		return false
	}
	hasArguments := slices.ContainsFunc(argumentKeys, func(key string) bool { return fields[key] != nil })
	for _, key := range nameKeys {
		name := jsontext.Text(fields[key])
		if o.has(name) && (hasArguments || len(fields) == 1 && key == "name" && strings.Contains(name, "__")) {
			return true
		}
	}
	return depth > 0 && slices.ContainsFunc(wrapperKeys, func(key string) bool { return o.isCall(fields[key], depth-1) })
}
