package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"fruxon/internal/model"
)

func TestCallsRunTogetherAndAnswerInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var started atomic.Int32
		var tools []Tool
		var names []string
		gates := make([]chan struct{}, parallelCalls+4)
		for i := range gates {
			gates[i], names = make(chan struct{}), append(names, fmt.Sprint("f", i))
			tools = append(tools, tool(names[i], false, func() { started.Add(1); <-gates[i] }))
		}
		r := newRig(script(calling(names...), done), tools...)
		go func() {
			if synctest.Wait(); started.Load() != parallelCalls {
				t.Errorf("%d calls run at once", started.Load())
			}
			for _, gate := range slices.Backward(gates) {
				synctest.Wait()
				close(gate)
			}
		}()
		_, err := r.Run(t.Context(), nil)
		if got := r.told().Results; err != nil || !slices.EqualFunc(got, names, func(result model.ToolResult, name string) bool { return result.Text == name }) {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

func TestToolNamesAreLegalUniqueAndStable(t *testing.T) {
	legal, long := regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]{0,63}$`), strings.Repeat("x", 70)
	var tools []Tool
	for _, pair := range [][2]string{
		{"shop", "get-order"}, {"shop", "a.b"}, {"shop", "a/b"}, {"shop", "a_b"}, {"shop", "注文"}, {"shop", "返金"},
		{"shop", long + "1"}, {"shop", long + "2"}, {"1up", "f"}, {"-", ""}, {"a__b", "c"}, {"a", "b__c"},
	} {
		tools = append(tools, Tool{Function: Function{Tool: pair[0], Name: pair[1]}})
	}
	offered, byName := nameTools(append(tools, tools[0], tools[1]))
	if len(offered) != len(tools) || len(byName) != len(tools) || offered[0].Name != "shop__get-order" {
		t.Errorf("offered %+v", offered)
	}
	// A server may list its functions in another order when a run resumes.
	slices.Reverse(tools)
	_, reordered := nameTools(tools)
	for name, tool := range byName {
		if !legal.MatchString(name) || reordered[name].Function != tool.Function {
			t.Errorf("%q is %v, and after reordering %v", name, tool.Function, reordered[name].Function)
		}
	}
}

func TestCallIDsAreMadeUnique(t *testing.T) {
	turn := calling("look", "look", "look", "look")
	for i, id := range []string{"x", "x", "", "call00004"} {
		turn.ToolCalls[i].ID = id
	}
	var runs []Earlier
	for range 2 {
		r := newRig(script(turn, turn, done, turn, done), tool("look", false, func() {}))
		r.History = runs
		if _, err := r.Run(t.Context(), nil); err != nil {
			t.Fatal(err)
		}
		runs = append(runs, Earlier{ID: fmt.Sprint("run", len(runs)), Entries: r.entries})
	}
	history := Conversation(runs)
	if calls := checkAnswered(t, history); calls != 12 || history[1].Turn.ToolCalls[0].ID != "x" {
		t.Errorf("%d calls, the first named %q", calls, history[1].Turn.ToolCalls[0].ID)
	}
}

// checkAnswered holds messages to what providers demand, and counts the calls.
func checkAnswered(t *testing.T, messages []model.Message) int {
	t.Helper()
	seen := map[string]bool{}
	for i, message := range messages {
		if message.Turn == nil {
			continue
		}
		for j, call := range message.Turn.ToolCalls {
			if call.ID == "" || seen[call.ID] || i+1 == len(messages) || j >= len(messages[i+1].Results) || messages[i+1].Results[j].CallID != call.ID {
				t.Fatalf("the call %q of message %d is repeated or unanswered", call.ID, i)
			}
			seen[call.ID] = true
		}
	}
	return len(seen)
}

func TestABadCallIsNewsForTheModel(t *testing.T) {
	turn := calling("shop__pya", "pay", "shop__pay")
	turn.ToolCalls[2].Malformed = "{oops"
	pay := tool("pay", true, func() { t.Error("the tool ran") })
	namesake := pay
	namesake.Tool = "bank"
	r := newRig(script(turn, done), pay, namesake)
	if _, err := r.Run(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"Did you mean shop__pay?", "There is no tool pay.", "{oops"} {
		if got := r.told().Results[i]; !got.IsError || !strings.Contains(got.Text, want) {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

func TestAPanickingToolFailsTheRun(t *testing.T) {
	r := newRig(script(calling("pay"), done), tool("pay", true, func() { panic("bug") }))
	if _, err := r.Run(t.Context(), nil); reason(err) != "panic" {
		t.Errorf("got %v", err)
	}
}

func TestACancelledCallIsStillJournalled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r := newRig(script(calling("pay"), done), Tool{Function: Function{Name: "pay"}, Call: func(context.Context, json.RawMessage) Output {
		cancel()
		return Output{IsError: true}
	}})
	_, err := r.Run(ctx, nil)
	if last := r.entries[len(r.entries)-1].Result; reason(err) != "cancelled" || last == nil || !last.Cancelled {
		t.Errorf("%v, after %+v", err, last)
	}
}
