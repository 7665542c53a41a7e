package openai

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"
)

// chunk is one event of a stream, or a whole completion.
type chunk struct {
	Error   json.RawMessage `json:"error"`
	Object  errorMark       `json:"object"`
	Choices []choice        `json:"choices"`
	Usage   *usage          `json:"usage"`
}

// errorMark is set by vLLM's "object": "error", which has no error field.
type errorMark bool

func (m *errorMark) UnmarshalJSON(data []byte) error {
	*m = string(data) == `"error"`
	return nil
}

type choice struct {
	Delta        delta           `json:"delta"`
	Message      *delta          `json:"message"`
	FinishReason string          `json:"finish_reason"`
	Error        json.RawMessage `json:"error"`
}

type delta struct {
	Content          replyContent      `json:"content"`
	Refusal          string            `json:"refusal"`
	ReasoningContent *string           `json:"reasoning_content"`
	Reasoning        string            `json:"reasoning"`
	ReasoningDetails []json.RawMessage `json:"reasoning_details"`
	ExtraContent     json.RawMessage   `json:"extra_content"`
	ToolCalls        []callDelta       `json:"tool_calls"`
}

// replyContent is a string, or on some servers a list of text and thinking parts.
type replyContent struct {
	text     string
	thinking string
}

func (c *replyContent) UnmarshalJSON(data []byte) error {
	// Nearly every event of a stream is a plain string, which needs no second pass.
	if data[0] == '"' && bytes.IndexByte(data, '\\') < 0 && utf8.Valid(data) {
		c.text = string(data[1 : len(data)-1])
		return nil
	}
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var parts []struct {
		Text     string       `json:"text"`
		Thinking replyContent `json:"thinking"`
	}
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	var text, thinking []byte
	for _, part := range parts {
		text, thinking = append(text, part.Text...), append(thinking, part.Thinking.text...)
	}
	c.text, c.thinking = string(text), string(thinking)
	return nil
}
