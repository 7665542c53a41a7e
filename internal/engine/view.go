package engine

import (
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/model"
)

// Mark names a journal entry, and so the message that it made.
type Mark struct {
	Run   string `json:"run"`
	Entry int    `json:"entry"` // From 0.
}

// item is one message of the conversation, with what can be taken out of it.
type item struct {
	mark    Mark
	prompt  *Prompt // Set if it opens a run.
	memory  *Memory // Shown before the prompt.
	news    string  // What has become of calls that were waiting.
	message model.Message
	results []*keptResult
	tokens  int64 // 0 until it has been measured.
}

// keptResult is a call's whole result, and how much of it the model sees.
type keptResult struct {
	model.ToolResult
	handle string
	intent Intent
	shown  int // In bytes, or whole.
}

const whole = -1

// ReadResult is the built-in function that takes a handle.
const ReadResult = "read_result"

func (r *keptResult) view() model.ToolResult {
	view := r.ToolResult
	switch {
	case r.shown == 0:
		view.Text, view.Images = fmt.Sprintf("[Left out to save room. %s has it, by the handle %s.]", ReadResult, r.handle), nil
	case r.shown != whole:
		// A fork that masks someone's secrets makes the text a little shorter or longer.
		shown := strings.ToValidUTF8(view.Text[:min(r.shown, len(view.Text))], "")
		view.Text = fmt.Sprintf("%s\n[Cut at offset %d of %d. %s searches it or reads on, by the handle %s.]",
			shown, len(shown), len(view.Text), ReadResult, r.handle)
	}
	return view
}

// view is the message as the model sees it, after any leading paragraphs.
func (i *item) view(leading ...string) model.Message {
	message := i.message
	for _, result := range i.results {
		message.Results = append(message.Results, result.view())
	}
	if i.prompt == nil {
		return message
	}
	if i.memory != nil {
		leading = append(leading, i.memory.Text)
	}
	for _, text := range append(leading, i.news) {
		if text != "" {
			message.Parts = append(message.Parts, model.Part{Kind: model.TextPart, Text: text})
		}
	}
	message.Parts = append(message.Parts, i.prompt.Attachments...)
	message.Parts = append(message.Parts, model.Part{Kind: model.TextPart, Text: i.prompt.User})
	return message
}

func (i *item) size() int64 {
	if i.tokens == 0 {
		i.tokens = i.view().Tokens()
	}
	return i.tokens
}

func sizeOf(items []*item) (total int64) {
	for _, one := range items {
		total += one.size()
	}
	return total
}

// request is what the model sees, but for its tools. The first message is always a prompt.
func (t *transcript) request() model.Request {
	request := model.Request{System: t.system, Messages: make([]model.Message, len(t.items)), DroppedTurns: t.droppedTurns}
	for i, one := range t.items {
		if i == 0 {
			request.Messages[i] = one.view(t.note)
		} else {
			request.Messages[i] = one.view()
		}
	}
	return request
}

// showsHandles reports whether the model may have a handle to read.
func (t *transcript) showsHandles() bool {
	return t.noteHasHandles || slices.ContainsFunc(t.items, func(one *item) bool {
		return slices.ContainsFunc(one.results, func(result *keptResult) bool { return result.shown != whole })
	})
}

// Sent is what a model was given for one turn, or for one that failed.
type Sent struct {
	model.Request
	Functions []string // The names of those that were offered. Older journals do not say.
	LeftOut   model.LeftOut
}

// Requests returns what the model was sent for each turn and failure of a run, in order.
func Requests(history []Earlier, run Earlier) []Sent {
	var all []Sent
	t := newTranscript(history, Earlier{ID: run.ID})
	for _, entry := range run.Entries {
		if entry.Turn == nil && entry.Failure == nil {
			t.apply(entry)
			continue
		}
		request := t.request()
		t.apply(entry)
		sent := Sent{Request: request, Functions: t.offered}
		if entry.Turn != nil {
			sent.LeftOut = entry.Turn.LeftOut
		} else {
			sent.LeftOut = entry.Failure.LeftOut
		}
		all = append(all, sent)
	}
	return all
}

// Conversation returns what a new run would see of a session's earlier ones.
func Conversation(history []Earlier) []model.Message {
	return newTranscript(history, Earlier{}).request().Messages
}

// FindResult returns the whole text of the newest result that has a handle.
func FindResult(runs []Earlier, handle string) (text string, found bool) {
	result, found := newTranscript(runs, Earlier{}).byHandle[handle]
	if !found {
		return "", false
	}
	return result.Text, true
}
