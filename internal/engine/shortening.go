package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Shortening makes the conversation smaller from here on. The journal keeps all that it hides.
type Shortening struct {
	Kind ShorteningKind `json:"kind"`
	// Shown is how many bytes the model still sees of each result, by its handle.
	Shown map[string]int `json:"shown,omitempty"`

	// From is the oldest message that stays, beside the prompt of its run. Note stands for those before it.
	From           *Mark    `json:"from,omitempty"`
	Kept           int      `json:"kept,omitempty"` // How many messages that is, which a replay goes by.
	Note           string   `json:"note,omitempty"`
	NoteHasHandles bool     `json:"noteHasHandles,omitempty"`
	DroppedTurns   int      `json:"droppedTurns,omitempty"` // In the whole session.
	Loaded         []string `json:"loaded,omitempty"`       // The dropped turns will not be read again, so what they loaded is repeated.
	Problem        string   `json:"problem,omitempty"`      // Why there is no summary, if one was wanted.

	For       Choice `json:"for"`              // The model that it makes room in.
	Learnt    int64  `json:"learnt,omitempty"` // The room that its refusals have shown, in estimated tokens.
	Before    int64  `json:"before"`           // The request's estimated tokens.
	After     int64  `json:"after"`
	StartedAt int64  `json:"startedAt"`
	Spent     Spent  `json:"spent,omitzero"`
}

// ShorteningKind is one of the ways to make room, the cheapest first.
type ShorteningKind string

const (
	ResultsCut      ShorteningKind = "results_cut"      // The model sees only the beginning of a new result.
	ResultsReplaced ShorteningKind = "results_replaced" // Old results have given way to their handles.
	TurnsSummarized ShorteningKind = "turns_summarized"
	TurnsDropped    ShorteningKind = "turns_dropped"
)

// Sentence says what was done.
func (s Shortening) Sentence() string {
	handles := strings.Join(slices.SortedFunc(maps.Keys(s.Shown), func(a, b string) int {
		return cmp.Or(len(a)-len(b), strings.Compare(a, b))
	}), ", ")
	var what string
	switch {
	case s.Kind == ResultsCut:
		what = fmt.Sprintf("The model gets only the beginning of a large result (%.200s), and can read on.", handles)
	case s.Kind == ResultsReplaced:
		what = fmt.Sprintf("Old results gave way to their handles (%.200s).", handles)
	case s.Kind == TurnsSummarized:
		what = "The oldest turns gave way to a summary."
	case s.Problem != "":
		what = "The oldest turns were dropped, as they could not be summarized: " + s.Problem
	default:
		what = "The oldest turns were dropped."
	}
	return fmt.Sprintf("%s The request goes from about %d tokens to %d.", what, s.Before, s.After)
}

func (t *transcript) applyShortening(s Shortening) {
	t.shortenings++
	if s.Learnt > 0 {
		t.learnt[s.For.String()] = s.Learnt
	}
	for _, one := range t.items {
		for _, result := range one.results {
			if shown, named := s.Shown[result.handle]; named {
				result.shown, one.tokens = shown, 0
			}
		}
	}
	if s.From != nil {
		t.dropBefore(*s.From)
		t.note, t.noteHasHandles, t.droppedTurns = s.Note, s.NoteHasHandles, s.DroppedTurns
		t.load(s.Loaded)
	}
}

// dropBefore does nothing for a mark in a run that was not read, as a later shortening goes further.
func (t *transcript) dropBefore(from Mark) {
	opening := slices.IndexFunc(t.items, func(one *item) bool { return one.mark.Run == from.Run })
	if opening < 0 {
		return
	}
	rest := opening + 1
	for rest < len(t.items) && t.items[rest].mark.Run == from.Run && t.items[rest].mark.Entry < from.Entry {
		rest++
	}
	first := t.items[opening]
	if first.memory == nil {
		first.memory, first.tokens = shownMemory(t.items[:opening]), 0
	}
	t.items = append([]*item{first}, t.items[rest:]...)
	t.remembering = slices.DeleteFunc(slices.Clone(t.items), func(one *item) bool { return one.memory == nil })
}
