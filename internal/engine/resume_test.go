package engine

import (
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestResumingFromAnyPrefixRepeatsNoWrite(t *testing.T) {
	run := func(journal []Entry) (*rig, map[string]int) {
		var mu sync.Mutex
		ran := map[string]int{}
		var tools []Tool
		for _, name := range []string{"look", "pay", "ship", "mail"} {
			tools = append(tools, tool(name, name != "look", func() { mu.Lock(); ran[name]++; mu.Unlock() }))
		}
		r := newRig(script(calling("pay", "look", "ship"), calling("mail"), done), tools...)
		r.entries = slices.Clone(journal)
		if reply, err := r.Run(t.Context(), journal); err != nil || reply.Text != done.Text {
			t.Fatalf("from %d entries: %+v, %v", len(journal), reply, err)
		}
		return r, ran
	}
	whole, _ := run(nil)
	for kept := range len(whole.entries) + 1 {
		prefix := whole.entries[:kept]
		want, names := map[string]int{"look": 1, "pay": 1, "ship": 1, "mail": 1}, map[string]string{}
		for _, entry := range prefix {
			if intent := entry.Intent; intent != nil {
				if names[intent.CallID] = intent.Function.Name; intent.MayWrite {
					want[intent.Function.Name] = 0
				}
			} else if entry.Result != nil {
				want[names[entry.Result.CallID]] = 0
			}
		}
		resumed, ran := run(prefix)
		for name, times := range want {
			if ran[name] != times {
				t.Errorf("from %d entries, %s ran %d times, want %d", kept, name, ran[name], times)
			}
		}
		if calls := checkAnswered(t, Conversation([]Earlier{{Entries: resumed.entries}})); calls != 4 {
			t.Errorf("from %d entries, the run made %d calls", kept, calls)
		}
		// A later run of the session may see the prefix as it is.
		checkAnswered(t, Conversation([]Earlier{{Entries: prefix}}))
	}
}

func TestAWriteOfUnknownOutcomeIsNotMadeAgain(t *testing.T) {
	insistent := script(calling("pay"), calling("pay"), done)
	first := newRig(insistent, tool("pay", true, func() {}))
	if _, err := first.Run(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	sent := slices.IndexFunc(first.entries, func(entry Entry) bool { return entry.Intent != nil })
	for _, title := range []string{"", "Retitled by an upgrade"} {
		pay := tool("pay", true, func() { t.Errorf("the write ran again under the title %q", title) })
		pay.DisplayName = title
		r := newRig(insistent, pay)
		if _, err := r.Run(t.Context(), first.entries[:sent+1]); err != nil {
			t.Fatal(err)
		}
		if told := r.requests[0].Messages[2].Results[0]; !told.IsError || !strings.Contains(told.Text, outcomeUnknown) {
			t.Errorf("the model was told %+v", told)
		}
	}
}
