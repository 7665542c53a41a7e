package engine

import (
	"errors"
	"slices"
	"testing"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

func TestARunStaysWithItsFallbackUntilThatFailsToo(t *testing.T) {
	var asked []string
	down := map[string]bool{"a": true}
	play := script(calling("write"), calling("write"), done)
	writes := 0
	r := newRig(nil, tool("write", true, func() {
		writes++
		down = map[string]bool{"a": writes == 1, "b": writes == 2, "c": true}
	}))
	r.Models = nil
	for rank, name := range []string{"a", "b", "c"} {
		r.Models = append(r.Models, r.model(Choice{Rank: rank, Provider: name}, func(request model.Request, onText func(string)) (model.Turn, error) {
			asked = append(asked, name)
			if down[name] {
				return model.Turn{}, exitcode.New(exitcode.Server, model.ReasonError, "Down.")
			}
			return play(request, onText)
		}))
	}
	if _, err := r.Run(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	if want := []string{"a", "b", "b", "b", "c", "a"}; !slices.Equal(asked, want) || writes != 2 {
		t.Errorf("asked %v with %d writes, want %v with 2", asked, writes, want)
	}
}

func TestOnlyAnOutageIsPassedOn(t *testing.T) {
	for failure, passed := range map[error]bool{
		exitcode.New(exitcode.Server, model.ReasonRateLimited, ""):                              true,
		exitcode.New(exitcode.Network, model.ReasonUnreachable, ""):                             true,
		exitcode.New(exitcode.Auth, model.ReasonAuth, ""):                                       false,
		exitcode.New(exitcode.Validation, model.ReasonRejected, ""):                             false,
		exitcode.New(exitcode.NotFound, "model_not_found", ""):                                  false,
		exitcode.New(exitcode.Server, model.ReasonError, "").WithCause(model.ErrRequestAtFault): false,
	} {
		r := newRig(func(model.Request, func(string)) (model.Turn, error) { return model.Turn{}, failure })
		r.Models = append(r.Models, r.model(Choice{Rank: 1, Provider: "spare"}, script(done)))
		if _, err := r.Run(t.Context(), nil); errors.Is(err, failure) == passed {
			t.Errorf("%s: the run ended with %v", reason(failure), err)
		}
	}
}

func TestACallWrittenAsTextIsAskedForAgainAndNeverMade(t *testing.T) {
	written := model.Turn{Flaw: model.CallAsText, WrittenCall: `<tool_call>{"name":"shop__write"}</tool_call>`}
	for want, turns := range map[string][]model.Turn{"": {written, written, calling("write"), written, done}, "call_as_text": {written}} {
		writes := 0
		r := newRig(script(turns...), tool("write", true, func() { writes++ }))
		reply, err := r.Run(t.Context(), nil)
		if reason(err) != want || (writes == 1) != (want == "") || len(r.requests) != max(len(turns), 3) {
			t.Errorf("%q, %v after %d requests and %d writes", reply.Text, err, len(r.requests), writes)
		}
	}
}
