package scenario

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"fruxon/internal/base/jsontext"
)

func loadCases(t *testing.T, scenario, rows string) ([]*Scenario, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"a.test.yaml": "agent: desk\ncases: rows\n" + scenario, "rows": rows} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load([]string{"a.test.yaml"}, true)
}

const asks = "steps: [{turn: {text: 'Say {{case.q}}'}}]\nexpect: [{reply_contains: '{{ case.expected }}'}]\n"

func TestAValueStaysText(t *testing.T) {
	for _, value := range []string{`a.*(b`, `"}, {x: "`, "{{case.q}}", "${participant.p.id}", "$1 \\E\nnext", "12"} {
		cases, err := loadCases(t, `setup: [{participant: {ref: p}}]
steps: [{turn: {text: "{{case.q}}", as: "${participant.p.id}"}}]
tools: [{name: f, result: {said: "{{case.q}}"}}]
expect: [{reply~: "^{{case.q}}+$"}]`, `{"q": `+string(jsontext.Of(value))+"}")
		if err != nil {
			t.Fatal(err)
		}
		s, err := cases[0].withReferences(&fixtures{refs: map[string]string{"participant.p.id": "P"}})
		if err != nil {
			t.Fatal(err)
		}
		turn, pattern := s.Steps[0].Turn, regexp.MustCompile(*s.Expect[0].ReplyPattern)
		if turn.Text != value || turn.As != "P" || !jsontext.Equal(s.Tools[0].Result, jsontext.Of(map[string]string{"said": value})) {
			t.Errorf("%q became %s", value, jsontext.Of(s))
		}
		if !pattern.MatchString(value+value) || pattern.MatchString("axb") {
			t.Errorf("%q became the pattern %s", value, pattern)
		}
	}
}

func TestAWholePlaceholderKeepsItsType(t *testing.T) {
	cases, err := loadCases(t, `steps: [{turn: {text: "{{case.n}}"}}]
tools: [{name: f, result: ["{{case.n}}", "{{case.n | text}}", "{{case.s}}", "{{case.s | json}}", "is {{case.o}}", "{{case.o}}"]}]
expect: [{outcome: "{{case.expected}}"}]`, `{"parameters": {"n": 12345678901234567890, "s": "7", "o": {"a": 1}}, "expected": "replied"}`)
	if err != nil {
		t.Fatal(err)
	}
	const want = `[12345678901234567890,"12345678901234567890","7",7,"is {\"a\":1}",{"a":1}]`
	if got := cases[0]; string(got.Tools[0].Result) != want || got.Steps[0].Turn.Text != "12345678901234567890" || got.Case != "1" {
		t.Errorf("got case %q: %s", got.Case, jsontext.Of(got))
	}
}

func TestARecordingFollowsItsRow(t *testing.T) {
	files := func(rows string) (names []string) {
		cases, err := loadCases(t, asks, rows)
		if err != nil {
			t.Fatal(err)
		}
		for _, s := range cases {
			names = append(names, s.RecordingFile())
		}
		return names
	}
	before, after := files("q,expected\na,1\nb,2\n"), files("q,expected\nc,3\nb,edited\na,1\na,1\n")
	if after[2] != before[0] || after[1] != before[1] || after[0] == before[0] || after[3] == after[2] {
		t.Errorf("%q became %q", before, after)
	}
	taken := map[string]bool{}
	for _, name := range files("id,q,expected\na,x,1\nA,x,1\n../a,x,1\na/,x,1\né,x,1\nè,x,1\n" + strings.Repeat("a", 300) + ",x,1\n") {
		if taken[strings.ToLower(name)] || filepath.Dir(name) != "a.recordings" || len(name) > 120 {
			t.Errorf("%s is taken, long or elsewhere", name)
		}
		taken[strings.ToLower(name)] = true
	}
}

func TestFaultyCasesAreRefused(t *testing.T) {
	for _, c := range []struct{ scenario, rows, want string }{
		{asks, "id,q,expected\na,x,1\na,y,2\n", `rows:3: The id "a" is also that of line 2`},
		{asks, "id,q,expected\na,x,1\n,y,2\n", "rows:3: The row has no id"},
		{asks, "q,expected\nx,1\ny,\n", `With line 3 of rows: reply_contains: "" could never fail`},
		{asks, `{"q": "x", "expected": "1"}` + "\n" + `{"expected": "1"}`, "With line 2 of rows: {{case.q}} names no column"},
		{asks, "q,expected\n", "holds no samples"},
		{asks + "tools: [{name: f, result: '{{case.q | json}}'}]", "q,expected\nx,1\n", "is not JSON"},
		{asks + "tools: [{name: f, result: '{{case.q | yaml}}'}]", "q,expected\nx,1\n", "unknown form"},
		{asks + "tools: [{name: f, result: {'{{case.q}}': 1}}]", "q,expected\nx,1\n", "The key {{case.q}} is not filled in"},
		{asks + "setup: [{participant: {ref: p, displayName: '{{case.q}}'}}]", "q,expected\nx,1\n", "not filled in under setup"},
	} {
		if _, err := loadCases(t, c.scenario, c.rows); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("wanted %q, got %v", c.want, err)
		}
	}
}
