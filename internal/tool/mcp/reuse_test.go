package mcp

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"fruxon/internal/tool/catalog"
)

// reuseFixture has the reused tool t, which notes each start and each write in a file.
type reuseFixture struct {
	fixture
	holder    *Holder
	proposal  catalog.Proposal
	pids, log string
}

func newReuseFixture(t *testing.T) *reuseFixture {
	f := &reuseFixture{fixture: newFixture(t), holder: &Holder{Idle: time.Hour, MostIdle: 8}}
	f.pids, f.log = filepath.Join(t.TempDir(), "pids"), filepath.Join(t.TempDir(), "log")
	t.Setenv("T_KEY", "first-value")
	f.proposal = catalog.Proposal{Name: "t", Reuse: true, Env: []string{"T_KEY"}, Args: []string{"--pids", f.pids, "--log", f.log}}
	f.add(f.proposal)
	t.Cleanup(f.holder.Close)
	return f
}

func (f *reuseFixture) run(others ...string) *Set {
	set := f.holder.Share(f.Context(), "here", f.Catalog, append(others, "t"))
	f.Cleanup(set.Close)
	return set
}

func (f *reuseFixture) wantStarts(want int) {
	f.Helper()
	if got := len(strings.Fields(readFile(f.T, f.pids))); got != want {
		f.Fatalf("the server started %d times, not %d", got, want)
	}
}

func (f *reuseFixture) works(set *Set) bool { return !f.call(set, "echo", "{}").IsError }

func (f *reuseFixture) until(what string, done func() bool) {
	f.Helper()
	for deadline := time.Now().Add(20 * time.Second); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatal("still waiting until " + what)
		}
	}
}

func TestRunsOfOneScopeShareOneStart(t *testing.T) {
	f := newReuseFixture(t)
	var runs sync.WaitGroup
	for range 8 {
		runs.Go(func() {
			set := f.run()
			defer set.Close()
			if !f.works(set) {
				t.Error("a call failed")
			}
		})
	}
	runs.Wait()
	f.wantStarts(1)
	f.holder.Share(t.Context(), "elsewhere", f.Catalog, []string{"t"}).Close()
	f.wantStarts(2)
	last := f.run()
	if f.holder.Close(); f.works(last) {
		t.Error("a server outlived the holder")
	}
}

func TestAChangeReplacesAReusedServerAfterItsRuns(t *testing.T) {
	changes := map[string]func(*reuseFixture){
		"variable":   func(f *reuseFixture) { f.Setenv("T_KEY", "second-value") },
		"secret":     func(f *reuseFixture) { f.store(f.add(f.proposal).Definition, "T_KEY", "stored-value") },
		"definition": func(f *reuseFixture) { f.proposal.ReadOnly = map[string]bool{"echo": false}; f.add(f.proposal) },
		"no reuse":   func(f *reuseFixture) { f.proposal.Reuse = false; f.add(f.proposal) },
	}
	for name, change := range changes {
		t.Run(name, func(t *testing.T) {
			f := newReuseFixture(t)
			before := f.run()
			change(f)
			after := f.run()
			f.wantStarts(2)
			if !f.works(before) {
				t.Error("a run under way lost its server")
			}
			if before.Close(); f.works(before) || !f.works(after) {
				t.Error("the old server, and only that, must stop with its last run")
			}
		})
	}
}

func TestADeadReusedServerIsReplaced(t *testing.T) {
	f := newReuseFixture(t)
	crashing, other := f.run(), f.run()
	if !f.call(crashing, "crash", "{}").Unknown {
		t.Error("the call that it died in has a known outcome")
	}
	if !f.works(other) || !f.works(f.run()) {
		t.Error("the server was not replaced")
	}
	f.wantStarts(2)
}

func TestAReusedServerThatTimedOutIsReplaced(t *testing.T) {
	f := newReuseFixture(t)
	stuck := f.run()
	stuck.server("t").limits.call = 10 * time.Millisecond
	wantParts(t, f.call(stuck, "sleep", `{"ms":60000}`).Text, "no answer within")
	f.run()
	f.wantStarts(2)
}

func TestAFailedStartIsNotKeptForLaterRuns(t *testing.T) {
	f := newReuseFixture(t)
	must(t, os.Rename(f.server, f.server+".away"))
	if len(f.run().Missing()) != 1 {
		t.Fatal("it started with no program")
	}
	must(t, os.Rename(f.server+".away", f.server))
	if !f.works(f.run()) {
		t.Error("it was not tried again")
	}
}

func TestACancelledRunLeavesAnothersCallAlone(t *testing.T) {
	f := newReuseFixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cancelled, other := f.holder.Share(ctx, "here", f.Catalog, []string{"t"}), f.run()
	var calls sync.WaitGroup
	calls.Go(func() {
		defer cancelled.Close()
		cancelled.Call(ctx, "t", "write", json.RawMessage(`{"text":"a","ms":60000}`))
	})
	var result Result
	calls.Go(func() { result = f.call(other, "write", `{"text":"b","ms":300}`) })
	f.until("both calls have arrived", func() bool {
		written, _ := os.ReadFile(f.log)
		return len(strings.Fields(string(written))) == 2
	})
	cancel()
	if calls.Wait(); result.IsError || !f.works(other) {
		t.Errorf("the other run got %+v", result)
	}
	f.wantStarts(1)
}

func TestEachRunMasksItsOwnSecretsInAReusedServer(t *testing.T) {
	f := newReuseFixture(t)
	t.Setenv("U_KEY", "Returns text")
	f.add(catalog.Proposal{Name: "u", Env: []string{"U_KEY"}})
	first, second := f.run(), f.run("u")
	f.wantStarts(1)
	const said = `{"text":"first-value Returns text"}`
	wantParts(t, f.call(first, "echo", said).Text, "[secret T_KEY] Returns text")
	wantParts(t, f.call(second, "echo", said).Text, "[secret T_KEY] [secret U_KEY]")
	for _, function := range second.Functions() {
		wantNone(t, function.Description, "Returns text")
	}
}

func TestAnIdleReusedServerIsStopped(t *testing.T) {
	f := newReuseFixture(t)
	f.holder.Idle = time.Millisecond
	set := f.run()
	set.Close()
	f.until("it has stopped", func() bool { return set.server("t").alive.Err() != nil })
}

func TestACancelledCallLeavesAReusedSessionOpen(t *testing.T) {
	f, r := newReuseFixture(t), newRemote(t)
	t.Cleanup(f.holder.Close) // Before the server, which waits for its sessions.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan struct{})
	defer close(ended)
	r.offer(&sdk.Tool{Name: "hang"}, func(context.Context, *sdk.CallToolRequest) error {
		cancel()
		<-ended
		return nil
	})
	tool := catalog.Definition{Name: "t", URL: r.url, Reuse: true, Env: []catalog.Variable{{Name: "AUTHORIZATION", Header: "Authorization"}}}
	_, err := f.Add(t.Context(), tool, true)
	must(t, err)
	f.store(tool, "AUTHORIZATION", "Bearer "+token)
	cancelled, other := f.run(), f.run()
	session := cancelled.server("t").link
	wantParts(t, cancelled.Call(ctx, "t", "hang", nil).Text, "cancelled")
	if cancelled.Close(); !f.works(other) || other.server("t").link != session {
		t.Error("the other run lost the session")
	}
	f.store(tool, "AUTHORIZATION", "Bearer another")
	if len(f.run().Missing()) != 1 {
		t.Error("a later run still used the old header")
	}
}
