package mcp

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/process"
)

func TestFunctionsAreListedWhole(t *testing.T) {
	for _, flags := range [][]string{nil, {"--page-size=3"}, {"--banner"}, {"--no-initialize", "--page-size=3"}} {
		t.Run(fmt.Sprint(flags), func(t *testing.T) {
			f := newFixture(t)
			set := f.serve(flags...)
			byName := map[string]Function{}
			for _, function := range set.Functions() {
				byName[function.Name] = function
			}
			if len(byName) != 10 || !byName["echo"].ReadOnly || byName["write"].ReadOnly || byName["write"].Tool != "t" {
				t.Fatalf("%+v", byName)
			}
			wantParts(t, string(byName["echo"].InputSchema), "18446744073709551615")
			const arguments = `{"number":9007199254740993,"tiny":0.10000000000000000001}`
			if result := f.call(set, "echo", arguments); result.Text != arguments || string(result.Structured) != arguments {
				t.Errorf("%s, %s", result.Text, result.Structured)
			}
		})
	}
}

func TestEachMissingToolHasItsCause(t *testing.T) {
	f := newFixture(t)
	t.Setenv("TOKEN", "")
	f.add(catalog.Proposal{Name: "t"})
	f.add(catalog.Proposal{Name: "locked", Env: []string{"TOKEN"}})
	f.add(catalog.Proposal{Name: "dying", Args: []string{"--die", "--banner", "--fork"}})
	f.add(catalog.Proposal{Name: "absent", Program: "no-such-program"})
	set := f.start("lockd", "locked", "t", "dying", "absent", "t", "$(x)")
	missing := set.Missing()
	if len(missing) != 5 || len(set.Functions()) != 10 {
		t.Fatalf("%d functions; missing %+v", len(set.Functions()), missing)
	}
	wantError(t, missing[0].Err, exitcode.NotFound, catalog.ReasonNoDefinition, "Did you mean locked?", "tools add lockd")
	wantError(t, missing[1].Err, exitcode.Auth, catalog.ReasonNeedsSecret, "Export TOKEN", "tools secret set locked TOKEN --stdin")
	wantError(t, missing[2].Err, exitcode.Server, ReasonStartFailed, "exit status 3", "dying at start", "testserver is ready")
	wantError(t, missing[3].Err, exitcode.Server, ReasonStartFailed, "no-such-program")
	wantNone(t, missing[4].Err.Hint, "$(x)")
}

func TestServersStartInParallelUnderADeadline(t *testing.T) {
	f := newFixture(t)
	t.Setenv(startTimeoutVariable, "1s")
	names := []string{"a", "b", "c", "d", "e"}
	for _, name := range names {
		f.add(catalog.Proposal{Name: name, Args: []string{"--silent"}})
	}
	began := time.Now()
	missing := f.start(names...).Missing()
	if took := time.Since(began); took >= 5*time.Second || len(missing) != len(names) {
		t.Fatalf("%d missing after %s", len(missing), took)
	}
	wantError(t, missing[0].Err, exitcode.Server, ReasonStartFailed, "no answer within 1s", startTimeoutVariable)
	t.Setenv(startTimeoutVariable, "soon")
	wantError(t, f.failure("a"), exitcode.Validation, "invalid_environment")
}

func TestStartsContextBoundsOnlyTheStart(t *testing.T) {
	f := newFixture(t)
	f.add(catalog.Proposal{Name: "t"})
	ctx, cancel := context.WithCancel(t.Context())
	set := Start(ctx, f.Catalog, []string{"t"})
	defer set.Close()
	cancel()
	if result := f.call(set, "echo", `{"text":"alive"}`); result.Text != "alive" {
		t.Error(result.Text)
	}

	f.add(catalog.Proposal{Name: "t", Args: []string{"--silent"}})
	ctx, cancel = context.WithCancel(t.Context())
	time.AfterFunc(100*time.Millisecond, cancel)
	if missing := Start(ctx, f.Catalog, []string{"t"}).Missing(); len(missing) != 1 || missing[0].Err.Reason != "cancelled" {
		t.Errorf("%+v", missing)
	}
}

func TestParallelCallsGetTheirOwnAnswers(t *testing.T) {
	f := newFixture(t)
	set := f.serve()
	var calling sync.WaitGroup
	for i := range 40 {
		calling.Go(func() {
			text := strings.Repeat(fmt.Sprint(i, " "), 5000)
			if result := f.call(set, "echo", `{"text":"`+text+`"}`); result.Text != text {
				t.Errorf("call %d got %.80q", i, result.Text)
			}
		})
	}
	calling.Wait()
}

func TestAnAnsweredOrUnsentFailureIsKnown(t *testing.T) {
	f := newFixture(t)
	set := f.serve()
	for _, c := range []struct{ function, arguments, want string }{
		{"fail", `{}`, "failed on purpose"},
		{"refuse", `null`, "error -32602: refused on purpose"},
		{"nothing", `{}`, "not sent"},
		{"echo", `[1]`, "not sent"},
		{"echo", `{"a":`, "not sent"},
	} {
		if result := f.call(set, c.function, c.arguments); !result.IsError || result.Unknown || !strings.Contains(result.Text, c.want) {
			t.Errorf("%s %s: %+v", c.function, c.arguments, result)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if result := set.Call(cancelled, "t", "write", nil); !result.IsError || result.Unknown {
		t.Errorf("after cancelling: %+v", result)
	}
	set.Close()
	if result := f.call(set, "write", ""); !result.IsError || result.Unknown {
		t.Errorf("after Close: %+v", result)
	}
}

func TestALateCallIsUnknownAndNotResent(t *testing.T) {
	f := newFixture(t)
	t.Setenv(callTimeoutVariable, "1s")
	log := filepath.Join(t.TempDir(), "log")
	set := f.serve("--log", log)
	result := f.call(set, "write", `{"text":"once","ms":60000}`)
	if !result.IsError || !result.Unknown {
		t.Errorf("%+v", result)
	}
	wantParts(t, result.Text, "no answer within 1s", "may have taken effect")
	wantParts(t, f.call(set, "write", `{"text":"next"}`).Text, "written")
	if got := readFile(t, log); got != "once\nnext\n" {
		t.Errorf("log = %q", got)
	}
}

func TestDeathMidCallFailsAtOnce(t *testing.T) {
	for _, flags := range [][]string{nil, {"--fork"}} {
		f := newFixture(t)
		set := f.serve(flags...)
		result := f.call(set, "crash", `{"text":"`+strings.Repeat("noise ", 50000)+`out of memory"}`)
		if !result.IsError || !result.Unknown || len(result.Text) > 2*process.ShownOutput {
			t.Errorf("%v: %.300v", flags, result)
		}
		wantParts(t, result.Text, "exit status 7", "out of memory")
		if next := f.call(set, "echo", ""); !next.IsError || next.Unknown {
			t.Errorf("%v: the next call: %.300v", flags, next)
		}
	}
}

func TestLongResults(t *testing.T) {
	f := newFixture(t)
	set := f.serve()
	result := f.call(set, "big", `{"bytes":1000000}`)
	if result.IsError || len(result.Text) != 1000000 {
		t.Errorf("error %v, %d bytes", result.IsError, len(result.Text))
	}
	wantParts(t, f.call(set, "big", fmt.Sprintf(`{"bytes":%d}`, longestMessage+1<<20)).Text, "over the limit of 16 MiB")
	wantParts(t, f.call(set, "echo", `{"text":"still there"}`).Text, "still there")
}

func TestEveryKindOfContent(t *testing.T) {
	f := newFixture(t)
	result := f.call(f.serve(), "content", "")
	wantParts(t, result.Text, "plain text", "[image: image/png", "[audio left out: audio/wav, 3 bytes]",
		"[link to report: test://report]", "embedded text", "[resource test://archive left out: application/zip")
	if len(result.Images) != 1 || !slices.Equal(result.Images[0].Data[1:4], []byte("PNG")) {
		t.Errorf("images: %+v", result.Images)
	}
}
