package anthropic

import (
	"cmp"
	"encoding/json"
	"strings"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model"
	"fruxon/internal/model/provider/content"
	"fruxon/internal/model/provider/wire"
)

// partialBlock is a content block as it streams in. Its opening fields are kept
// as they came, so a type or field that we do not know goes back unchanged.
type partialBlock struct {
	kind    string
	opening jsontext.Object

	text, thinking, signature, input strings.Builder
	citations                        []json.RawMessage
}

func openBlock(opening jsontext.Object) *partialBlock {
	b := &partialBlock{kind: jsontext.Text(opening.Get("type")), opening: opening}
	b.text.WriteString(jsontext.Text(opening.Get("text")))
	b.thinking.WriteString(jsontext.Text(opening.Get("thinking")))
	b.signature.WriteString(jsontext.Text(opening.Get("signature")))
	return b
}

// add returns how many bytes it added.
func (b *partialBlock) add(next *delta) int {
	b.text.WriteString(next.Text)
	b.thinking.WriteString(next.Thinking)
	b.signature.WriteString(next.Signature)
	b.input.WriteString(next.PartialJSON)
	if wire.Present(next.Citation) {
		b.citations = append(b.citations, next.Citation)
	}
	return len(next.Text) + len(next.Thinking) + len(next.Signature) + len(next.PartialJSON) + len(next.Citation)
}

// call reads a tool_use or server_tool_use block.
func (b *partialBlock) call() model.ToolCall {
	return content.Call(jsontext.Text(b.opening.Get("id")), jsontext.Text(b.opening.Get("name")), cmp.Or(b.input.String(), string(b.opening.Get("input"))))
}

// whole is the block as it would have come without streaming.
func (b *partialBlock) whole() jsontext.Object {
	fields := b.opening
	set := func(key string, streamed *strings.Builder) {
		if streamed.Len() > 0 {
			fields = fields.With(key, jsontext.Of(streamed.String()))
		}
	}
	set("text", &b.text)
	set("thinking", &b.thinking)
	set("signature", &b.signature)
	if b.input.Len() > 0 || b.kind == "tool_use" {
		fields = fields.With("input", b.call().Arguments)
	}
	if len(b.citations) > 0 {
		fields = fields.With("citations", jsontext.Of(b.citations))
	}
	return fields
}

// searchFailure is the code with which a web search failed, if one did.
func (b *partialBlock) searchFailure() string {
	var failure struct {
		Code string `json:"error_code"`
	}
	if b.kind != "web_search_tool_result" || json.Unmarshal(b.opening.Get("content"), &failure) != nil {
		return ""
	}
	return failure.Code
}
