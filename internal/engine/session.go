package engine

import (
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model"
)

// Earlier is a run of a session, as far as it had got when a later one began.
type Earlier struct {
	ID      string
	Entries []Entry
	Running bool // Another process was still at work on it.
}

// HasTurn reports whether the model answered in a run. Later runs see nothing of one in which it did not.
func HasTurn(entries []Entry) bool {
	return slices.ContainsFunc(entries, func(entry Entry) bool { return entry.Turn != nil })
}

// KeepsFrom returns the oldest run that the conversation still shows after this one, if this one dropped any turns.
func KeepsFrom(entries []Entry) (run string, drops bool) {
	for _, entry := range slices.Backward(entries) {
		if entry.Shortening != nil && entry.Shortening.From != nil {
			return entry.Shortening.From.Run, HasTurn(entries)
		}
	}
	return "", false
}

// CutOff is what is known of a call that was sent before its run stopped.
const CutOff = "The run stopped while this call was under way, so it may have taken effect."

const (
	notMade      = "The run stopped before this call was made."
	stillRunning = "This call is still under way, for an earlier message. Do not make it again."
	waitingHere  = "This call is waiting for a person, and has no result yet. It goes on by itself once they answer, so do not make it again."
	waitingTurn  = "This call is waiting until a person has answered for another call of its turn. Do not make it again."
	askedAlready = "The same call is already waiting, from an earlier message, so it was not requested again. Tell the user that it is pending."
)

func cutOff() Output { return Output{Text: CutOff, IsError: true, Unknown: true} }

// applyEarlierRun adds a run of the same session. One that failed still counts, as its tools may have written.
func (t *transcript) applyEarlierRun(run Earlier) {
	if !HasTurn(run.Entries) {
		return
	}
	t.progress = newProgress(run.ID)
	for _, entry := range run.Entries {
		t.apply(entry)
	}
	waits := run.Entries[len(run.Entries)-1].Gate != nil
	for _, call := range t.open() {
		if waits || run.Running {
			t.pending = append(t.pending, pendingCall{ToolCall: call, gate: t.gates[call.ID]})
		}
		result := Result{CallID: call.ID, Output: t.unanswered(call.ID, waits, run.Running)}
		if !waits && !run.Running {
			t.noteOutcome(result, run.Entries[len(run.Entries)-1].At)
		}
		t.applyResult(result)
	}
}

// unanswered is what a later run reads in place of a result that an earlier one lacks.
func (t *transcript) unanswered(callID string, waits, running bool) Output {
	_, gated := t.gates[callID]
	_, sent := t.intents[callID]
	approval, decided := t.approvals[callID]
	switch {
	case decided && !approval.Proceed:
		return Output{Text: approval.Text, IsError: true}
	case running:
		return Output{Text: stillRunning}
	case waits && gated && (!decided || sent):
		return Output{Text: waitingHere}
	case waits:
		return Output{Text: waitingTurn}
	case sent:
		return cutOff()
	}
	return Output{Text: notMade, IsError: true}
}

// pendingCall is one that an earlier run will still make.
type pendingCall struct {
	model.ToolCall
	gate Gate // Zero if it only waits for another call's.
}

// isPending reports whether an earlier run will still make this call, which comes as it was written and as it would be sent.
func (t *transcript) isPending(function Function, written, prepared model.ToolCall) bool {
	return slices.ContainsFunc(t.pending, func(pending pendingCall) bool {
		if pending.gate.CallID == "" {
			return pending.Name == written.Name && jsontext.Equal(pending.Arguments, written.Arguments)
		}
		return pending.gate.Function.identity() == function.identity() && jsontext.Equal(pending.gate.Arguments, prepared.Arguments)
	})
}

// outcome is how a call that had waited for a person ended.
type outcome struct {
	at          int64
	text        string
	seenWaiting bool // A later run began before it did.
}

func (t *transcript) noteOutcome(result Result, at int64) {
	gate, waited := t.gates[result.CallID]
	if !waited {
		return
	}
	const excerpt = 150
	ending := "has since been made, and gave"
	if result.IsError {
		ending = "has since ended without success"
	}
	text := fmt.Sprintf("[The call of %s with %s, which was waiting, %s: %s]",
		gate.Function.Key(), model.Clip(string(gate.Arguments), excerpt), ending, model.Clip(result.Text, excerpt))
	t.outcomes = append(t.outcomes, outcome{at: at, text: text})
}

// newsAt tells a run that begins of the calls which the turns before it last saw waiting.
func (t *transcript) newsAt(start int64) string {
	var news []string
	var later []outcome
	for _, ended := range t.outcomes {
		if ended.at > start {
			ended.seenWaiting = true
			later = append(later, ended)
		} else if ended.seenWaiting {
			news = append(news, ended.text)
		}
	}
	t.outcomes = later
	return strings.Join(news, "\n")
}
