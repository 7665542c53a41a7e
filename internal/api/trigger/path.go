// Package trigger works out filters, parameter mappings and schedules. It is
// pure, so the CLI and the server reach the same findings.
package trigger

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/lazy"
)

// Event is what paths can read.
type Event struct {
	Payload            json.RawMessage
	Now                time.Time
	ID, Name, Timezone string
}

const pathHint = `A path is payload, payload.order.id, payload.items[0], payload["a.b"], or trigger.now, .timezone, .id or .name.`

var pathStep = lazy.Regexp(`^(?:\.([^.\[\]\s{}*]+)|\[(\d+)\]|\["([^"]*)"\])`)

// parsePath returns a path's root, then its steps.
func parsePath(path string) ([]string, error) {
	if slices.Contains([]string{"trigger.now", "trigger.timezone", "trigger.id", "trigger.name"}, path) {
		return strings.Split(path, "."), nil
	}
	rest, valid := strings.CutPrefix(path, "payload")
	steps := []string{"payload"}
	for valid && rest != "" {
		found := pathStep().FindStringSubmatch(rest)
		if valid = found != nil; valid {
			steps, rest = append(steps, found[1]+found[2]+found[3]), rest[len(found[0]):]
		}
	}
	if !valid {
		return nil, fmt.Errorf("%q is not a path", path)
	}
	return steps, nil
}

// at returns the value at a path, or nil if it is missing or null.
func (e Event) at(path string) json.RawMessage {
	steps, err := parsePath(path)
	if err != nil {
		return nil
	}
	if steps[0] == "trigger" {
		return jsontext.Of(map[string]string{"now": e.Now.Format(time.RFC3339), "timezone": e.Timezone, "id": e.ID, "name": e.Name}[steps[1]])
	}
	value := e.Payload
	for _, step := range steps[1:] {
		value = child(value, step)
	}
	if isNull(value) {
		return nil
	}
	return value
}

func child(parent json.RawMessage, step string) json.RawMessage {
	var members map[string]json.RawMessage
	if json.Unmarshal(parent, &members) == nil {
		return members[step]
	}
	var items []json.RawMessage
	if index, err := strconv.Atoi(step); err == nil && json.Unmarshal(parent, &items) == nil && index >= 0 && index < len(items) {
		return items[index]
	}
	return nil
}

func isNull(value json.RawMessage) bool {
	text := strings.TrimSpace(string(value))
	return text == "" || text == "null"
}
