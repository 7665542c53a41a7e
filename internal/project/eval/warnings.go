package eval

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/plaintext"
	"fruxon/internal/project/scenario"
)

// Warning is a reason to doubt an eval, which does not fail it.
type Warning struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

// foresee finds what can be known before anything is spent.
func (e *Eval) foresee() []Warning {
	if e.Live {
		return e.sharedState()
	}
	var unrecorded, unwritten []string
	for at, s := range e.Scenarios {
		switch name := e.report.Cases[at].Name; {
		case !s.StateNeedsLive():
		case s.Recording == nil:
			unrecorded = append(unrecorded, name)
		default:
			unwritten = append(unwritten, name)
		}
	}
	var warnings []Warning
	warn := func(cases []string, lack, hint string) {
		if len(cases) > 0 {
			warnings = append(warnings, Warning{Reason: "state_needs_live", Hint: hint, Message: fmt.Sprintf(
				"%d of %d cases, such as %s, check the state and have %s. "+
					"Writes are held, so a trial that makes one is paid for, and cannot run.",
				len(cases), len(e.Scenarios), plaintext.Excerpt(cases[0], nameLength), lack)})
		}
	}
	warn(unrecorded, "no recording", "Pass --live, or record them first: fruxon agents sandbox test --record.")
	warn(unwritten, "no write in their recording",
		"Pass --live, or record them again if that run failed. If nothing should change, give the check needs_write: false.")
	return warnings
}

// sharedState warns of the tools through which live trials could pass each other's state checks.
func (e *Eval) sharedState() []Warning {
	seen, tools := map[subject]bool{}, map[string]bool{}
	for _, s := range e.Scenarios {
		for _, of := range subjectsOf(s) {
			if seen[of] || !s.ChecksState() {
				continue
			}
			seen[of] = true
			for _, bodies := range e.bodies {
				parsed, _ := api.ParseBody(bodies[of].Body) // What does not parse names nothing.
				for _, name := range parsed.Definition.ToolNames() {
					tools[name] = true
				}
			}
		}
	}
	shared := slices.DeleteFunc(slices.Sorted(maps.Keys(tools)), func(name string) bool { return !e.MayWriteOutside(name) })
	if len(shared) == 0 {
		return nil
	}
	return []Warning{{
		Reason: "state_shared",
		Message: fmt.Sprintf("%s may write outside a scratch folder, so a state check may see what another trial or an earlier run wrote.",
			plaintext.Excerpt(strings.Join(shared, ", "), nameLength)),
		Hint: "Keep a trial's data in the tool's $TMPDIR or its server's memory, which no two trials share.",
	}}
}

// Unwritten warns, once, of the variants that owe passes to a state which they did not write.
func (r Result) Unwritten() []Warning {
	var counts []string
	for _, v := range r.Variants {
		if v.PassesWithoutWrite > 0 {
			counts = append(counts, fmt.Sprintf("%d of the %d passes of %s", v.PassesWithoutWrite, v.Passes, v.Name))
		}
	}
	if len(counts) == 0 {
		return nil
	}
	return []Warning{{
		Reason: "state_without_write", Hint: scenario.HeldAlreadyHint,
		Message: "In " + strings.Join(counts, ", and ") + ", a state check held although the agent made no write. Such a pass may be false.",
	}}
}
