// Package claude tells from a model's name what that Claude model takes.
package claude

import (
	"slices"
	"strconv"
	"strings"
)

// Model is a family and a version. The zero Model stands for a name that says
// neither, such as a gateway's alias, and has none of the traits.
type Model struct {
	family  string
	version int // 407 is 4.7, so that 4.10 comes after it.
}

// Named reads a name as Anthropic, Bedrock, Vertex or OpenRouter writes it: claude-opus-4-7,
// us.anthropic.claude-3-7-sonnet-20250219-v1:0, anthropic/claude-opus-4.7.
func Named(name string) (Model, bool) {
	_, rest, found := strings.Cut(strings.ToLower(name), "claude-")
	if !found {
		return Model{}, false
	}
	if end := strings.IndexAny(rest, ":@[/"); end >= 0 {
		rest = rest[:end]
	}
	var family string
	var numbers []int
	for _, word := range strings.FieldsFunc(rest, func(r rune) bool { return r == '-' || r == '.' }) {
		number, err := strconv.Atoi(word)
		if err == nil && len(word) <= 2 {
			numbers = append(numbers, number)
		} else if family == "" && slices.Contains([]string{"opus", "sonnet", "haiku", "fable", "mythos"}, word) {
			family = word
		} else {
			break // A date, or a suffix.
		}
	}
	if family == "" || len(numbers) == 0 {
		return Model{}, false
	}
	numbers = append(numbers, 0)
	return Model{family, numbers[0]*100 + numbers[1]}, true
}

// A version that is yet to come is taken to keep the rules of the newest one.

// ThinksAdaptively reports whether the model can choose how long to think. Older ones need a budget.
func (m Model) ThinksAdaptively() bool { return m.version >= 406 }

// RefusesBudget reports whether adaptive thinking is the only kind.
func (m Model) RefusesBudget() bool { return m.version >= 407 }

// RefusesTemperature reports whether the model refuses a temperature even when it does not think.
func (m Model) RefusesTemperature() bool { return m.version >= 407 }

// TakesMovedThinking reports whether the model takes its thinking back after the conversation before it has changed.
func (m Model) TakesMovedThinking() bool { return m.version > 0 && m.version <= 500 }

// ThinksUnasked reports whether the model thinks when a request says nothing of thinking.
func (m Model) ThinksUnasked() bool { return m.version >= 500 }

// ThinksOnlyBetweenTools reports whether the model has between_tools in place of disabled thinking.
func (m Model) ThinksOnlyBetweenTools() bool { return m == Model{"sonnet", 505} }

// AlwaysThinks reports whether thinking cannot be switched off.
func (m Model) AlwaysThinks() bool {
	switch m.family {
	case "fable", "mythos":
		return true
	case "opus", "sonnet":
		return m.version >= 505 && !m.ThinksOnlyBetweenTools()
	}
	return false
}

// Efforts lists the levels of adaptive thinking.
func (m Model) Efforts() []string {
	switch {
	case m.version >= 407:
		return []string{"low", "medium", "high", "xhigh", "max"}
	case m.ThinksAdaptively():
		return []string{"low", "medium", "high", "max"}
	}
	return nil
}
