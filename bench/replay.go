package main

import (
	"errors"
	"fmt"
)

const (
	suiteRounds     = 3
	replayScenarios = 1000
	replayTarget    = 4
	replayLimitMB   = 150

	replayAgent = `id: desk
definition:
  mcpServers: [everything]
  provider:
    providerId: scripted
    script: [{toolCalls: [{name: everything__echo, arguments: {message: A-1001}}]}, {text: It has shipped.}]
`
	replayScenario = `agent: desk
steps: [{turn: {text: Where is order A-1001}}]
expect: [{tool_called: echo}, {reply_contains: shipped}]
`
)

// replay records a suite against a real tool, and times its replay, one scenario at a time.
func replay(w *workspace, name string, rounds int) error {
	w.setUp("init")
	w.once(w.fruxon("tools", "add", "everything", "--from", pinnedPackage).withUserSettings())
	w.write("desk.agent.yaml", replayAgent)
	w.setUp("apply", "desk.agent.yaml")
	w.write("tests/0.test.yaml", replayScenario)
	w.setUp("agents", "sandbox", "test", "tests", "--record")
	// Recording each would start the tool a thousand times.
	recording := w.read("tests/0.recording.yaml")
	for i := 1; i < replayScenarios; i++ {
		w.write(fmt.Sprintf("tests/%d.test.yaml", i), replayScenario)
		w.write(fmt.Sprintf("tests/%d.recording.yaml", i), recording)
	}
	w.once(w.fruxon("agents", "sandbox", "test", "tests/1.test.yaml").printing(`"model_source":"replay"`))
	if w.err != nil {
		return w.err
	}
	suite := w.fruxon("agents", "sandbox", "test", "tests").printing(allPassed(replayScenarios))
	// The empty program runs many times after each suite, as a single run of it is mostly noise.
	var suites, empties []cost
	for range min(rounds, suiteRounds) {
		took, err := suite.run()
		if err != nil {
			return err
		}
		empty, err := medians([2]invocation{w.empty(), w.empty()}, warmUps, rounds)
		if err != nil {
			return err
		}
		suites, empties = append(suites, took), append(empties, empty[:]...)
	}
	took := typical(suites)
	err := row(name, milliseconds(took.time)/replayScenarios, milliseconds(typical(empties).time), replayTarget)
	return errors.Join(err, limitRow(name+" MB", took.peakMB, replayLimitMB))
}

func allPassed(scenarios int) string { return fmt.Sprintf(`"passed_count":%d,`, scenarios) }
