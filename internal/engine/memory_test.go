package engine

import (
	"slices"
	"strings"
	"testing"
)

func TestMemoriesAreAddedWhenTheyChangeAndLeaveWhenForgotten(t *testing.T) {
	of := func(shelf, ids string, more bool) *Memory {
		return &Memory{Shelf: shelf, Text: ids, IDs: strings.Fields(ids), More: more}
	}
	for name, c := range map[string]struct {
		next *Memory
		want []string
	}{
		"unchanged":       {of("ada", "a", false), []string{"a\n\nHi", "Hi"}},
		"one more":        {of("ada", "b a", false), []string{"a\n\nHi", "b a\n\nHi"}},
		"out of the list": {of("ada", "b", true), []string{"a\n\nHi", "b\n\nHi"}},
		"one deleted":     {of("ada", "b", false), []string{"Hi", "b\n\nHi"}},
		"all forgotten":   {of("ada", "", false), []string{"Hi", "Hi"}},
		"someone else":    {of("bob", "b", true), []string{"Hi", "b\n\nHi"}},
		"switched off":    {nil, []string{"Hi", "Hi"}},
	} {
		var history []Earlier
		for _, memory := range []*Memory{of("ada", "a", false), c.next} {
			history = append(history, Earlier{Entries: []Entry{{Prompt: &Prompt{User: "Hi", Memory: memory}}, {Turn: &Turn{Turn: done}}}})
		}
		messages := Conversation(history)
		if got := []string{messages[0].Text(), messages[2].Text()}; !slices.Equal(got, c.want) {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}
