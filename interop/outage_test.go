//go:build interop

package interop

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// shortLease is in seconds. An outage that outlasts it takes as long to test.
const shortLease = 4

func TestDatabaseOutages(t *testing.T) {
	server := newPostgres(t)
	t.Run("restart", func(t *testing.T) { restartUnderRuns(t, server) })
	// These mostly wait, so all run at once, whatever -parallel allows.
	var group sync.WaitGroup
	defer group.Wait()
	for name, test := range map[string]func(*testing.T, *postgres){
		"lost commits": lostCommits, "slow statement": slowStatement, "short silence": shortSilence, "long silence": longSilence,
		"claim in doubt":         inDoubt(commitTrap{after: receiptID("key-1"), arrives: true}, false),
		"start in doubt, landed": inDoubt(commitTrap{after: "INSERT INTO run_inputs", arrives: true}, true),
		"start in doubt, lost":   inDoubt(commitTrap{after: "INSERT INTO run_inputs"}, true),
	} {
		group.Go(func() { t.Run(name, func(t *testing.T) { test(t, server) }) })
	}
}

func restartUnderRuns(t *testing.T, server *postgres) {
	s := newShop(t, server, 120)
	// A fast shutdown, and then a crash.
	for round, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGQUIT} {
		var callers sync.WaitGroup
		for i := range 5 {
			callers.Go(func() { s.wantDone(s.execute(round*10 + i)) })
		}
		s.awaitWrites(round*6 + 5)
		server.stop(signal)
		callers.Go(func() { s.wantDone(s.execute(round*10 + 5)) })
		s.wantReady(false)
		server.start()
		callers.Wait()
	}
	s.wantWhole(12)
}

func shortSilence(t *testing.T, server *postgres) {
	s := newShop(t, server, 20)
	var callers sync.WaitGroup
	callers.Go(func() { s.wantDone(s.execute(1)) })
	s.awaitWrites(1)
	s.proxy.silence()
	callers.Go(func() { s.wantDone(s.execute(2)) })
	s.wantReady(false)
	s.proxy.restore()
	callers.Wait()
	s.wantWhole(2)
}

func longSilence(t *testing.T, server *postgres) {
	s := newShop(t, server, shortLease)
	s.driver.fruxon(0, "apply", s.driver.write("daily.trigger.yaml", `{kind: SCHEDULE, displayName: daily, scheduleFrequency: INTERVAL,
  intervalValue: 1, intervalUnit: DAYS, bindings: [{agentId: clerk, parameterMappings: [{parameterName: q, kind: LITERAL, value: order-9}]}]}`))
	told := make(chan reply, 1)
	go func() { told <- s.execute(1) }()
	s.awaitWrites(1)
	s.proxy.silence()
	s.wantReady(false)
	record := s.wantOutage(<-told)
	if s.count("runs WHERE status = 'IN_PROGRESS' AND id = '"+record+"'") != 1 {
		t.Errorf("the caller was told of the run %q, which is not open", record)
	}
	if other := s.wantOutage(s.execute(2)); other != "" {
		t.Errorf("a request that started nothing named the run %s", other)
	}
	_, err := s.direct.ExecContext(t.Context(), "UPDATE triggers SET next_at = $1", db.Now())
	must(t, err)

	s.proxy.restore()
	s.wantReady(true)
	if again := s.wantDone(s.repeat(1)); again != record {
		t.Errorf("the repeat gave the run %s, not %s", again, record)
	}
	s.wantDone(s.repeat(2))
	s.wantWhole(3)
}

// inDoubt begins a long outage at one of a request's commits. Whatever became of that, a repeat leads to one run.
func inDoubt(trap commitTrap, namesRun bool) func(*testing.T, *postgres) {
	return func(t *testing.T, server *postgres) {
		s := newShop(t, server, shortLease)
		trap.outage = true
		s.proxy.set(trap)
		record := s.wantOutage(s.execute(1))
		s.proxy.restore()
		s.wantReady(true)
		again := s.wantDone(s.repeat(1))
		if (record != "") != namesRun || (again == record) != (namesRun && trap.arrives) {
			t.Errorf("the caller was told of the run %q, and the repeat gave %s", record, again)
		}
		s.wantWhole(1)
	}
}

// receiptID is what the database is sent in place of an idempotency key.
func receiptID(key string) string {
	return hex.EncodeToString(hmac.New(sha256.New, []byte(key)).Sum(nil))
}

func lostCommits(t *testing.T, server *postgres) {
	_, address, proxy := server.behindProxy(t)
	database, err := db.OpenPostgres(t.Context(), address)
	must(t, err)
	defer database.Close()
	database.WaitOut(12*time.Second, slog.New(slog.DiscardHandler))
	_, err = database.ExecContext(t.Context(), "CREATE TABLE refunds AS SELECT 0 AS paid")
	must(t, err)
	for i, arrives := range []bool{true, false} {
		proxy.set(commitTrap{after: "UPDATE refunds", arrives: arrives})
		paid, err := db.Single[int](database.QueryRowContext(t.Context(), "UPDATE refunds SET paid = paid + 1 RETURNING paid"))
		must(t, err)
		stored, err := db.Single[int](database.QueryRowContext(t.Context(), "SELECT paid FROM refunds"))
		must(t, err)
		if !proxy.sprung() || paid != i+1 || stored != i+1 {
			t.Errorf("write %d, whose commit arrives: %t, returned %d and stored %d; trap sprung: %t", i+1, arrives, paid, stored, proxy.sprung())
		}
	}
}

func slowStatement(t *testing.T, server *postgres) {
	address, _, _ := server.behindProxy(t)
	database, err := db.OpenPostgres(t.Context(), address)
	must(t, err)
	defer database.Close()
	_, err = database.ExecContext(t.Context(), "CREATE SEQUENCE tries")
	must(t, err)
	tries, err := db.Single[int](database.QueryRowContext(t.Context(), "SELECT nextval('tries') FROM pg_sleep(5)"))
	if err != nil || tries != 1 {
		t.Errorf("a slow statement was taken for silence: %d tries, %v", tries, err)
	}
}

// shop is a server behind a proxy, whose agent writes each order with a tool that takes a while to answer.
type shop struct {
	*replica
	driver *sandbox
	proxy  *databaseProxy
	direct *db.DB
	writes string
}

func newShop(t *testing.T, server *postgres, lease int) *shop {
	direct, address, proxy := server.behindProxy(t)
	s := &shop{replica: &replica{sandbox: newSandbox(t), lease: lease, writeMs: 1500}, driver: newSandbox(t), proxy: proxy}
	s.writes = filepath.Join(t.TempDir(), "writes")
	var key struct{ Token string }
	s.fruxon(0, "serve", "bootstrap", "--database", direct).decode(&key)
	s.fruxon(0, "tools", "add", "kit", "--command", build(t, "./interop/testdata/testserver"), "--arg=--log", "--arg", s.writes)
	answerAtOnce := make(chan struct{})
	close(answerAtOnce)
	s.start(address, key.Token, answerAtOnce)
	s.driver.env = append(s.driver.env, "FRUXON_BASE_URL="+s.url, "FRUXON_WORKSPACE=team", "FRUXON_TOKEN="+key.Token)
	s.driver.fruxon(0, "apply", s.driver.write("clerk.agent.yaml", clerk))
	var err error
	s.direct, err = db.OpenPostgres(t.Context(), direct)
	must(t, err)
	t.Cleanup(func() {
		s.direct.Close()
		if t.Failed() {
			t.Log(s.log())
		}
	})
	return s
}

type reply struct {
	status int
	body   string
}

func (s *shop) send(method, path, key, body string) reply {
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, s.url+path, strings.NewReader(body))
	if err != nil {
		return reply{body: err.Error()}
	}
	request.Header = http.Header{"Authorization": {"Bearer " + s.token}, "Content-Type": {"application/json"}, "Idempotency-Key": {key}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return reply{body: err.Error()}
	}
	defer response.Body.Close()
	said, _ := io.ReadAll(response.Body) // Half an answer fails the checks.
	return reply{response.StatusCode, string(said)}
}

func (s *shop) execute(order int) reply {
	return s.send("POST", api.TenantPrefix+"team/agents/clerk:execute", fmt.Sprint("key-", order), fmt.Sprintf(`{"parameters":{"q":"order-%d"}}`, order))
}

// repeat gives the server a moment to settle the key.
func (s *shop) repeat(order int) (got reply) {
	eventually(20*time.Second, func() bool {
		got = s.execute(order)
		return !strings.Contains(got.body, "request_in_progress")
	})
	return got
}

func (s *shop) wantDone(got reply) (record string) {
	s.t.Helper()
	var result api.RunResult
	if json.Unmarshal([]byte(got.body), &result) != nil || got.status != http.StatusOK || result.Response != "It is written." {
		s.t.Errorf("want a completed run, got %+v", got)
	}
	return result.ExecutionRecordID
}

// wantOutage returns the run that the failure names, if any.
func (s *shop) wantOutage(got reply) (record string) {
	s.t.Helper()
	var failure struct {
		exitcode.Error
		Details api.Unfinished `json:"details"`
	}
	err := json.Unmarshal([]byte(got.body), &failure)
	if err != nil || failure.Code != exitcode.Server || failure.Reason != db.ReasonUnavailable || !failure.Retryable {
		s.t.Errorf("want a retryable 14, got %+v", got)
	}
	for _, private := range []string{"127.0.0.1", "user=", "fruxon@", "SQLSTATE"} {
		if strings.Contains(got.body, private) {
			s.t.Errorf("the answer shows %q: %s", private, got.body)
		}
	}
	return failure.Details.ExecutionRecordID
}

func (s *shop) wantReady(ready bool) {
	s.t.Helper()
	want := map[bool]int{true: http.StatusOK, false: http.StatusServiceUnavailable}[ready]
	if !eventually(20*time.Second, func() bool { return s.send("GET", "/readyz", "", "").status == want }) {
		s.t.Errorf("/readyz never answered %d", want)
	}
}

func (s *shop) count(rows string) int {
	n, err := db.Single[int](s.direct.QueryRowContext(s.t.Context(), "SELECT COUNT(*) FROM "+rows))
	must(s.t, err)
	return n
}

func (s *shop) written() []string {
	content, _ := os.ReadFile(s.writes) // It may not be there yet.
	return strings.Fields(string(content))
}

func (s *shop) awaitWrites(count int) {
	s.t.Helper()
	if !eventually(time.Minute, func() bool { return len(s.written()) >= count }) {
		s.t.Errorf("want %d writes, got %v", count, s.written())
	}
}

// wantWhole requires that each order has one run, one write that was answered, and no trace of the outage.
func (s *shop) wantWhole(orders int) {
	s.t.Helper()
	eventually(time.Minute, func() bool { return s.count("runs WHERE status = 'COMPLETED'") >= orders })
	for rows, want := range map[string]int{
		"runs": orders, "runs WHERE status = 'COMPLETED'": orders, "frames WHERE name = 'tool_call'": orders, "frames WHERE name = 'done'": orders,
		"frames WHERE name = 'tool_result' AND data LIKE '%\"" + api.StepSucceeded + "\"%'": orders,
		"frames WHERE name = 'error' OR data LIKE '%\"resumed\"%'":                          0,
		"receipts WHERE answer IS NULL":                                                     0,
	} {
		if got := s.count(rows); got != want {
			s.t.Errorf("%d %s, want %d", got, rows, want)
		}
	}
	if written := s.written(); len(written) != orders || len(slices.Compact(slices.Sorted(slices.Values(written)))) != orders {
		s.t.Errorf("want %d orders written once each, got %v", orders, written)
	}
}
