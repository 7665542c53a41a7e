package scenario

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
)

// Change is how a new recording differs from the one that it replaced.
type Change struct {
	Scenario      string
	Edited        string // The diff of the agent's prompts, model and tools.
	Diff          string // That of its replies and calls.
	Before, After Totals
}

// Totals is what a recording's runs used.
type Totals struct {
	Calls         int
	Tokens        int64
	Cost          float64
	TokensUnknown bool // An older release recorded none.
	CostUnknown   bool
}

func (t Totals) add(other Totals) Totals {
	return Totals{
		Calls: t.Calls + other.Calls, Tokens: t.Tokens + other.Tokens, Cost: t.Cost + other.Cost,
		TokensUnknown: t.TokensUnknown || other.TokensUnknown, CostUnknown: t.CostUnknown || other.CostUnknown,
	}
}

func totalsOf(recording api.Recording) (totals Totals) {
	for _, run := range recording.Runs {
		for _, turn := range run.Turns {
			tokens := turn.InputTokens + turn.OutputTokens
			unknown := tokens == 0 && (turn.Cost > 0 || turn.CostUnknown)
			totals = totals.add(Totals{len(turn.ToolCalls), tokens, turn.Cost, unknown, turn.CostUnknown})
			for _, shortening := range turn.Shortened {
				totals.Cost += shortening.Cost
			}
		}
	}
	return totals
}

// deeds lists a recording's replies and calls, for a diff.
func deeds(recording api.Recording) string {
	var out strings.Builder
	for at, run := range recording.Runs {
		fmt.Fprintf(&out, "step %d\n", at+1)
		for _, turn := range run.Turns {
			if turn.Text != "" {
				fmt.Fprintf(&out, "reply: %s\n", strings.TrimSpace(turn.Text))
			}
			for _, call := range turn.ToolCalls {
				// Decoding sorts the keys, whose order is no change.
				arguments, _ := jsontext.Decode(call.Arguments)
				fmt.Fprintf(&out, "call: %s\n", describeCall(call.Name, jsontext.Of(arguments)))
			}
			if turn.Failure != nil {
				fmt.Fprintf(&out, "failure: %s\n", turn.Failure.Reason)
			}
		}
	}
	return out.String()
}

// noteChange compares a recording with the one that it is to replace, if there is one.
func (r *Result) noteChange(before *api.Recording, after api.Recording) {
	if r.Earlier = before; before == nil {
		return
	}
	r.Change = &Change{
		Scenario: r.Title(), Before: totalsOf(*before), After: totalsOf(after),
		Diff:   udiff.Unified("before", "now", deeds(*before), deeds(after)),
		Edited: strings.Join(diff("the agent", "now", runAt(*before, 0).Behaviour, runAt(after, 0).Behaviour), ""),
	}
}

// Edit is a change since recording, with all the scenarios that met it.
type Edit struct {
	Agent     string   `json:"agent"`
	Diff      string   `json:"diff"`
	Scenarios []string `json:"scenarios"`
	Stale     bool     `json:"stale"` // Some of them have not been recorded since.
}

// Edits gives each change once, however many scenarios it touches.
func (v Verdict) Edits() (edits []Edit) {
	var hunks []Edit
	type identity struct {
		agent, changed string
		nth            int // The same lines may have changed in two places.
	}
	places := map[identity]int{}
	for _, result := range v.Results {
		text := result.Stale
		if result.Change != nil {
			text = result.Change.Edited
		}
		met := map[string]int{}
		for _, hunk := range hunksOf(text) {
			met[hunk.changed]++
			key := identity{result.Agent, hunk.changed, met[hunk.changed]}
			if _, known := places[key]; !known {
				places[key] = len(hunks)
				hunks = append(hunks, Edit{Agent: result.Agent, Diff: hunk.text})
			}
			edit := &hunks[places[key]]
			edit.Scenarios = append(edit.Scenarios, result.Title())
			edit.Stale = edit.Stale || result.Stale != ""
		}
	}
	for _, hunk := range hunks {
		at := slices.IndexFunc(edits, func(edit Edit) bool { return edit.Agent == hunk.Agent && slices.Equal(edit.Scenarios, hunk.Scenarios) })
		if at < 0 {
			edits = append(edits, hunk)
		} else {
			edits[at].Diff += hunk.Diff
		}
	}
	return edits
}

// hunk is one run of changed lines in a diff.
type hunk struct {
	text    string
	changed string // Without the lines around them, which may hold one scenario's own input.
}

// hunksOf splits unified diffs, and keeps any other text whole.
func hunksOf(text string) (hunks []hunk) {
	around := "" // The lines since the last change.
	for line := range strings.Lines(text) {
		names := len(hunks) == 0 && (strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ "))
		if names || strings.HasPrefix(line, " ") || strings.HasPrefix(line, "@@ ") {
			around += line
			continue
		}
		if around != "" || len(hunks) == 0 {
			hunks = append(hunks, hunk{text: around})
		}
		last := &hunks[len(hunks)-1]
		last.text, last.changed, around = last.text+line, last.changed+line, ""
	}
	return hunks
}
