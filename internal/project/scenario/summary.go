package scenario

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"fruxon/internal/base/plaintext"
)

const (
	// A comment on GitHub holds 65,536 characters.
	summaryBytes = 60_000
	mostRows     = 100
	mostDetailed = 15
	mostNamed    = 5
	longestText  = 1000
	longestDiff  = 4000
)

// inert makes text that Markdown shows as it is: no markup, link, mention or line break of its own.
func inert(text string) string {
	var out strings.Builder
	for _, r := range plaintext.Safe(text) {
		if strings.ContainsRune("\n\\`*_[]()|~$!#@:", r) {
			fmt.Fprintf(&out, "&#%d;", r)
		} else {
			out.WriteString(html.EscapeString(string(r)))
		}
	}
	return out.String()
}

func code(text string) string { return "<code>" + inert(plaintext.Excerpt(text, 80)) + "</code>" }

func block(text string, limit int) string {
	runes := []rune(strings.TrimSpace(text))
	if len(runes) > limit {
		runes = append(runes[:limit], '…')
	}
	return "<pre>" + inert(string(runes)) + "</pre>\n"
}

// markdown takes whole parts for as long as a comment has room for them.
type markdown struct {
	strings.Builder
	full bool
}

func (m *markdown) add(format string, args ...any) {
	part := fmt.Sprintf(format, args...)
	switch {
	case m.full:
	case m.Len()+len(part) > summaryBytes:
		m.full = true
		m.WriteString("\nThe rest does not fit in a comment. The report from `--html` has it.\n")
	default:
		m.WriteString(part)
	}
}

// Summary gives the verdict as Markdown for a pull request.
func (v Verdict) Summary() []byte {
	out := &markdown{}
	out.add("## %d of %d scenarios passed\n\n", v.PassedCount, v.Total)
	failed := slices.DeleteFunc(slices.Clone(v.Results), func(r Result) bool { return r.Passed })
	passed := slices.DeleteFunc(slices.Clone(v.Results), func(r Result) bool { return !r.Passed })
	out.addResults(slices.Concat(failed, passed))
	out.addEdits(v.Edits())
	// The edits have said all that is known of a stale scenario.
	out.addFailures(slices.DeleteFunc(failed, func(r Result) bool { return r.Status == Stale }))
	out.addRecorded(v.Results)
	return []byte(out.String())
}

func (m *markdown) addResults(results []Result) {
	m.add("| Result | Scenario | Agent | Model |\n|---|---|---|---|\n")
	for _, result := range results[:min(len(results), mostRows)] {
		status := result.Status
		if result.Repeats != nil {
			status += fmt.Sprintf(" (%d/%d)", result.Repeats.Passes, result.Repeats.Runs)
		}
		if result.Passed && result.Stale != "" {
			status += ", but stale"
		}
		if result.Passed && result.StateWithoutWrite != "" {
			status += ", but its state held with no write"
		}
		m.add("| %s | %s | %s | %s |\n", status, code(result.Title()), code(result.Agent), inert(result.ModelSource))
	}
	m.addRest(len(results) - mostRows)
}

func (m *markdown) addRest(count int) {
	if count > 0 {
		m.add("\nAnd %d more.\n", count)
	}
}

func (m *markdown) addEdits(edits []Edit) {
	for _, edit := range edits[:min(len(edits), mostDetailed)] {
		var names []string
		for _, name := range edit.Scenarios[:min(len(edit.Scenarios), mostNamed)] {
			names = append(names, code(name))
		}
		if rest := len(edit.Scenarios) - mostNamed; rest > 0 {
			names = append(names, fmt.Sprintf("and %d more", rest))
		}
		m.add("\n### Changed since %s was recorded\n\n%s\nIn %s.\n", code(edit.Agent), block(edit.Diff, longestDiff), strings.Join(names, ", "))
	}
	m.addRest(len(edits) - mostDetailed)
	if slices.ContainsFunc(edits, func(edit Edit) bool { return edit.Stale }) {
		m.add("\nA stale recording proves nothing. Record it again with `--record`, or try the change on it with `--live-model`.\n")
	}
}

func (m *markdown) addFailures(failed []Result) {
	for _, result := range failed[:min(len(failed), mostDetailed)] {
		result.Stale = "" // It is among the edits.
		m.add("\n### %s\n\n%s", code(result.Title()), block(result.explanation(), longestText))
		if len(result.Replies) > 0 {
			m.add("\nLast reply:\n\n%s", block(result.Replies[len(result.Replies)-1], longestText))
		}
	}
}

// addRecorded says how the new recordings differ from those that they replaced.
func (m *markdown) addRecorded(results []Result) {
	var changes []Change
	var before, after Totals
	first, replaced := 0, 0
	for _, result := range results {
		if result.Recorded != "" && result.Change == nil {
			first++
		} else if change := result.Change; change != nil {
			replaced++
			before, after = before.add(change.Before), after.add(change.After)
			changes = append(changes, *change)
		}
	}
	if first+replaced == 0 {
		return
	}
	changes = slices.DeleteFunc(changes, func(c Change) bool { return c.Diff == "" && c.Before == c.After })
	// What the agent did matters more than what it used.
	reworded := slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.Diff == "" })
	changes = slices.Concat(reworded, slices.DeleteFunc(changes, func(c Change) bool { return c.Diff != "" }))
	m.add("\n## What was recorded\n\nNew: %d. With other replies or calls: %d. With the same: %d.\n",
		first, len(reworded), replaced-len(reworded))
	if replaced == 0 {
		return
	}
	m.add("\n| Scenario | Calls | Tokens | Cost |\n|---|---|---|---|\n| All that were replaced | %s |\n", movement(before, after))
	for _, change := range changes[:min(len(changes), mostRows)] {
		m.add("| %s | %s |\n", code(change.Scenario), movement(change.Before, change.After))
	}
	m.addRest(len(changes) - mostRows)
	for _, change := range reworded[:min(len(reworded), mostDetailed)] {
		m.add("\n### %s\n\n%s", code(change.Scenario), block(change.Diff, longestText))
	}
	m.addRest(len(reworded) - mostDetailed)
}

// movement gives the cells for calls, tokens and cost.
func movement(before, after Totals) string {
	then, now := before.cells(), after.cells()
	for i := range now {
		if then[i] != now[i] {
			now[i] = then[i] + " → " + now[i]
		}
	}
	return strings.Join(now, " | ")
}

func (t Totals) cells() []string {
	tokens, cost := fmt.Sprint(t.Tokens), inert(fmt.Sprintf("$%.4f", t.Cost))
	if t.TokensUnknown {
		tokens = "unknown"
	}
	if t.CostUnknown {
		cost = "unknown"
	}
	return []string{fmt.Sprint(t.Calls), tokens, cost}
}
