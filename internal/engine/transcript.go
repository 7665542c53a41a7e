package engine

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"fruxon/internal/model"
)

// transcript is the state that a journal adds up to.
type transcript struct {
	system   string
	messages []model.Message
	said     string      // The text of this run's turns. With one turn, it is no copy.
	last     *model.Turn // The turn that ends the messages, if one does.
	turns    int
	loops    int
	repairs  int

	callIDs   map[string]bool
	intents   map[string]Intent // Of the last turn's calls.
	results   map[string]Result
	gates     map[string]Gate
	decisions map[string]Decision
	// unsure holds the functions that may have written without answering.
	unsure map[Function]bool
}

func newTranscript(history []model.Message, entries []Entry) *transcript {
	t := &transcript{messages: slices.Clone(history), callIDs: map[string]bool{}, unsure: map[Function]bool{}}
	for _, message := range history {
		for _, result := range message.Results {
			t.callIDs[result.CallID] = true
		}
	}
	for _, entry := range entries {
		t.apply(entry)
	}
	return t
}

func (t *transcript) apply(entry Entry) {
	switch {
	case entry.Prompt != nil:
		t.system = entry.Prompt.System
		t.tell(model.Message{Text: entry.Prompt.User})
	case entry.Repair != nil:
		t.repairs++
		t.tell(model.Message{Text: "Your reply was not accepted: " + entry.Repair.Problem + "\nSend the corrected reply, and nothing else."})
	case entry.Turn != nil:
		t.applyTurn(&entry.Turn.Turn)
	case entry.Intent != nil:
		t.intents[entry.Intent.CallID] = *entry.Intent
	case entry.Gate != nil:
		t.gates[entry.Gate.CallID] = *entry.Gate
	case entry.Decision != nil:
		t.decisions[entry.Decision.CallID] = *entry.Decision
	case entry.Result != nil:
		t.applyResult(*entry.Result)
	}
}

func (t *transcript) tell(message model.Message) {
	t.messages, t.last = append(t.messages, message), nil
}

func (t *transcript) applyTurn(turn *model.Turn) {
	if turn.Text != "" {
		t.said += t.separator() + turn.Text
	}
	t.messages, t.last = append(t.messages, model.Message{Turn: turn}), turn
	t.intents, t.results = map[string]Intent{}, map[string]Result{}
	t.gates, t.decisions = map[string]Gate{}, map[string]Decision{}
	t.turns++
	if len(turn.ToolCalls) > 0 || turn.Stop == model.StopPaused {
		t.loops++
	}
	for _, call := range turn.ToolCalls {
		t.callIDs[call.ID] = true
	}
}

// separator keeps the next turn's text from running into the last one's.
func (t *transcript) separator() string {
	if t.said == "" || len(strings.TrimRightFunc(t.said, unicode.IsSpace)) < len(t.said) || t.last != nil && t.last.Stop == model.StopPaused {
		return ""
	}
	return "\n\n"
}

func (t *transcript) applyResult(result Result) {
	if intent := t.intents[result.CallID]; result.Unknown && intent.MayWrite {
		t.unsure[intent.Function.identity()] = true
		result.Text += "\n" + outcomeUnknown
	}
	t.results[result.CallID] = result
	if len(t.open()) > 0 {
		return
	}
	var answers []model.ToolResult
	for _, call := range t.last.ToolCalls {
		output := t.results[call.ID]
		answers = append(answers, model.ToolResult{CallID: call.ID, Name: call.Name, Text: output.Text, Images: output.Images, IsError: output.IsError})
	}
	t.tell(model.Message{Results: answers})
}

const outcomeUnknown = "It is not known whether this call took effect. Calling it again needs a person's approval, so first check with a read, or tell the user."

// open lists the last turn's calls that have no result yet.
func (t *transcript) open() []model.ToolCall {
	if t.last == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.last.ToolCalls), func(call model.ToolCall) bool {
		_, answered := t.results[call.ID]
		return answered
	})
}

// nameCalls gives each call an id that the conversation has not used; some
// servers send none, or the same one every turn.
func (t *transcript) nameCalls(calls []model.ToolCall) {
	for i := range calls {
		for n := len(t.callIDs) + 1; calls[i].ID == "" || t.callIDs[calls[i].ID]; n++ {
			calls[i].ID = fmt.Sprintf("call%05d", n)
		}
		t.callIDs[calls[i].ID] = true
	}
}

// Conversation returns what a later run of the same session should see of an
// earlier one. A run that failed still counts, as its tools may have written.
func Conversation(entries []Entry) []model.Message {
	t := newTranscript(nil, entries)
	if t.turns == 0 {
		return nil
	}
	for _, call := range t.open() {
		result := Result{CallID: call.ID, Output: Output{Text: "The run stopped before this call was made.", IsError: true}}
		if _, sent := t.intents[call.ID]; sent {
			result.Output = cutOff()
		}
		t.applyResult(result)
	}
	return t.messages
}

// CutOff is what is known of a call that was sent before its run stopped.
const CutOff = "The run stopped while this call was under way, so it may have taken effect."

func cutOff() Output {
	return Output{Text: CutOff, IsError: true, Unknown: true}
}
