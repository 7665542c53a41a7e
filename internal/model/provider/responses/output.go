package responses

import (
	"encoding/json"
	"strings"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model"
)

// output is what Turn.Opaque holds, so its JSON names are a storage format.
type output struct {
	Items []item `json:"items,omitempty"`
	// FinalOnly says that the turn's text leaves commentary out.
	FinalOnly bool `json:"finalOnly,omitempty"`
	// Afresh says that the server refused the reasoning of the turns before this one.
	Afresh bool `json:"afresh,omitempty"`
	// Referred says that Chat Completions sent this turn here.
	Referred bool `json:"referred,omitempty"`
}

// place is what ToolCall.Opaque holds. It finds a call's item after the call has been given another id.
type place struct {
	Item int `json:"item"`
}

// outputOf is empty for a turn that came by another API.
func outputOf(turn model.Turn) output {
	var stored output
	if turn.API != model.ResponsesAPI || json.Unmarshal(turn.Opaque, &stored) != nil {
		return output{}
	}
	return stored
}

// MarkReferred records in a turn that Chat Completions refused it, and pointed here.
func MarkReferred(turn *model.Turn) {
	stored := outputOf(*turn)
	stored.Referred = true
	turn.Opaque = jsontext.Of(stored)
}

// Referred reports whether MarkReferred has marked a turn.
func Referred(turn model.Turn) bool { return outputOf(turn).Referred }

// The types of item that we read.
const (
	reasoningItem = "reasoning"
	messageItem   = "message"
	callItem      = "function_call"
)

// item is one piece of a model's output. It is written back as it came.
type item struct {
	itemFields
	raw json.RawMessage
}

type itemFields struct {
	Type       string          `json:"type"`
	ID         string          `json:"id"`
	Status     string          `json:"status"`
	Phase      string          `json:"phase"`
	Content    []itemPart      `json:"content"`
	Summary    []itemPart      `json:"summary"`
	Ciphertext string          `json:"encrypted_content"`
	CallID     string          `json:"call_id"`
	Name       string          `json:"name"`
	Arguments  json.RawMessage `json:"arguments"` // JSON in a string, or from some servers the object itself.
}

type itemPart struct {
	Text    string `json:"text"`
	Refusal string `json:"refusal"`
}

func (i *item) UnmarshalJSON(data []byte) error {
	i.raw = append(json.RawMessage(nil), data...)
	err := json.Unmarshal(data, &i.itemFields)
	if i.Type != reasoningItem && i.Type != messageItem && i.Type != callItem {
		return nil // Other types may use the same names for other things.
	}
	return err
}

func (i item) MarshalJSON() ([]byte, error) { return i.raw, nil }

func (i item) text() string {
	var text strings.Builder
	for _, part := range i.Content {
		text.WriteString(part.Text + part.Refusal)
	}
	return text.String()
}

func (i item) writtenArguments() string {
	var written string
	if json.Unmarshal(i.Arguments, &written) != nil {
		return string(i.Arguments)
	}
	return written
}

// commentary is the phase of what a model says on its way to the final answer.
const commentary = "commentary"

// paragraph comes between two messages of one turn, and between two thoughts.
const paragraph = "\n\n"

// said is the text of the messages among items.
func said(items []item, finalOnly bool) string {
	var texts []string
	for _, next := range items {
		if next.Type == messageItem && next.text() != "" && (!finalOnly || next.Phase != commentary) {
			texts = append(texts, next.text())
		}
	}
	return strings.Join(texts, paragraph)
}
