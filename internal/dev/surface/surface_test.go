package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fruxon/internal/cli/command"
)

func TestNothingRecordedIsLost(t *testing.T) {
	recorded, err := os.ReadFile(filepath.Base(snapshotFile))
	if err != nil {
		t.Fatal(err)
	}
	now, err := current()
	if err != nil {
		t.Fatal(err)
	}
	then := parse(string(recorded))
	if broken := then.brokenBy(now); broken != nil {
		t.Error(brokenPromises(broken))
	}
	for _, subject := range []string{"fruxon takes", "fruxon on failure gives json.error", "agents draft run gives <done>", "GET ~/agents/{agent} gives 200"} {
		if len(then[subject]) == 0 {
			t.Errorf("the snapshot says nothing of %q", subject)
		}
	}
	if now.String() != string(recorded) {
		t.Log("There are additions, which go run ./internal/dev/surface records.")
	}
}

const (
	sampleCommand = `{"arguments": [{"name": "agent", "type": "str", "required": true}, {"name": "revision", "type": "int"}],
		"options": [{"names": ["--mode", "-m"], "type": "choice", "choices": ["fast", "slow"], "multiple": true}]}`
	sampleOutput = `{"$defs": {"Step": {"type": "object", "required": ["id"], "properties": {"id": {"type": "string"}, "cost": {"type": "number"},
			"state": {"type": "string", "enum": ["open", "shut"]}, "steps": {"type": "array", "items": {"$ref": "#/$defs/Step"}}}}},
		"anyOf": [{"type": "object", "properties": {"type": {"const": "done"}, "first": {"$ref": "#/$defs/Step"}}}]}`
)

// sample is the surface of one command, after an edit to its description or its schema.
func sample(t *testing.T, old, edited string) surface {
	var node command.Node
	var output schema
	for text, into := range map[string]any{sampleCommand: &node, sampleOutput: &output} {
		if err := json.Unmarshal([]byte(strings.ReplaceAll(text, old, edited)), into); err != nil {
			t.Fatal(err)
		}
	}
	s := surface{}
	s.addParameters("run"+takes, node.Arguments, node.Options)
	walker{s, "run" + gives, output.Definitions}.addRoot("json", &output)
	return s
}

func TestWhatCountsAsABreak(t *testing.T) {
	recorded := parse(sample(t, "", "").String())
	for _, c := range []struct{ old, edited, want string }{
		{`"--mode"`, `"--way"`, "--mode?:choice is gone"},
		{`, "-m"`, ``, "-m=--mode is gone"},
		{`, "slow"`, ``, "--mode=slow is gone"},
		{`, "multiple": true`, ``, "--mode... is gone"},
		{`"int"`, `"str"`, "2.revision?:int is now 2.revision?:str"},
		{`"int"`, `"int", "required": true`, "2.revision?:int is now 2.revision:int"},
		{`"options": [`, `"options": [{"names": ["--key"], "type": "str", "required": true}, `, "--key:str is new, and required"},
		{`"done"`, `"end"`, "run gives <done>: gone"},
		{`"cost"`, `"price"`, "<done>.first: cost?:number is gone"},
		{`"number"`, `"string"`, "cost?:number is now cost?:string"},
		{`["id"]`, `[]`, "id:string is now id?:string"},
		{`, "shut"`, ``, "state=shut is gone"},

		{`Step`, `Stage`, ""},
		{`, "required": true`, ``, ""},
		{`"slow"`, `"slow", "exact"`, ""},
		{`"options": [`, `"options": [{"names": ["--key"], "type": "str"}, `, ""},
		{`["id"], "properties": {`, `["id", "cost", "name"], "properties": {"name": {"type": "string"}, `, ""},
		{`"anyOf": [`, `"anyOf": [{"properties": {"type": {"const": "usage"}}}, `, ""},
	} {
		got := strings.Join(recorded.brokenBy(sample(t, c.old, c.edited)), "\n")
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s → %s: got %q, want %q", c.old, c.edited, got, c.want)
		}
	}
}

func TestExtendingNeverRemoves(t *testing.T) {
	path := filepath.Join(t.TempDir(), "snapshot.txt")
	for recorded, refused := range map[string]bool{"agents get takes\n| 1.agent:str\n": false, "agents get takes\n| 1.agent:str --old?:bool\n": true} {
		if err := os.WriteFile(path, []byte(recorded), 0o600); err != nil {
			t.Fatal(err)
		}
		err := extend(path)
		if after, _ := os.ReadFile(path); (err != nil) != refused || (string(after) == recorded) != refused {
			t.Errorf("%q: got %v, and %d bytes", recorded, err, len(after))
		}
	}
}
