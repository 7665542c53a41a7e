package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model"
	"fruxon/internal/model/provider/content"
	"fruxon/internal/model/provider/wire"
)

// callDelta is a piece of a tool call.
type callDelta struct {
	Index    *int   `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"` // A piece of text, or from llama.cpp the object itself.
	} `json:"function"`
	ExtraContent json.RawMessage `json:"extra_content"`
}

type partialCall struct {
	id, name  string
	arguments []byte
	nesting   nesting
	extra     json.RawMessage
}

// nesting follows JSON as it arrives, so that it is not parsed again at each piece.
type nesting struct {
	depth             int
	inString, escaped bool
}

func (n *nesting) follow(piece string) {
	for i := range len(piece) {
		switch c := piece[i]; {
		case n.escaped:
			n.escaped = false
		case c == '"':
			n.inString = !n.inString
		case n.inString:
			n.escaped = c == '\\'
		case c == '{':
			n.depth++
		case c == '}':
			n.depth--
		}
	}
}

// callList sorts pieces into calls. By the book, index tells them apart; in
// the field it is missing or always 0, and ids are missing or repeated.
type callList struct {
	calls   []*partialCall
	byIndex map[int]*partialCall
	byID    map[string]*partialCall
}

func (l *callList) add(piece callDelta) {
	if l.byIndex == nil {
		l.byIndex, l.byID = map[int]*partialCall{}, map[string]*partialCall{}
	}
	name, arguments := piece.Function.Name, jsontext.Text(piece.Function.Arguments)
	call := l.candidate(piece)
	if call == nil || call.endsBefore(piece.ID, name, arguments) {
		call = &partialCall{}
		l.calls = append(l.calls, call)
	}
	call.id = cmp.Or(call.id, piece.ID)
	if piece.Index != nil {
		l.byIndex[*piece.Index] = call
	}
	if piece.ID != "" {
		l.byID[piece.ID] = call
	}
	if name != call.name {
		call.name += name
	}
	// After a whole object, another one replaces it: a placeholder {} gives way, and a repeat counts once.
	if call.isWhole(arguments) && (string(call.arguments) == "{}" || string(call.arguments) == arguments) {
		call.arguments = call.arguments[:0]
	}
	call.arguments = append(call.arguments, arguments...)
	call.nesting.follow(arguments)
	if wire.Present(piece.ExtraContent) {
		call.extra = piece.ExtraContent
	}
}

// candidate is the call that a piece seems to continue.
func (l *callList) candidate(piece callDelta) *partialCall {
	named := piece.Function.Name != ""
	known := l.byID[piece.ID]
	if piece.Index != nil {
		indexed := l.byIndex[*piece.Index]
		if named || indexed != nil && (known == nil || indexed.id == piece.ID) {
			return indexed
		}
	}
	if known != nil || len(l.calls) == 0 {
		return known
	}
	last := l.calls[len(l.calls)-1]
	if piece.Index != nil && (piece.ID != "" || len(last.arguments) > 0) {
		return nil
	}
	return last
}

// endsBefore reports whether a piece begins another call instead.
func (c *partialCall) endsBefore(id, name, arguments string) bool {
	switch {
	case name == "" || c.name == "":
		return false
	case id != "" && c.id != "" && id != c.id:
		return true
	case name != c.name:
		// With nothing else in between, it is the rest of the name.
		return len(c.arguments) > 0 || arguments != ""
	case id != "" && (string(c.arguments) == arguments || string(c.arguments) == "{}"):
		return false
	}
	return c.isWhole(arguments)
}

// isWhole reports whether the arguments are a finished object, and next opens another.
func (c *partialCall) isWhole(next string) bool {
	return strings.HasPrefix(next, "{") && c.nesting == nesting{} && bytes.HasSuffix(bytes.TrimSpace(c.arguments), []byte("}")) && json.Valid(c.arguments)
}

func (l *callList) finished() []model.ToolCall {
	var calls []model.ToolCall
	for _, partial := range l.calls {
		if partial.name == "" && len(partial.arguments) == 0 {
			continue
		}
		call := content.Call(partial.id, partial.name, string(partial.arguments))
		call.Opaque = partial.extra
		calls = append(calls, call)
	}
	return calls
}
