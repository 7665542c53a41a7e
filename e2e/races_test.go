//go:build unix

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"fruxon/internal/model"
	"fruxon/internal/model/provider/providertest"
)

// background returns a fruxon that has yet to start, and is killed when the test ends.
func (d desk) background(more []string, args ...string) *exec.Cmd {
	process := exec.CommandContext(d.Context(), filepath.Join(programs, "fruxon"), args...)
	process.Dir, process.Env = d.work, append(environment(d.work), more...)
	return process
}

// budgetedDesk has an agent with a TEST budget of $3, whose calls cost $1 for each 1,000 tokens of input.
func budgetedDesk(t *testing.T, replies ...providertest.Reply) (desk, *providertest.Server, []string) {
	d, fake := desk{t, t.TempDir()}, providertest.Start(t, replies...)
	d.write("bot.agent.yaml", "{id: bot, definition: {provider: {providerId: openai, model: fake-model, tenantConfigId: priced}}}")
	d.fruxon(nil, "init")
	d.fruxon(nil, "llm-providers", "configs", "create", "openai", "--name", "priced", "--address", fake.URL, "--price", "input=1000,output=0")
	d.fruxon(nil, "apply", "bot.agent.yaml")
	d.fruxon(nil, "agents", "budget", "set", "bot", "--origin", "TEST", "--amount", "3")
	return d, fake, []string{"agents", "draft", "run", "bot"}
}

func TestParallelRunsCrossABudgetByOneCall(t *testing.T) {
	t.Parallel()
	d, fake, runBot := budgetedDesk(t, providertest.Reply{Text: "Hi.", DelayMs: 1000, Usage: model.Usage{InputTokens: 2000, OutputTokens: 1}})
	var runs sync.WaitGroup
	var completed atomic.Int32
	for range 12 {
		runs.Go(func() {
			if got := run(t, d.work, nil, runBot...); got.exit == 0 {
				completed.Add(1)
			} else if !strings.Contains(got.stderr, "budget_exceeded") {
				t.Errorf("exit %d: %s", got.exit, got.stderr)
			}
		})
	}
	runs.Wait()
	if calls := len(fake.Requests()); calls != 2 || completed.Load() != 2 {
		t.Errorf("%d calls of $2 under a budget of $3, and %d runs completed", calls, completed.Load())
	}
	d.wantCount(0, "reservations")
}

func TestAKilledRunsReservationLapses(t *testing.T) {
	t.Parallel()
	d, fake, runBot := budgetedDesk(t, providertest.Reply{Hang: true}, providertest.Reply{Text: "Hi."})
	victim := d.background(nil, runBot...)
	d.check(victim.Start())
	d.until("the model is asked", func() bool { return len(fake.Requests()) == 1 })
	d.check(victim.Process.Kill())
	_ = victim.Wait() // It was killed.
	if got := run(t, d.work, nil, runBot...); got.exit != 0 || !strings.Contains(got.stdout, "budget_reserved") {
		t.Errorf("exit %d: %s%s", got.exit, got.stdout, got.stderr)
	}
	d.wantCount(0, "reservations")
}

// applyDesk has two commits of the agents a and b, in the folders round1 and round2. It returns the variables that
// reach its server through a proxy, which shows each request to intercept, and passes on those that it does not answer.
func applyDesk(t *testing.T, intercept func(http.ResponseWriter, *http.Request) (answered bool)) (desk, []string) {
	d := desk{t, t.TempDir()}
	for round := 1; round <= 2; round++ {
		for _, id := range []string{"a", "b"} {
			d.write(fmt.Sprintf("round%d/%s.agent.json", round, id), `{"id": "%s", `+roundBody[1:], id, round)
		}
	}
	var said struct{ Token, URL string }
	d.fruxon(&said, "serve", "bootstrap")
	server := d.background(nil, "serve", "--listen", "127.0.0.1:0")
	frames, err := server.StdoutPipe()
	d.check(err)
	d.check(server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // It was killed.
	first, err := bufio.NewReader(frames).ReadBytes('\n')
	d.check(err)
	d.check(json.Unmarshal(first, &said))
	address, err := url.Parse(said.URL)
	d.check(err)
	forward := httputil.NewSingleHostReverseProxy(address)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if !intercept(w, request) {
			forward.ServeHTTP(w, request)
		}
	}))
	t.Cleanup(proxy.Close)
	return d, []string{"FRUXON_WORKSPACE=team", "FRUXON_BASE_URL=" + proxy.URL, "FRUXON_TOKEN=" + said.Token}
}

func (d desk) wantDeployed(agents, round int) {
	d.Helper()
	d.wantCount(agents, fmt.Sprintf(`revisions JOIN agents ON id = agent AND number = current_revision WHERE body LIKE '%%round-%d"%%'`, round))
}

func storesB(request *http.Request) bool {
	return request.Method == http.MethodPost && strings.HasSuffix(request.URL.Path, "/agents/b/revisions")
}

func TestAppliesOnAServerTakeTurns(t *testing.T) {
	t.Parallel()
	var stalled atomic.Bool
	var asks atomic.Int32
	goOn := make(chan struct{})
	release := sync.OnceFunc(func() { close(goOn) })
	defer release()
	d, team := applyDesk(t, func(_ http.ResponseWriter, request *http.Request) bool {
		if storesB(request) && stalled.CompareAndSwap(false, true) {
			<-goOn
		} else if request.Method == http.MethodPut && strings.Contains(request.URL.Path, "applyTurns") && asks.Add(1) == 4 {
			release() // The second has been turned away twice.
		}
		return false
	})
	first := d.background(team, "apply", "round1")
	d.check(first.Start())
	d.until("the first is halfway", stalled.Load)
	second := run(t, d.work, team, "apply", "round2")
	release()
	if err := first.Wait(); err != nil || second.exit != 0 {
		t.Errorf("the first: %v; the second: exit %d: %s", err, second.exit, second.stderr)
	}
	d.wantDeployed(2, 2)
}

// To the server, a stopped apply is as a killed one.
func TestAnApplyThatGoesSilentLosesItsTurnAndSaysSo(t *testing.T) {
	t.Parallel()
	var stopped atomic.Bool
	firstPID := make(chan int, 1)
	d, team := applyDesk(t, func(_ http.ResponseWriter, request *http.Request) bool {
		if storesB(request) && stopped.CompareAndSwap(false, true) {
			_ = syscall.Kill(<-firstPID, syscall.SIGSTOP) // Should this fail, so will the test.
		}
		return false
	})
	var complaint strings.Builder
	first := d.background(team, "apply", "round1")
	first.Stderr = &complaint
	d.check(first.Start())
	firstPID <- first.Process.Pid
	d.until("the first is halfway", stopped.Load)
	if second := run(t, d.work, team, "apply", "round2"); second.exit != 0 {
		t.Errorf("the second: exit %d: %s", second.exit, second.stderr)
	}
	d.wantDeployed(2, 2)
	d.check(first.Process.Signal(syscall.SIGCONT))
	if err := first.Wait(); first.ProcessState.ExitCode() != 13 || !strings.Contains(complaint.String(), "apply_overtaken") {
		t.Errorf("the first: %v: %s", err, complaint.String())
	}
}

func TestApplyWorksOnAServerWithNoTurns(t *testing.T) {
	t.Parallel()
	d, team := applyDesk(t, func(_ http.ResponseWriter, request *http.Request) bool {
		request.URL.Path, request.URL.RawPath = strings.Replace(request.URL.Path, "applyTurns", "unheardOf", 1), ""
		return false
	})
	if got := run(t, d.work, team, "apply", "round1"); got.exit != 0 || !strings.Contains(got.stderr, "no_apply_turns") {
		t.Errorf("exit %d: %s", got.exit, got.stderr)
	}
	d.wantDeployed(2, 1)
}
