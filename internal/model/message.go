package model

import "strings"

// Message is a turn of the model, the results of that turn's calls, or, with
// neither, the parts that the user sent.
type Message struct {
	Parts   []Part
	Turn    *Turn
	Results []ToolResult
}

// PartKind says what a Part holds.
type PartKind string

const (
	TextPart  PartKind = "text"
	ImagePart PartKind = "image"
	FilePart  PartKind = "file" // A document that the provider reads itself, such as a PDF.
)

// Part is one piece of a user's message. Text has only Text; an image or a file has the other fields.
type Part struct {
	Kind      PartKind `json:"kind"`
	Text      string   `json:"text,omitempty"`
	Name      string   `json:"name,omitempty"` // The file's name, for the model and for errors.
	MediaType string   `json:"mediaType,omitempty"`
	Digest    string   `json:"digest,omitempty"` // A journal keeps this, and not Data.
	Tokens    int64    `json:"tokens,omitempty"` // About what Data costs.
	Data      []byte   `json:"-"`
}

// LeftOut says which of a request's files and images gave way to a note: for each cause, their places among them all, from 0.
type LeftOut map[string][]int

// UserText is a message from the user that holds only text.
func UserText(text string) Message {
	return Message{Parts: []Part{{Kind: TextPart, Text: text}}}
}

// FromUser reports whether the message is neither a turn nor results.
func (m Message) FromUser() bool { return m.Turn == nil && len(m.Results) == 0 }

// Text is the message's text parts, with a blank line between them.
func (m Message) Text() string {
	var texts []string
	for _, part := range m.Parts {
		if part.Kind == TextPart {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// ToolResult is what the model is told about one call.
type ToolResult struct {
	CallID  string
	Name    string
	Text    string
	Images  []Image
	IsError bool
}

// Image is a picture in a tool's result. A journal keeps its Digest; one of an older release has its Data.
type Image struct {
	MediaType string `json:"mediaType"`
	Digest    string `json:"digest,omitempty"`
	Data      []byte `json:"data,omitempty"`
}
