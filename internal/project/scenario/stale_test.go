package scenario

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/project/lockfile"
)

// freshPair is a recording of two steps, and a present that agrees with it.
func freshPair() (api.Recording, Current) {
	behaviour, schema := json.RawMessage(`{"tools":[{"toolKey":{"integrationId":"kit","id":"echo"}}]}`), json.RawMessage(`{"type":"object"}`)
	skill := api.RecordedSkill{SkillSummary: api.SkillSummary{Name: "refunds"}, Digest: "one"}
	run := api.RecordedRun{Input: api.RunInput{Text: "Hi"}, Behaviour: behaviour, Turns: []api.RecordedTurn{{Text: "Hello."}}}
	step := StartedStep{run.Input, api.TurnStarted{ExecutionRecordID: "new", Behaviour: behaviour}}
	recorded := api.Recording{Runs: []api.RecordedRun{run, run}, Tools: []api.RecordedTool{
		{Tool: "kit", Name: "echo", InputSchema: schema},
		{Tool: api.BuiltInTools, Name: api.ActivateSkill, Skills: []api.RecordedSkill{skill}},
	}}
	return recorded, Current{Steps: 2, Started: []StartedStep{step, step}, Project: Project{
		Locked: lockfile.Tools{"kit": {Functions: map[string]lockfile.Function{"echo": {ReadOnly: true, InputSchema: schema}}}},
		Skills: map[string][]string{"refunds": {"one"}},
	}}
}

func TestCompare(t *testing.T) {
	other := json.RawMessage(`{"other":true}`)
	unlock := func(c *Current) { delete(c.Project.Locked["kit"].Functions, "echo") }
	editSkill := func(c *Current) { c.Project.Skills["refunds"] = []string{"two"} }
	editSecond := func(c *Current) { c.Started[1].Input.Text = "Bye" }
	for _, test := range []struct {
		name         string
		change       func(*Current)
		want         []Subject
		shown, never string
	}{
		{name: "nothing", change: func(*Current) {}},
		{name: "no project files", change: func(c *Current) { c.Project = Project{} }},
		{name: "a second copy of a skill", change: func(c *Current) { c.Project.Skills["refunds"] = []string{"two", "one"} }},
		{name: "a function that is not offered", change: func(c *Current) { c.Project.Locked["kit"].Functions["new"] = lockfile.Function{} }},
		{name: "a tool that is not locked", change: func(c *Current) { c.Project.Locked = lockfile.Tools{"shop": {}} }},
		{name: "the order of keys", change: func(c *Current) {
			c.Started[0].Behaviour = json.RawMessage(`{"tools": [{"toolKey": {"id": "echo", "integrationId": "kit"}}]}`)
		}},
		{name: "no step started", change: func(c *Current) { c.Started, c.Answers = nil, other }},
		{"a step fewer", func(c *Current) { c.Steps, c.Started = 1, nil }, []Subject{StepCount}, "2 steps were recorded", ""},
		{"a step more", func(c *Current) { c.Steps, c.Started = 3, append(c.Started, c.Started[0]) },
			[]Subject{StepCount, StepSetting}, "the scenario has 3", "step 3"},
		{"stubs", func(c *Current) { c.Answers = other }, []Subject{StubsAndAnswers}, "stubs and responders as recorded", ""},
		{"input", editSecond, []Subject{StepSetting}, "step 2 as recorded", "Hello."},
		{"body", func(c *Current) { c.Started[0].Behaviour = other }, []Subject{StepSetting}, "other", "documents"},
		{"documents", func(c *Current) { c.Started[0].Behaviour = json.RawMessage(`{"knowledgeVersion":"6f59"}`) },
			[]Subject{StepSetting}, "The agent's documents", ""},
		{"roster", func(c *Current) { c.Started[0].Roster = other }, []Subject{StepSetting}, "roster", ""},
		{"mappings", func(c *Current) { c.Started[0].Mappings = []api.ParameterMapping{{}} }, []Subject{StepSetting}, "parameterMappings", ""},
		{"an installed skill", func(c *Current) { c.Started[0].ChangedSkills = []string{"a", "b"} }, []Subject{InstalledSkills}, ": a, b\n", ""},
		{"the lock", unlock, []Subject{ProjectFile}, "run fruxon tools lock", ""},
		{"a project's skill", editSkill, []Subject{ProjectFile}, "skill refunds has other files", ""},
		{"project files come together, before a later step", func(c *Current) { unlock(c); editSkill(c); editSecond(c) },
			[]Subject{ProjectFile, ProjectFile, StepSetting}, "tools lock.\nThe project's skill", "step 2"},
	} {
		t.Run(test.name, func(t *testing.T) {
			recorded, current := freshPair()
			test.change(&current)
			differences := Compare(recorded, current)
			var got []Subject
			for _, difference := range differences {
				got = append(got, difference.Subject)
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", differences, test.want)
			}
			text := explain(differences)
			if !strings.Contains(text, test.shown) || test.never != "" && strings.Contains(text, test.never) {
				t.Errorf("want %q and no %q in:\n%s", test.shown, test.never, text)
			}
		})
	}
}
