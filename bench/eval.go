package main

import (
	"fmt"
	"strings"
)

const (
	evalCases   = 1000
	evalLimitMB = 200

	evalAgent    = "id: desk\ndefinition: {provider: {providerId: scripted, script: [{text: %s}]}}\n"
	evalScenario = `agent: desk
cases: orders.csv
steps: [{turn: {text: "Where is order {{case.id}}"}}]
expect: [{reply_contains: shipped}]
`
)

// manyTrials measures the peak memory of 10,000 trials: 5 of each case, under a variant that fails and one that passes.
func manyTrials(w *workspace, name string, _ int) error {
	w.setUp("init")
	w.write("desk.agent.yaml", fmt.Sprintf(evalAgent, "Who knows."))
	w.write("better.yaml", fmt.Sprintf(evalAgent, "It has shipped."))
	w.setUp("apply", "desk.agent.yaml")
	var rows strings.Builder
	for i := range evalCases {
		fmt.Fprintf(&rows, "A-%d\n", i)
	}
	w.write("tests/orders.csv", "id\n"+rows.String())
	w.write("tests/orders.test.yaml", evalScenario)
	if w.err != nil {
		return w.err
	}
	eval := w.fruxon("eval", "tests", "--trials", "5", "--variant", "old=deployed", "--variant", "new=better.yaml", "--yes")
	took, err := eval.printing(`"passes":5000,`).run()
	if err != nil {
		return err
	}
	return limitRow(name+" MB", took.peakMB, evalLimitMB)
}
