package anthropic

import (
	"encoding/json"

	"fruxon/internal/base/jsontext"
)

// event is one event of a stream.
type event struct {
	Type         string          `json:"type"`
	Index        int             `json:"index"`
	Message      *wholeMessage   `json:"message"`
	ContentBlock jsontext.Object `json:"content_block"`
	Delta        delta           `json:"delta"`
	Usage        usage           `json:"usage"`
	Error        json.RawMessage `json:"error"`
}

// wholeMessage opens a stream, or is all that a server sends when it does not stream.
type wholeMessage struct {
	Content    []jsontext.Object `json:"content"`
	StopReason string            `json:"stop_reason"`
	Usage      usage             `json:"usage"`
	Error      json.RawMessage   `json:"error"`
}

type delta struct {
	Text        string          `json:"text"`
	Thinking    string          `json:"thinking"`
	Signature   string          `json:"signature"`
	PartialJSON string          `json:"partial_json"`
	Citation    json.RawMessage `json:"citation"`
	StopReason  string          `json:"stop_reason"`
}
