package engine

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"testing"
)

// gated is a turn of a read, two writes that need approval, and one that does not.
type gated struct {
	*rig
	mu  sync.Mutex
	ran []string
}

func newGated(journal []Entry) *gated {
	g := &gated{}
	var tools []Tool
	for _, name := range []string{"look", "pay", "ship", "mail"} {
		next := tool(name, name != "look", func() { g.mu.Lock(); g.ran = append(g.ran, name); g.mu.Unlock() })
		if name == "pay" || name == "ship" {
			next.Approval = "It costs money."
		}
		tools = append(tools, next)
	}
	g.rig = newRig(script(calling("look", "pay", "ship", "mail"), done), tools...)
	g.entries = slices.Clone(journal)
	return g
}

// finish approves pay and rejects ship, and returns what it was asked about.
func (g *gated) finish(t *testing.T) (asked []string) {
	t.Helper()
	for range 3 {
		gate := g.goOn(t).Gate
		if gate == nil {
			return asked
		}
		if asked = append(asked, gate.Function.Name); len(g.ran) > 0 {
			t.Fatalf("%v ran while %s awaited approval", g.ran, gate.Function.Name)
		}
		g.entries = append(g.entries, Entry{Gate: gate}, Entry{Decision: &Decision{CallID: gate.CallID, Proceed: gate.Function.Name == "pay", Text: "Not today."}})
	}
	t.Fatalf("it keeps asking: %v", asked)
	return nil
}

func (r *rig) goOn(t *testing.T) Reply {
	t.Helper()
	reply, err := r.Run(t.Context(), slices.Clone(r.entries))
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func TestNoCallRunsBeforeEveryApprovalOfItsTurn(t *testing.T) {
	g := newGated(nil)
	asked := g.finish(t)
	if slices.Sort(g.ran); !slices.Equal(asked, []string{"pay", "ship"}) || !slices.Equal(g.ran, []string{"look", "mail", "pay"}) {
		t.Errorf("asked about %v, and ran %v", asked, g.ran)
	}
	if told := g.told().Results[2]; !told.IsError || told.Text != "Not today." {
		t.Errorf("of the rejected call, the model was told %+v", told)
	}
}

func TestADecisionHoldsFromEveryPrefix(t *testing.T) {
	whole := newGated(nil)
	whole.finish(t)
	for kept := range len(whole.entries) + 1 {
		undecided, pays := []string{"pay", "ship"}, true
		for _, entry := range whole.entries[:kept] {
			if entry.Decision != nil {
				undecided = undecided[1:]
			}
			pays = pays && (entry.Intent == nil || entry.Intent.Function.Name != "pay")
		}
		g := newGated(whole.entries[:kept])
		if asked := g.finish(t); !slices.Equal(asked, undecided) {
			t.Errorf("from %d entries, asked about %v, want %v", kept, asked, undecided)
		}
		if slices.Contains(g.ran, "ship") || slices.Contains(g.ran, "pay") != pays {
			t.Errorf("from %d entries, %v ran", kept, g.ran)
		}
	}
}

func TestAnApprovedCallIsSentOnceAsShown(t *testing.T) {
	var sent []string
	completed := `{"amount":5}`
	// Its server calls it harmless, but the approval was for one call.
	r := newRig(script(calling("pay"), done), Tool{
		Function: Function{Tool: "shop", Name: "pay"}, Approval: "It costs money.",
		Prepare: func(json.RawMessage) (json.RawMessage, error) { return json.RawMessage(completed), nil },
		Call: func(_ context.Context, arguments json.RawMessage) Output {
			sent = append(sent, string(arguments))
			return Output{}
		},
	})
	gate := r.goOn(t).Gate
	r.entries, completed = append(r.entries, Entry{Gate: gate}, Entry{Decision: &Decision{CallID: gate.CallID, Proceed: true}}), `{"amount":500}`
	r.goOn(t)
	r.entries = r.entries[:slices.IndexFunc(r.entries, func(entry Entry) bool { return entry.Result != nil })]
	if r.goOn(t); !slices.Equal(sent, []string{`{"amount":5}`}) {
		t.Errorf("%s was shown, and %v sent", gate.Arguments, sent)
	}
}

func TestAToolThatWaitsIsTakenUpWithItsDecision(t *testing.T) {
	mailed := 0
	ask := Tool{Function: Function{Tool: "people", Name: "ask"}, Await: func(_ context.Context, call Awaited) (Output, json.RawMessage, error) {
		if call.Decision == nil {
			return Output{}, json.RawMessage(`"ann"`), nil
		}
		return Output{Text: call.Decision.Text}, nil, nil
	}}
	r := newRig(script(calling("ask", "mail", "ask"), done), ask, tool("mail", true, func() { mailed++ }))
	for _, answer := range []string{"first", "second"} {
		gate := r.goOn(t).Gate
		if again := r.goOn(t).Gate; gate == nil || again == nil || again.CallID != gate.CallID || string(gate.Wait) != `"ann"` {
			t.Fatalf("before the %s answer it waited on %+v, and then on %+v", answer, gate, again)
		}
		r.entries = append(r.entries, Entry{Gate: gate}, Entry{Decision: &Decision{CallID: gate.CallID, Text: answer}})
	}
	if reply := r.goOn(t); reply.Gate != nil || mailed != 1 {
		t.Fatalf("%+v, after %d mails", reply, mailed)
	}
	var told []string
	for _, result := range r.told().Results {
		told = append(told, result.Text)
	}
	intents := slices.DeleteFunc(r.entries, func(entry Entry) bool { return entry.Intent == nil })
	if strings.Join(told, " ") != "first mail second" || len(intents) != 3 {
		t.Errorf("the model was told %v, after %d intents", told, len(intents))
	}
}
