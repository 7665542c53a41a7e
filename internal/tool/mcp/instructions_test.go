package mcp

import (
	"encoding/json"
	"strings"
	"testing"

	"fruxon/internal/base/redact"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
)

func TestAHeldToolHasItsInstructions(t *testing.T) {
	p := newPinned(t)
	p.becomes("--no-initialize --instructions Hello")
	StartNow(p.Context(), p.Catalog, []string{"t"}).Close()
	p.becomes("--die")
	if got := p.start("t").Instructions("t"); got != "Hello" {
		t.Errorf("%q", got)
	}
}

func TestLongInstructionsAreCut(t *testing.T) {
	got := newFixture(t).serve("--instructions", strings.Repeat("€", longestInstructions)).Instructions("t")
	if want := strings.Repeat("€", longestInstructions/3) + "\n[the rest is left out]"; got != want {
		t.Errorf("%d bytes, want %d", len(got), len(want))
	}
}

func TestStructuredContentIsAddedUnlessRepeated(t *testing.T) {
	for _, c := range []struct {
		texts     []string
		structure string
		added     bool
	}{
		{[]string{"Found 2 rows."}, `{"rows":[1,2]}`, true},
		{[]string{"Done."}, `{"rows":[]}`, true},
		{[]string{`{"a":1}`}, `{"a":1,"b":2}`, true},
		{[]string{"Done."}, `{}`, false},
		{[]string{"Here:", "{\n \"b\": 2, \"a\": 1}"}, `{"a":1,"b":2}`, false},
		{[]string{"7"}, `{"content":"7"}`, false},
		{[]string{"7"}, `{"result":7}`, false},
		{[]string{`{"a":1}`, "b"}, `{"result":[{"a":1},"b"]}`, false},
		{[]string{"a"}, `{"content":[{"type":"text","text":"a"}]}`, false},
	} {
		var blocks []map[string]string
		for _, text := range c.texts {
			blocks = append(blocks, map[string]string{"type": "text", "text": text})
		}
		answer, err := json.Marshal(map[string]any{"content": blocks, "structuredContent": json.RawMessage(c.structure)})
		must(t, err)
		want := strings.Join(c.texts, "\n")
		if c.added {
			want += "\n" + c.structure
		}
		if result, err := readResult(answer, redact.New()); err != nil || result.ForModel() != want {
			t.Errorf("%s: %q, %v", answer, result.ForModel(), err)
		}
	}
}

func TestACommandThatIsNoServerPointsToToolFiles(t *testing.T) {
	f := newFixture(t)
	t.Setenv(startTimeoutVariable, "500ms")
	for name, c := range map[string]struct{ script, want string }{
		"waits":  {"cat >/dev/null", "no MCP server on stdio"},
		"prints": {"echo 4.50", "4.50"},
	} {
		f.add(catalog.Proposal{Name: name, Program: "sh", Args: []string{"-c", c.script}})
		failure := f.failure(name)
		wantError(t, failure, exitcode.Server, ReasonStartFailed, c.want, name+".tool.yaml")
		if exitcode.From(failure).Retryable {
			t.Errorf("%s is retryable", name)
		}
	}
}
