package lockfile

import (
	"encoding/json"
	"maps"
	"slices"

	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
)

// Drift is one tool or function that is not as it was locked.
type Drift struct {
	Tool     string `json:"tool"`
	Function string `json:"function,omitempty"`
	Change   string `json:"change" jsonschema:"enum=added,enum=removed,enum=changed"`
	Diff     string `json:"diff,omitempty"` // Unified, from what was locked.
}

// Subject is the tool, or tool.function.
func (d Drift) Subject() string {
	if d.Function == "" {
		return d.Tool
	}
	return d.Tool + "." + d.Function
}

// Compare lists the differences in order of name.
func Compare(locked, now Tools) []Drift {
	drifts := []Drift{}
	for _, name := range keysOf(locked, now) {
		old, current := locked[name], now[name]
		if change := presence(locked, now, name); change != "changed" {
			drifts = append(drifts, Drift{Tool: name, Change: change})
			continue
		}
		if !old.Equal(current.Origin) {
			drifts = append(drifts, Drift{Tool: name, Change: "changed", Diff: diff(old.Origin, current.Origin)})
		}
		for _, function := range keysOf(old.Functions, current.Functions) {
			drift := Drift{Tool: name, Function: function, Change: presence(old.Functions, current.Functions, function)}
			if drift.Change == "changed" {
				if drift.Diff = diff(old.Functions[function], current.Functions[function]); drift.Diff == "" {
					continue
				}
			}
			drifts = append(drifts, drift)
		}
	}
	return drifts
}

func keysOf[T any](a, b map[string]T) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
}

func presence[T any](locked, now map[string]T, key string) string {
	if _, found := locked[key]; !found {
		return "added"
	}
	if _, found := now[key]; !found {
		return "removed"
	}
	return "changed"
}

func diff(locked, now any) string {
	from, to := jsontext.Of(locked), jsontext.Of(now)
	if jsontext.Equal(from, to) {
		return ""
	}
	return document.UnifiedDiff("locked", "now", from, to)
}

// Canonical sorts a schema's keys, which a server may send in any order.
func Canonical(schema json.RawMessage) json.RawMessage {
	value, err := jsontext.Decode(schema)
	if err != nil {
		return nil
	}
	return jsontext.Of(value)
}
