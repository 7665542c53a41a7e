// Package content holds the rules for tool calls and results that are the same
// whichever API carries them.
package content

import (
	"encoding/json"
	"strings"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model"
)

// Call makes a tool call out of the arguments as the model wrote them. They are
// never decoded, so numbers keep every digit.
func Call(id, name, written string) model.ToolCall {
	call := model.ToolCall{ID: id, Name: name, Arguments: json.RawMessage("{}")}
	arguments := strings.TrimSpace(written)
	// Some servers encode the object as a string twice.
	var inner string
	if strings.HasPrefix(arguments, `"`) && json.Unmarshal([]byte(arguments), &inner) == nil {
		arguments = strings.TrimSpace(inner)
	}
	switch {
	case arguments == "", arguments == "null":
	case arguments[0] == '{' && jsontext.ModelExtent.Check([]byte(arguments)) == nil && json.Valid([]byte(arguments)):
		call.Arguments = json.RawMessage(arguments)
	default:
		call.Malformed = written
	}
	return call
}

// Arguments is a call's JSON object, also for a call that was stored without one.
func Arguments(call model.ToolCall) json.RawMessage {
	if len(call.Arguments) == 0 {
		return json.RawMessage("{}")
	}
	return call.Arguments
}
