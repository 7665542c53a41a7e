//go:build unix

package e2e

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fruxon/internal/server/store/db"
)

// victim is a command that is killed again and again in one workspace.
type victim struct {
	points int
	// prepare returns the command line of a round.
	prepare func(d desk, round int) []string
	// recover checks what the command left, given what it had printed. It
	// finishes the work as a user would, and says how far that had got.
	recover func(d desk, round int, printed string) (stage string)
}

const untouched = "nothing stored"

// With -v, this logs where the kills fell.
func TestKillsAtSeededPoints(t *testing.T) {
	t.Parallel()
	for name, v := range victims() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, seeded := newDesk(t, ""), rand.New(rand.NewPCG(9, uint64(len(name))))
			if os.Getenv("FRUXON_TEST_RACE") != "" {
				v.points /= 5
			}
			stages, round, aims := map[string]int{}, 0, []*aim{{from: opened}, {from: written}}
			// It goes on, if need be, until a kill has come after a write.
			for point := 0; point < v.points || stages[untouched] == point; point++ {
				// A command that ends first is checked too, but does not count.
				for share, killed := seeded.Float64(), false; !killed; {
					if round++; round > 500 {
						t.Fatalf("the kills miss the work: %v", stages)
					}
					var printed string
					printed, killed = aims[point%2].shoot(d, share, v.prepare(d, round))
					d.wantWholeFiles()
					stage := v.recover(d, round, printed)
					if d.wantSoundDatabase(); t.Failed() {
						t.Fatalf("in round %d, at %q, after: %s", round, stage, printed)
					}
					if killed {
						stages[stage]++
					}
				}
			}
			t.Logf("the kills of %d rounds: %v", round, stages)
		})
	}
}

// aim times a kill from a sign of work, which leaves out a process's start-up.
type aim struct {
	from func(log os.FileInfo) bool
	span time.Duration // From that sign to the exit, when it was last seen.
}

func opened(os.FileInfo) bool      { return true }
func written(log os.FileInfo) bool { return log.Size() > 0 }

// shoot kills a command after a share of its work. The first shot only measures that.
func (a *aim) shoot(d desk, share float64, args []string) (printed string, killed bool) {
	var stdout, stderr strings.Builder
	process := exec.CommandContext(d.Context(), filepath.Join(programs, "fruxon"), args...)
	process.Dir, process.Env, process.Stdout, process.Stderr = d.work, environment(d.work), &stdout, &stderr
	d.check(process.Start())
	ended := make(chan error, 1)
	go func() { ended <- process.Wait() }()
	for deadline := time.Now().Add(patience); len(ended) == 0; time.Sleep(250 * time.Microsecond) {
		if log, err := os.Stat(d.path(deskDatabase + "-wal")); err == nil && a.from(log) {
			break
		} else if time.Now().After(deadline) {
			d.Fatalf("fruxon %v hangs", args)
		}
	}
	began, delay := time.Now(), patience
	if a.span > 0 {
		delay = time.Duration(share * float64(a.span))
	}
	defer time.AfterFunc(delay, func() { _ = process.Process.Kill() }).Stop() // It may have ended.
	err := <-ended
	if killed = !process.ProcessState.Exited(); killed {
		a.span += a.span / 10 // Only a quick command is ever measured, which would draw the kills to the start.
	} else {
		a.span = time.Since(began)
	}
	if !killed && err != nil || killed && delay == patience {
		d.Fatalf("fruxon %v: %v: %s", args, err, stderr.String())
	}
	return stdout.String(), killed
}

func (d desk) wantWholeFiles() {
	for _, pattern := range []string{"*.json", ".fruxon/agents/*.json", ".home/.fruxon/*.json"} {
		paths, _ := filepath.Glob(d.path(pattern)) // The patterns are well formed.
		for _, path := range paths {
			if data, err := os.ReadFile(path); !json.Valid(data) {
				d.Errorf("%s holds %q (%v)", path, data, err)
			}
		}
	}
}

// halfWritten lists each row that is at odds with those of the same transaction.
const halfWritten = `
	SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check <> 'ok'
	UNION ALL SELECT 'an orphan in ' || "table" FROM pragma_foreign_key_check
	UNION ALL SELECT 'the revisions of ' || id FROM agents a
		WHERE last_revision <> (SELECT count(*) FROM revisions WHERE agent = a.id) OR current_revision > last_revision
	UNION ALL SELECT 'the draft of ' || agent FROM drafts d
		WHERE head > 0 AND NOT EXISTS (SELECT 1 FROM draft_snapshots WHERE agent = d.agent AND seq = d.head)
	UNION ALL SELECT 'the run ' || id FROM runs r
		WHERE last_entry <> (SELECT count(*) FROM journal WHERE workspace = r.workspace AND run = r.id)
		OR last_frame <> (SELECT count(*) FROM frames WHERE workspace = r.workspace AND run = r.id)
		OR NOT EXISTS (SELECT 1 FROM run_inputs WHERE workspace = r.workspace AND run = r.id)
		OR (status LIKE 'WAITING%') <> EXISTS (SELECT 1 FROM gates WHERE workspace = r.workspace AND run = r.id AND status = 'PENDING')`

func (d desk) wantSoundDatabase() {
	d.Helper()
	if faults := d.column(halfWritten); len(faults) > 0 {
		d.Errorf("half written: %v", faults)
	}
}

// column runs a query that selects one text.
func (d desk) column(query string, args ...any) []string {
	d.Helper()
	database, err := sql.Open("sqlite", d.path(deskDatabase))
	d.check(err)
	defer database.Close()
	found, err := db.All(d.Context(), plainDatabase{database}, db.Single[string], query, args...)
	d.check(err)
	return found
}

func (d desk) write(name, format string, args ...any) {
	d.Helper()
	d.check(os.MkdirAll(filepath.Dir(d.path(name)), 0o700))
	d.check(os.WriteFile(d.path(name), fmt.Appendf(nil, format, args...), 0o600))
}

func (d desk) read(name string) string {
	d.Helper()
	data, err := os.ReadFile(d.path(name))
	d.check(err)
	return string(data)
}

// plainDatabase is a file that a test opened itself, as a db.Querier.
type plainDatabase struct{ *sql.DB }

func (p plainDatabase) QueryRowContext(ctx context.Context, query string, args ...any) db.Row {
	return p.DB.QueryRowContext(ctx, query, args...)
}
