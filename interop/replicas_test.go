//go:build interop

package interop

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tmaxmax/go-sse"

	"fruxon/internal/api"
	"fruxon/internal/model/provider/providertest"
	"fruxon/internal/server/store/db"
)

const replicaRuns = 40

const clerk = `{id: clerk, parametersMetadata: [{name: q, type: STRING, required: true}],
  definition: {userPrompt: {template: "{{param.q}}"}, mcpServers: [kit], provider: {providerId: openai, model: fake-model}}}`

// replica is one server, with a home and a view of the model of its own.
type replica struct {
	*sandbox
	cmd        *exec.Cmd
	url, token string
	log        func() string
	lease      int          // In seconds, if not 5.
	writeMs    int          // How long each write takes, if they are all alike.
	opened     atomic.Int64 // Streams that have had a frame.
	waiting    atomic.Int64 // Runs whose write is done, and whose last turn the model holds back.
}

func TestReplicasShareRuns(t *testing.T) {
	address, _ := startPostgres(t)
	admin, err := db.OpenPostgres(t.Context(), address)
	must(t, err)
	defer admin.Close()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			_, err := admin.DB.ExecContext(t.Context(), "CREATE DATABASE "+signal.String()) // Not in a transaction.
			must(t, err)
			loseOneReplica(t, strings.Replace(address, "/postgres?", "/"+signal.String()+"?", 1), signal)
		})
	}
}

func loseOneReplica(t *testing.T, address string, signal syscall.Signal) {
	writes, stopped := filepath.Join(t.TempDir(), "writes"), make(chan struct{})
	pair := []*replica{{sandbox: newSandbox(t)}, {sandbox: newSandbox(t)}}
	var key struct{ Token string }
	pair[0].fruxon(0, "serve", "bootstrap", "--database", address).decode(&key)
	for _, r := range pair {
		r.fruxon(0, "tools", "add", "kit", "--command", build(t, "./interop/testdata/testserver"), "--arg=--log", "--arg", writes)
		r.start(address, key.Token, stopped)
	}
	driver := newSandbox(t)
	driver.env = append(driver.env, "FRUXON_BASE_URL="+pair[0].url, "FRUXON_WORKSPACE=team", "FRUXON_TOKEN="+key.Token)
	driver.fruxon(0, "apply", driver.write("clerk.agent.yaml", clerk))
	driver.fruxon(0, "apply", driver.write("daily.trigger.yaml", `{kind: SCHEDULE, displayName: daily, scheduleFrequency: INTERVAL, intervalValue: 1, intervalUnit: DAYS,
  bindings: [{agentId: clerk, parameterMappings: [{parameterName: q, kind: LITERAL, value: order-1000}]}]}`))
	database, err := db.OpenPostgres(t.Context(), address)
	must(t, err)
	defer database.Close()
	count := func(rows string) int {
		n, err := db.Single[int](database.QueryRowContext(t.Context(), "SELECT COUNT(*) FROM "+rows))
		must(t, err)
		return n
	}
	// The day passes, while both replicas watch the clock.
	_, err = database.ExecContext(t.Context(), "UPDATE triggers SET next_at = $1", db.Now())
	must(t, err)

	var readers sync.WaitGroup
	defer readers.Wait()
	streams := make([][]sse.Event, replicaRuns)
	for i := range streams {
		readers.Go(func() { streams[i] = readRun(t, pair[i%2], pair[1-i%2], fmt.Sprint("order-", i)) })
		time.Sleep(30 * time.Millisecond)
	}
	written := func() []string {
		content, _ := os.ReadFile(writes) // It may not be there yet.
		return strings.Fields(string(content))
	}
	if !eventually(time.Minute, func() bool {
		return len(written()) == replicaRuns+1 && pair[0].opened.Load()+pair[1].opened.Load() == replicaRuns &&
			pair[0].waiting.Load()+pair[1].waiting.Load() > replicaRuns*3/4
	}) {
		t.Errorf("only these writes arrived: %v\n%s", written(), pair[0].log())
	}
	victim, survivor := pair[0], pair[1]
	if victim.waiting.Load() < survivor.waiting.Load() {
		victim, survivor = survivor, victim
	}
	held, lost := victim.waiting.Load(), time.Now()
	must(t, victim.cmd.Process.Signal(signal))
	eventually(time.Minute, func() bool { return victim.waiting.Load() == 0 })
	close(stopped)
	readers.Wait()
	eventually(time.Minute, func() bool { return count("runs WHERE status = 'IN_PROGRESS'") == 0 })

	completed, paused := count("runs WHERE status = 'COMPLETED'"), count("runs WHERE status LIKE 'WAITING%'")
	if all := count("runs"); all != replicaRuns+1 || completed+paused != all || paused > replicaRuns/4 {
		t.Errorf("of %d runs, %d completed and %d paused; want %d, with one from the schedule\n%s", all, completed, paused, replicaRuns+1, survivor.log())
	}
	seen := map[string]bool{}
	for _, write := range written() {
		if seen[write] {
			t.Errorf("%s was written twice", write)
		}
		seen[write] = true
	}
	for i, events := range streams {
		for n, event := range events {
			if event.LastEventID != strconv.Itoa(n+1) || (event.Type == "done") != (n == len(events)-1) {
				t.Errorf("stream %d has a gap, a repeat or a bad end at frame %d: %v", i, n+1, events)
				break
			}
		}
	}
	moved := count(`frames WHERE name = 'status' AND data LIKE '%"resumed"%'`)
	if moved < int(held) || held == 0 {
		t.Errorf("the replica held %d runs or more, and %d went on elsewhere", held, moved)
	}
	t.Logf("%s: %d runs moved; %d completed and %d paused within %.1f s; %d writes, each once",
		signal, moved, completed, paused, time.Since(lost).Seconds(), len(seen))
}

func (r *replica) start(address, token string, stopped <-chan struct{}) {
	model := httptest.NewServer(r.model(stopped))
	r.t.Cleanup(model.Close)
	r.env = append(r.env, "OPENAI_BASE_URL="+model.URL+"/v1", "OPENAI_API_KEY=unused", fmt.Sprint("FRUXON_LEASE_SECONDS=", cmp.Or(r.lease, 5)))
	// The shell parts the first frame from the log, and then becomes the server.
	r.cmd = r.server("sh", "-c", `exec "$0" serve --listen 127.0.0.1:0 --grace 1s --database "$1" >listening.json`, build(r.t, "./cmd/fruxon"), address)
	var listening struct{ URL string }
	r.log = serve(r.t, r.cmd, func() bool {
		content, _ := os.ReadFile(filepath.Join(r.home, "listening.json")) // It may not be there yet.
		return json.Unmarshal(content, &listening) == nil
	})
	r.url, r.token = listening.URL, token
}

var orderNumber = regexp.MustCompile(`order-(\d+)`)

// model has each run write its order, and holds its answer until a replica has
// stopped. One write in four is slow, so that the stop finds some unanswered;
// the model then asks for them again.
func (r *replica) model(stopped <-chan struct{}) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body) // A request that was cut off names no order.
		order := orderNumber.FindStringSubmatch(string(body))
		if order == nil {
			http.NotFound(w, request)
			return
		}
		reply := providertest.Reply{Text: "It is written."}
		if strings.Contains(string(body), `"role":"tool"`) && !strings.Contains(string(body), "not known whether") {
			r.waiting.Add(1)
			select {
			case <-stopped:
			case <-request.Context().Done():
			}
			r.waiting.Add(-1)
		} else {
			ms := r.writeMs
			if n, _ := strconv.Atoi(order[1]); ms == 0 && n%4 == 3 {
				ms = 12_000
			}
			reply = providertest.Reply{ToolCalls: []providertest.ToolCall{{Name: "kit__write", Arguments: fmt.Appendf(nil, `{"text":%q,"ms":%d}`, order[0], ms)}}}
		}
		request.Body = io.NopCloser(strings.NewReader(string(body)))
		providertest.New(reply).ServeHTTP(w, request)
	}
}

// readRun starts a run on one replica and, if its stream breaks, reads the rest from the other.
func readRun(t *testing.T, first, other *replica, order string) []sse.Event {
	events, err := first.events("POST", ":stream", fmt.Sprintf(`{"parameters":{"q":%q}}`, order), "")
	var started api.StatusEvent
	if len(events) == 0 || json.Unmarshal([]byte(events[0].Data), &started) != nil {
		t.Errorf("%s did not start: %v %v", order, err, events)
		return nil
	}
	// A server that stops says so. That ends its stream, and is no frame of the run.
	events = slices.DeleteFunc(events, func(event sse.Event) bool { return strings.Contains(event.Data, `"server_stopping"`) })
	if last := events[len(events)-1]; last.Type != "done" {
		rest, err := other.events("GET", "/executionRecords/"+started.ExecutionRecordID+":follow", "", last.LastEventID)
		if events = append(events, rest...); err != nil {
			t.Errorf("following %s: %v", order, err)
		}
	}
	return events
}

func (r *replica) events(method, route, body, after string) (events []sse.Event, err error) {
	ctx, cancel := context.WithTimeout(r.t.Context(), patience/2)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, r.url+api.TenantPrefix+"team/agents/clerk"+route, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + r.token}, "Content-Type": {"application/json"}, "Last-Event-Id": {cmp.Or(after, "0")}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		said, _ := io.ReadAll(response.Body) // The status is the fault.
		return nil, fmt.Errorf("%s: %s", response.Status, said)
	}
	for event, err := range sse.Read(response.Body, nil) {
		if err != nil {
			return events, err
		}
		if events = append(events, event); len(events) == 1 {
			r.opened.Add(1)
		}
	}
	return events, nil
}
