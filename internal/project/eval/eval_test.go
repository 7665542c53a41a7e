package eval

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/project/scenario"
)

func TestAModelKeepsNothingOfAnotherProvider(t *testing.T) {
	const own = `{"definition": {"context": {"summaryModel": "small", "maxTokens": 9000}, "provider": {"providerId": "openai", "model": "a",
		"tenantConfigId": "work", "api": "chat", "maxTokens": 500, "reasoningEffort": "low",
		"fallbacks": [{"providerId": "openai", "model": "b"}]}}}`
	for id, want := range map[string]string{
		"anthropic": `{"context": {"maxTokens": 9000}, "provider": {"providerId": "anthropic", "model": "c", "maxTokens": 500}}`,
		"openai": `{"context": {"summaryModel": "small", "maxTokens": 9000},
			"provider": {"providerId": "openai", "model": "c", "tenantConfigId": "work", "api": "chat",
			"maxTokens": 500, "reasoningEffort": "low"}}`,
	} {
		got, err := withModel(json.RawMessage(own), api.Provider{ProviderID: id, Model: "c"})
		if err != nil || !jsontext.Equal(got, []byte(`{"definition": `+want+`}`)) {
			t.Errorf("%s: got %s, %v", id, got, err)
		}
	}
}

func TestAllowancesNeverExceedTheCap(t *testing.T) {
	const limit, parallel = 100, 8
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		b := budget{limit: limit, dearest: map[int]float64{}}
		var running []float64
		most := 0
		for b.spent < limit-1e-6 {
			for len(running) < parallel {
				allowance, now := b.allow(0, len(running), parallel-len(running), false)
				if !now {
					break
				}
				if running = append(running, allowance); allowance <= 0 || b.spent+b.promised > limit+1e-9 {
					t.Fatalf("allowed %g, with %g spent and %g promised", allowance, b.spent, b.promised)
				}
			}
			most = max(most, len(running))
			b.settle(0, running[0], min(running[0], 3*random.Float64()), true)
			running = running[1:]
		}
		if most != parallel {
			t.Fatalf("at most %d ran at once", most)
		}
	}
}

func TestAResultFitsADriversScreen(t *testing.T) {
	const cases, trials, screen = 1000, 5, 30_000
	random := rand.New(rand.NewPCG(3, 4))
	for _, variants := range []int{1, 2, 4, 10, maxVariants} {
		e := &Eval{Options: Options{Scenarios: make([]*scenario.Scenario, cases), Trials: trials}, reusedFrom: make([]string, variants)}
		e.report = Report{Result: Result{Trials: trials}, Cases: make([]Case, cases)}
		for variant := range variants {
			e.Variants = append(e.Variants, Choice{Name: fmt.Sprint("variant ", variant)})
			for range cases * trials {
				e.report.Trials = append(e.report.Trials, Trial{
					Case: strings.Repeat("c", 200), Status: []string{Passed, Failed}[random.IntN(2)], Agent: "desk",
					Failures: []string{strings.Repeat("f", failureLength)}, Records: []string{strings.Repeat("r", 36)},
				})
			}
		}
		e.summarize(0, nil)
		if size := len(jsontext.Of(e.report.Result)); size > screen {
			t.Errorf("with %d variants it has %d bytes", variants, size)
		}
	}
}
