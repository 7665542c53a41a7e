package openai

import (
	"cmp"
	"encoding/json"
	"strings"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model/provider/wire"
)

// reasoning gathers a model's thinking under each name that servers give it.
type reasoning struct {
	hasContent bool
	content    strings.Builder // reasoning_content: DeepSeek, llama.cpp, LM Studio.
	plain      strings.Builder // reasoning: Ollama, vLLM, OpenRouter.
	parts      strings.Builder // Thinking parts within content.
	details    []*detail       // reasoning_details: OpenRouter.
}

// detail is one block of reasoning_details. It streams in fragments, but its
// signature holds only for the whole.
type detail struct {
	fields  jsontext.Object
	textKey string
	text    strings.Builder
}

func (r *reasoning) add(next *delta) {
	if next.ReasoningContent != nil {
		r.hasContent = true
		r.content.WriteString(*next.ReasoningContent)
	}
	r.plain.WriteString(next.Reasoning)
	r.parts.WriteString(next.Content.thinking)
	for _, raw := range next.ReasoningDetails {
		var fragment jsontext.Object
		if json.Unmarshal(raw, &fragment) == nil {
			r.addDetail(fragment)
		}
	}
}

func (r *reasoning) addDetail(fragment jsontext.Object) {
	if len(r.details) == 0 || !r.details[len(r.details)-1].continuesWith(fragment) {
		block := &detail{fields: fragment}
		switch jsontext.Text(fragment.Get("type")) {
		case "reasoning.text":
			block.textKey = "text"
		case "reasoning.summary":
			block.textKey = "summary"
		}
		r.details = append(r.details, block)
	}
	block := r.details[len(r.details)-1]
	for _, field := range fragment {
		switch {
		case block.textKey != "" && field.Key == block.textKey:
			block.text.WriteString(jsontext.Text(field.Value))
		case wire.Present(field.Value) && jsontext.Text(block.fields.Get(field.Key)) == "":
			block.fields = block.fields.With(field.Key, field.Value)
		}
	}
}

// continuesWith is false for encrypted blocks, which come whole, and after the
// signature that closes a block.
func (d *detail) continuesWith(fragment jsontext.Object) bool {
	same := func(key string) bool { return string(d.fields.Get(key)) == string(fragment.Get(key)) }
	closed := d.text.Len() > 0 && jsontext.Text(d.fields.Get("signature")) != ""
	return d.textKey != "" && same("type") && same("index") && (!closed || same("signature"))
}

func (r *reasoning) readable() string {
	var detailed strings.Builder
	for _, block := range r.details {
		detailed.WriteString(block.text.String())
	}
	return cmp.Or(r.content.String(), r.plain.String(), r.parts.String(), detailed.String())
}

func (r *reasoning) opaque(hasCalls bool) opaqueFields {
	var fields opaqueFields
	if r.hasContent {
		fields.ReasoningContent = new(r.content.String())
	}
	var blocks []jsontext.Object
	for _, block := range r.details {
		if block.text.Len() > 0 {
			block.fields = block.fields.With(block.textKey, jsontext.Of(block.text.String()))
		}
		blocks = append(blocks, block.fields)
	}
	switch {
	case len(blocks) > 0:
		fields.ReasoningDetails = jsontext.Of(blocks)
	case hasCalls && !r.hasContent:
		// Unsigned thinking matters only to a model that is still at work on its calls.
		fields.Reasoning = r.plain.String()
	}
	return fields
}
