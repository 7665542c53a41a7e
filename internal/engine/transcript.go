package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model"
)

// transcript is the state that a session's journals add up to. Nothing else decides what the model sees.
type transcript struct {
	system      string
	items       []*item
	remembering []*item // Those that show a Memory.
	// note stands for the turns that were dropped.
	note           string
	noteHasHandles bool
	droppedTurns   int

	callIDs  map[string]bool
	handles  int // How many have been given out.
	byHandle map[string]*keptResult
	loaded   []string         // The keys of the deferred functions that the model has been given.
	measured map[string]Size  // By model: its latest count of a request.
	learnt   map[string]int64 // By model: the room that its refusals have shown.
	pending  []pendingCall
	outcomes []outcome
	progress
}

// progress is the part of a transcript that each run begins afresh.
type progress struct {
	next         Mark        // Of the entry to come.
	said         string      // The text of this run's turns. With one turn, it is no copy.
	last         *model.Turn // The turn that ends the messages, if one does.
	offered      []string
	rank         int // Of the model that is asked first.
	turns        int
	loops        int
	repairs      int
	writtenCalls int // How many turns in a row have written a call as text.
	shortenings  int // Since the last turn.

	firstHandle int               // Of the last turn's calls.
	intents     map[string]Intent // Of the last turn's calls.
	results     map[string]Result
	gates       map[string]Gate
	approvals   map[string]Decision
	answers     map[string]Decision // To what a tool waited for. A call can need an approval first.
	written     []Intent            // The calls that may write, and have succeeded.
	// unsure holds the functions that may have written without answering.
	unsure map[Function]bool
}

func newProgress(run string) progress {
	return progress{next: Mark{Run: run}, unsure: map[Function]bool{}}
}

func newTranscript(history []Earlier, run Earlier) *transcript {
	t := &transcript{callIDs: map[string]bool{}, byHandle: map[string]*keptResult{}, measured: map[string]Size{}, learnt: map[string]int64{}}
	for _, earlier := range history {
		t.applyEarlierRun(earlier)
	}
	t.progress = newProgress(run.ID)
	for _, entry := range run.Entries {
		t.apply(entry)
	}
	return t
}

func (t *transcript) apply(entry Entry) {
	if entry.Offered != nil {
		t.offered = *entry.Offered
	}
	switch {
	case entry.Prompt != nil:
		t.system = entry.Prompt.System
		t.tell(&item{prompt: entry.Prompt, memory: t.recall(entry.Prompt.Memory), news: t.newsAt(entry.At)})
	case entry.Repair != nil:
		t.applyRepair(*entry.Repair)
	case entry.Turn != nil:
		t.applyTurn(entry.Turn)
	case entry.Shortening != nil:
		t.applyShortening(*entry.Shortening)
	case entry.Failure != nil && entry.Failure.Fallback != nil:
		t.rank = entry.Failure.Fallback.Rank
	case entry.Failure != nil:
		t.rank = 0
	case entry.Intent != nil:
		t.intents[entry.Intent.CallID] = *entry.Intent
	case entry.Gate != nil:
		t.gates[entry.Gate.CallID] = *entry.Gate
	case entry.Decision != nil && t.gates[entry.Decision.CallID].Wait != nil:
		t.answers[entry.Decision.CallID] = *entry.Decision
	case entry.Decision != nil:
		t.approvals[entry.Decision.CallID] = *entry.Decision
	case entry.Result != nil:
		t.noteOutcome(*entry.Result, entry.At)
		t.applyResult(*entry.Result)
	}
	t.next.Entry++
}

func (t *transcript) tell(next *item) {
	next.mark = t.next
	if next.memory != nil {
		t.remembering = append(t.remembering, next)
	}
	t.items, t.last = append(t.items, next), next.message.Turn
}

func (t *transcript) applyRepair(repair Repair) {
	next := "Make the call through your tool-calling interface, or answer without it."
	if repair.Flaw == "" {
		next = "Send the corrected reply, and nothing else."
		t.repairs++
	}
	t.tell(&item{message: model.UserText("Your reply was not accepted: " + repair.Problem + "\n" + next)})
}

func (t *transcript) applyTurn(entry *Turn) {
	turn := &entry.Turn
	if turn.Text != "" {
		t.said += t.separator() + turn.Text
	}
	t.tell(&item{message: model.Message{Turn: turn}})
	t.intents, t.results = map[string]Intent{}, map[string]Result{}
	t.gates, t.approvals, t.answers = map[string]Gate{}, map[string]Decision{}, map[string]Decision{}
	t.turns, t.shortenings = t.turns+1, 0
	t.writtenCalls++
	if turn.Flaw != model.CallAsText {
		t.writtenCalls = 0
	}
	if len(turn.ToolCalls) > 0 || turn.Stop == model.StopPaused {
		t.loops++
	}
	for _, call := range turn.ToolCalls {
		t.callIDs[call.ID] = true
	}
	t.firstHandle = cmp.Or(entry.FirstHandle, t.handles+1)
	t.handles = max(t.handles, t.firstHandle+len(turn.ToolCalls)-1)
	if entry.Size.Counted > 0 {
		t.measured[Choice{Provider: turn.Provider, Model: turn.Model}.String()] = entry.Size
	}
}

// separator keeps the next turn's text from running into the last one's.
func (t *transcript) separator() string {
	endsInSpace := len(strings.TrimRightFunc(t.said, unicode.IsSpace)) < len(t.said)
	if t.said == "" || endsInSpace || t.last != nil && t.last.Stop == model.StopPaused {
		return ""
	}
	return "\n\n"
}

const outcomeUnknown = "It is not known whether this call took effect. " +
	"Calling it again needs a person's approval, so first check with a read, or tell the user."

func (t *transcript) applyResult(result Result) {
	intent := t.intents[result.CallID]
	if result.Unknown && intent.MayWrite {
		t.unsure[intent.Function.identity()] = true
		result.Text += "\n" + outcomeUnknown
	}
	if intent.MayWrite && !result.IsError {
		t.written = append(t.written, intent)
	}
	t.results[result.CallID] = result
	if len(t.results) < len(t.last.ToolCalls) {
		return
	}
	answers := &item{}
	for i, call := range t.last.ToolCalls {
		output := t.results[call.ID]
		kept := &keptResult{
			ToolResult: model.ToolResult{CallID: call.ID, Name: call.Name, Text: output.Text, Images: output.Images, IsError: output.IsError},
			handle:     fmt.Sprint("r", t.firstHandle+i), intent: t.intents[call.ID], shown: whole,
		}
		answers.results, t.byHandle[kept.handle] = append(answers.results, kept), kept
		t.load(output.Loads)
	}
	t.tell(answers)
}

// load keeps the functions in the order in which they were last asked for.
func (t *transcript) load(keys []string) {
	t.loaded = append(slices.DeleteFunc(t.loaded, func(key string) bool { return slices.Contains(keys, key) }), keys...)
}

func (t *transcript) hasWritten(function Function, arguments json.RawMessage) bool {
	return slices.ContainsFunc(t.written, func(made Intent) bool {
		return made.Function.identity() == function.identity() && jsontext.Equal(made.Arguments, arguments)
	})
}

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
