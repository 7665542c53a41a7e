package jsontext

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Change is one difference between two documents, as a JSON Patch operation.
type Change struct {
	Op    string          `json:"op" jsonschema:"enum=add,enum=remove,enum=replace"`
	Path  string          `json:"path"` // A JSON pointer.
	Value json.RawMessage `json:"value,omitempty"`
}

// Pointer extends a JSON pointer by one key or index.
func Pointer(parent string, step any) string {
	return parent + "/" + strings.ReplaceAll(strings.ReplaceAll(fmt.Sprint(step), "~", "~0"), "/", "~1")
}

// Diff returns the patch that turns one document into the other.
func Diff(from, to json.RawMessage) []Change { return diff([]Change{}, "", from, to) }

func diff(changes []Change, at string, from, to json.RawMessage) []Change {
	var oldObject, newObject Object
	var oldList, newList []json.RawMessage
	switch {
	case Equal(from, to):
	case json.Unmarshal(from, &oldObject) == nil && json.Unmarshal(to, &newObject) == nil && oldObject != nil && newObject != nil:
		before, after := oldObject.byKey(), newObject.byKey()
		for _, member := range oldObject {
			if after[member.Key] == nil {
				changes = append(changes, Change{Op: "remove", Path: Pointer(at, member.Key)})
			}
		}
		for _, member := range newObject {
			changes = diff(changes, Pointer(at, member.Key), before[member.Key], member.Value)
		}
	case json.Unmarshal(from, &oldList) == nil && json.Unmarshal(to, &newList) == nil && len(oldList) > 0 && len(newList) > 0:
		changes = diffItems(changes, at, oldList, newList)
	case from == nil:
		changes = append(changes, Change{Op: "add", Path: at, Value: to})
	default:
		changes = append(changes, Change{Op: "replace", Path: at, Value: to})
	}
	return changes
}

// diffItems leaves an unchanged tail alone, so that one item added or removed is one change.
func diffItems(changes []Change, at string, from, to []json.RawMessage) []Change {
	for len(from) > 0 && len(to) > 0 && Equal(from[len(from)-1], to[len(to)-1]) {
		from, to = from[:len(from)-1], to[:len(to)-1]
	}
	for i, item := range to {
		var old json.RawMessage
		if i < len(from) {
			old = from[i]
		}
		changes = diff(changes, Pointer(at, i), old, item)
	}
	for i := len(from) - 1; i >= len(to); i-- {
		changes = append(changes, Change{Op: "remove", Path: Pointer(at, i)})
	}
	return changes
}
