//go:build unix

package e2e

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
)

// The values are digits, so that they fit text and numbers, and too long to turn up in an id.
const (
	writtenValue = "1111122222" // By the model.
	pinnedValue  = "3333344444"
	secretValue  = "7391462805"
	secretLabel  = "[secret pin]"
	stubResult   = "A stub answered."
	advice       = "Go ahead."
)

// toolPolicy is something that a body or a test lays on a function.
type toolPolicy struct {
	name           string
	gated, stubbed bool
	pin            string            // The pin's template.
	secret         api.ParameterType // Of the secret parameter, if there is one.
	sent, shown    string            // The argument as the tool gets it, and as anyone else does.
}

var toolPolicies = []toolPolicy{
	{name: "gate", gated: true, sent: writtenValue, shown: writtenValue},
	{name: "pin", pin: pinnedValue, sent: pinnedValue, shown: pinnedValue},
	{name: "stub", stubbed: true, sent: writtenValue, shown: writtenValue},
	// A secret is gated, as a request for approval is one more place where it could show.
	{name: "secret", gated: true, pin: "{{param.pin}}", secret: api.String, sent: secretValue, shown: secretLabel},
	{name: "secret-integer", gated: true, pin: "{{param.pin}}", secret: api.Integer, sent: secretValue, shown: secretLabel},
}

func policiesOf(kind toolKind) []toolPolicy {
	return slices.DeleteFunc(slices.Clone(toolPolicies), func(policy toolPolicy) bool {
		return policy.secret == api.Integer && !kind.integer || policy.secret == "" && kind.onlySecrets
	})
}

// toolWorld is a way to run an agent. Only a scenario has stubs, so for them live is its --live, and is sandboxed.
type toolWorld struct {
	name                string
	run                 func(*cell) (record string)
	sandboxed, replayed bool
	pauses              bool // The run waits at another gate first, so the call is made after it has resumed.
}

// A replay uses what the live world captured, and the sandbox recorded, so it cannot be run alone.
var toolWorlds = []toolWorld{
	{name: "live", run: (*cell).live},
	{name: "sandbox", run: (*cell).sandbox, sandboxed: true},
	{name: "replay", run: (*cell).replay, replayed: true},
	{name: "resumed", run: (*cell).live, pauses: true},
}

func TestToolMatrix(t *testing.T) {
	t.Parallel()
	for _, kind := range toolKinds {
		t.Run(kind.key(), func(t *testing.T) {
			t.Parallel()
			b := newBench(t, kind)
			for _, policy := range policiesOf(kind) {
				t.Run(policy.name, func(t *testing.T) {
					for _, world := range toolWorlds {
						t.Run(world.name, func(t *testing.T) {
							b.t, b.agent, b.shown = t, agentID(policy, world.pauses), nil
							(&cell{bench: b, kind: kind, policy: policy, world: world}).test()
						})
					}
				})
			}
		})
	}
}

func agentID(policy toolPolicy, pauses bool) string {
	if pauses {
		return policy.name + "-resumed"
	}
	return policy.name
}

func agentFile(kind toolKind, policy toolPolicy, pauses bool) map[string]any {
	type object = map[string]any
	arguments := object{kind.argument: writtenValue}
	if kind.integer {
		arguments[kind.argument] = json.Number(writtenValue)
	}
	maps.Copy(arguments, kind.others)
	binding := object{"toolKey": api.ToolKey{IntegrationID: kind.tool, ID: kind.function}}
	if policy.gated {
		binding["humanApproval"] = object{}
	}
	if policy.pin != "" {
		binding["pinnedParameters"] = []api.PinnedParameter{{Name: kind.argument, Value: policy.pin}}
	}
	tools := []object{binding}
	script := []object{{"toolCalls": []object{{"name": kind.key(), "arguments": arguments}}}, {"text": "Done."}}
	if pauses {
		tools = append(tools, object{"toolKey": api.ToolKey{IntegrationID: "shop", ID: "pause"}, "humanApproval": object{}})
		script = slices.Insert(script, 0, object{"toolCalls": []object{{"name": pauseKey}}})
	}
	definition := object{"provider": object{"providerId": "scripted", "script": script}, "tools": tools}
	maps.Copy(definition, kind.definition)
	file := object{"id": agentID(policy, pauses), "definition": definition}
	if policy.secret != "" {
		file["parametersMetadata"] = []object{{"name": "pin", "type": policy.secret, "secret": true}}
	}
	return file
}

const pauseKey, consultGate = "shop__pause", "consult"

// cell is one kind of tool under one policy in one world.
type cell struct {
	*bench
	kind   toolKind
	policy toolPolicy
	world  toolWorld

	before int      // The count of effects before the run.
	gates  []string // Those that the run met: the function of an approval, or consultGate.
}

func (c *cell) test() {
	c.before = c.effects()
	record := c.world.run(c)
	call := c.capture(record, c.policy.name+"-in-"+c.world.name)
	c.want("the gates", strings.Join(c.gates, " "), strings.Join(c.wantedGates(), " "))
	c.want("the call", call.Name, c.kind.key())
	c.want("the argument", jsontext.Text(decode[api.Values](c.bench, string(call.Arguments))[c.kind.argument]), c.policy.shown)
	answer := strings.ReplaceAll(c.kind.answer, "VALUE", c.policy.shown)
	if c.policy.stubbed {
		answer = stubResult
	}
	if told := string(jsontext.Of([]any{call.Result, call.Error, call.Gate})); !strings.Contains(told, answer) {
		c.t.Errorf("the model was told %s, want %q", told, answer)
	}
	effects := 1
	if c.kind.effects == nil || c.policy.stubbed || c.world.replayed || c.world.sandboxed && c.kind.contained {
		effects = 0
	}
	c.want("the count of effects", c.effects()-c.before, effects)
	if c.policy.secret != "" {
		c.fruxon("agents", "executions", "trace", c.agent, record)
	}
	if c.policy.secret != "" && c.world.replayed {
		c.fruxon("agents", "approvals", "audit", c.agent) // It has the earlier worlds' requests too.
	}
	if c.kind.consults {
		c.shown = append(c.shown, posted("/ops")(c.bench)) // A question is announced to its advisor.
	}
	for _, text := range c.shown {
		if strings.Contains(text, secretValue) {
			c.t.Errorf("the secret shows in %s", text)
		}
	}
}

func (c *cell) want(what string, got, want any) {
	c.t.Helper()
	if got != want {
		c.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (c *cell) wantedGates() (gates []string) {
	if c.world.pauses {
		gates = append(gates, pauseKey)
	}
	if c.policy.gated {
		gates = append(gates, c.kind.key())
	}
	if c.kind.consults && !c.policy.stubbed {
		gates = append(gates, consultGate)
	}
	return gates
}

// effects counts the calls that have had an effect with the argument that the policy should give.
func (c *cell) effects() int {
	switch {
	case c.kind.effects == nil:
		return 0
	case c.kind.stored:
		return strings.Count(c.kind.effects(c.bench), c.policy.shown)
	}
	return strings.Count(c.kind.effects(c.bench), c.policy.sent)
}

func (c *cell) parameters() api.Values {
	switch c.policy.secret {
	case api.String:
		return api.Values{"pin": jsontext.Of(secretValue)}
	case api.Integer:
		return api.Values{"pin": json.RawMessage(secretValue)}
	}
	return api.Values{}
}

// live answers each gate in a process of its own.
func (c *cell) live() string {
	if c.policy.stubbed {
		return c.testScenario(c.writeScenario(), "--live")
	}
	type ending struct {
		Status string
		Record string `json:"record_id"`
	}
	type requests []struct{ ID, ToolKey string }
	frames := c.fruxon("agents", "draft", "run", c.agent, "--params", c.write("params.json", string(jsontext.Of(c.parameters()))))
	done := decode[ending](c.bench, lastLine(frames))
	for status := done.Status; status == "waiting_for_human"; {
		c.want("the count of effects while the run waits", c.effects(), c.before)
		var reply string
		if approvals := decode[requests](c.bench, c.fruxon("agents", "approvals", "list", c.agent)); len(approvals) > 0 {
			c.gates = append(c.gates, approvals[0].ToolKey)
			reply = c.fruxon("agents", "approvals", "respond", c.agent, approvals[0].ID, "--approve", "--yes")
		} else {
			c.gates = append(c.gates, consultGate)
			consults := decode[requests](c.bench, c.fruxon("agents", "consults", "list", c.agent))
			reply = c.fruxon("agents", "consults", "answer", c.agent, consults[0].ID, "--text", advice)
		}
		status = decode[struct{ Run ending }](c.bench, reply).Run.Status
	}
	return done.Record
}

func (c *cell) sandbox() string { return c.testScenario(c.writeScenario(), "--record") }

// replay runs a captured test, and for stubs also the scenario that has them.
func (c *cell) replay() string {
	record := c.testScenario(c.policy.name + "-in-live.test.yaml")
	if c.policy.stubbed {
		return c.testScenario(c.agent + ".test.yaml")
	}
	return record
}

func (c *cell) writeScenario() string {
	stubs := []api.Stub{}
	if c.policy.stubbed {
		stubs = append(stubs, api.Stub{Name: c.kind.function, Result: jsontext.Of(stubResult)})
	}
	return c.write(c.agent+".test.yaml", `{agent: `+c.agent+`, tools: `+string(jsontext.Of(stubs))+`,
  steps: [{run: {params: `+string(jsontext.Of(c.parameters()))+`}}],
  responders: [{on: approval}, {on: consult, answer: `+advice+`}], expect: [{reply_equals: Done.}]}`)
}

func (c *cell) testScenario(file string, options ...string) string {
	type verdict struct {
		Results []struct {
			ModelSource string `json:"model_source"`
			Transcript  []struct{ Type, ToolKey, ExecutionRecordID string }
		}
	}
	printed := c.fruxon(append([]string{"agents", "sandbox", "test", file, "--transcripts"}, options...)...)
	result := decode[verdict](c.bench, printed).Results[0]
	c.want("whether it was replayed", result.ModelSource == api.ReplayedModel, c.world.replayed)
	c.gates = nil
	var record string
	for _, frame := range result.Transcript {
		switch frame.Type {
		case "pending_approval":
			c.gates = append(c.gates, frame.ToolKey)
		case "pending_consult":
			c.gates = append(c.gates, consultGate)
		case "turn_complete":
			record = frame.ExecutionRecordID
		}
	}
	return record
}
