//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/engine"
	"fruxon/internal/server/store/db"
)

// The agent reads, then refunds (which needs approval) and notes it (which does not), then replies.
const (
	deskAgent = `id: desk
definition:
  mcpServers: [bank, notes]
  tools:
    - {toolKey: {integrationId: bank, id: write}, humanApproval: {}}
  provider:
    providerId: scripted
    script:
      - toolCalls: [{name: notes__echo}]
%s      - text: Done.
`
	writingTurn = "      - toolCalls: [{name: bank__write, arguments: {text: refund, ms: %[1]d}}, {name: notes__write, arguments: {text: note, ms: %[1]d}}]\n"
	// The launcher notes which process of ours started the server.
	launcher = "#!/bin/sh\necho $PPID > '%[1]s/owner'\nexec testserver --log '%[1]s/writes'\n"
)

// desk is a workspace in which that agent runs once.
type desk struct {
	*testing.T
	work string
}

func newDesk(t *testing.T, turns string) desk {
	d := desk{t, t.TempDir()}
	d.check(os.WriteFile(d.path("desk.agent.yaml"), fmt.Appendf(nil, deskAgent, turns), 0o600))
	d.check(os.WriteFile(d.path("server.sh"), fmt.Appendf(nil, launcher, d.work), 0o600))
	d.fruxon(nil, "init")
	for _, tool := range []string{"bank", "notes"} {
		d.fruxon(nil, "tools", "add", tool, "--command", "sh", "--args", d.path("server.sh"))
	}
	d.fruxon(nil, "apply", "desk.agent.yaml")
	return d
}

func (d desk) path(name string) string { return filepath.Join(d.work, name) }

func (d desk) check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

// fruxon runs a command that must succeed, and decodes its output into any target.
func (d desk) fruxon(target any, args ...string) {
	d.Helper()
	got := run(d.T, d.work, nil, args...)
	if got.exit != 0 {
		d.Fatalf("fruxon %v: exit %d: %s%s", args, got.exit, got.stdout, got.stderr)
	}
	if target != nil {
		d.check(json.Unmarshal([]byte(got.stdout), target))
	}
}

func (d desk) until(what string, holds func() bool) {
	d.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.Fatalf("gave up waiting until %s", what)
		}
	}
}

// killWhen sends a command SIGKILL once the moment has come, unless it has succeeded by then.
func (d desk) killWhen(moment func() bool, args ...string) (killed bool) {
	d.Helper()
	process := exec.CommandContext(d.Context(), filepath.Join(programs, "fruxon"), args...)
	process.Dir, process.Env = d.work, environment(d.work)
	d.check(process.Start())
	ended := make(chan error, 1)
	go func() { ended <- process.Wait() }()
	d.until(fmt.Sprint(args, " ends or can be killed"), func() bool { killed = moment(); return killed || len(ended) > 0 })
	if killed {
		d.check(process.Process.Kill())
	}
	if err := <-ended; err != nil && !killed {
		d.Fatalf("fruxon %v: %v", args, err)
	}
	return killed
}

// record is the run as users see it. It has no id before the run starts.
func (d desk) record() (record api.Record) {
	d.Helper()
	var records []api.Record
	if d.fruxon(&records, "agents", "executions", "list", "desk", "--origin", "TEST"); len(records) > 1 {
		d.Fatalf("there are %d runs", len(records))
	} else if len(records) == 1 {
		record = records[0]
	}
	return record
}

func (d desk) pending() api.Gate {
	d.Helper()
	var gates []api.Gate
	if d.fruxon(&gates, "agents", "approvals", "list", "desk"); len(gates) != 1 {
		d.Fatalf("%d requests are pending, want 1", len(gates))
	}
	return gates[0]
}

// writes lists, sorted, the calls that the tool servers received.
func (d desk) writes() []string {
	content, _ := os.ReadFile(d.path("writes")) // The first call makes it.
	return slices.Sorted(slices.Values(strings.Fields(string(content))))
}

const deskDatabase = ".home/.fruxon/local.db"

// database is for short use, so that the next process finds the files as a crash leaves them.
func (d desk) database() *db.DB {
	database, err := db.OpenSQLite(d.Context(), d.path(deskDatabase))
	d.check(err)
	return database
}

func (d desk) journal() []engine.Entry {
	database := d.database()
	defer database.Close()
	entries, err := db.All(d.Context(), database, func(row db.Row) (entry engine.Entry, err error) {
		err = row.Scan(db.JSON(&entry))
		return entry, err
	}, "SELECT entry FROM journal ORDER BY seq")
	d.check(err)
	return entries
}

func (d desk) sql(statements string) {
	d.Helper()
	database := d.database()
	defer database.Close()
	_, err := database.ExecContext(d.Context(), statements)
	d.check(err)
}

// stallAfter makes the commit that follows the given journal entry, or that
// completes the run, spin for good. It first writes more than SQLite's cache
// holds, so the size of the log tells from outside that the process has arrived.
func (d desk) stallAfter(entry int) {
	const spin = `BEGIN
		INSERT INTO ballast VALUES (zeroblob(5000000));
		SELECT count(*) FROM (WITH RECURSIVE forever(n) AS (SELECT 1 UNION ALL SELECT n FROM forever) SELECT n FROM forever);
	END;`
	d.sql(fmt.Sprintf(`CREATE TABLE ballast (bytes BLOB);
		CREATE TRIGGER stall_entry BEFORE INSERT ON journal WHEN NEW.seq > %d %s
		CREATE TRIGGER stall_end BEFORE UPDATE OF status ON runs WHEN NEW.status = 'COMPLETED' %[2]s`, entry, spin))
}

func (d desk) stalled() bool {
	log, err := os.Stat(d.path(deskDatabase + "-wal"))
	return err == nil && log.Size() > 2_500_000
}

func (d desk) unstall() {
	d.sql("DROP TRIGGER stall_entry; DROP TRIGGER stall_end; DROP TABLE ballast; PRAGMA wal_checkpoint(TRUNCATE)")
}

func respond(gate api.Gate, flags ...string) []string {
	return append([]string{"agents", "approvals", "respond", "desk", gate.ID, "--yes"}, flags...)
}
