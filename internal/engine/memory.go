package engine

import (
	"slices"
)

// Memory is what the agent remembered when a run began. It goes before the user's
// message, and only if it has changed: in the system prompt, each write would
// spoil the provider's cache of the whole conversation.
type Memory struct {
	Shelf string   `json:"shelf"` // Whose notes these are.
	Text  string   `json:"text"`
	IDs   []string `json:"ids,omitempty"`
	More  bool     `json:"more,omitempty"` // The shelf holds other notes too.
}

// mayStay reports whether a conversation may go on showing an earlier state of the memory.
func (earlier Memory) mayStay(current *Memory) bool {
	if current == nil || current.Shelf != earlier.Shelf {
		return false
	}
	forgotten := func(id string) bool { return !current.More && !slices.Contains(current.IDs, id) }
	return !slices.ContainsFunc(earlier.IDs, forgotten)
}

// recall returns the memory that opens the next message, if any does. Notes that have
// been deleted, or are someone else's, first leave the earlier messages.
func (t *transcript) recall(current *Memory) *Memory {
	if slices.ContainsFunc(t.remembering, func(one *item) bool { return !one.memory.mayStay(current) }) {
		for _, one := range t.remembering {
			one.memory, one.tokens = nil, 0
		}
		t.remembering = nil
	}
	if current == nil || len(current.IDs) == 0 {
		return nil
	}
	if shown := shownMemory(t.remembering); shown != nil && shown.Text == current.Text {
		return nil
	}
	return current
}

// shownMemory is the latest that these messages show, or nil.
func shownMemory(items []*item) *Memory {
	for _, one := range slices.Backward(items) {
		if one.memory != nil {
			return one.memory
		}
	}
	return nil
}
