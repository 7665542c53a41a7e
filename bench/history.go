package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"fruxon/internal/server/store/db"
)

// copyRun spreads $1 copies of the one real run over the $2 ms before it. The
// moduli share no factor, so origin, status and revision vary independently.
const copyRun = `
	WITH RECURSIVE counter(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < $1),
		seed AS MATERIALIZED (SELECT *, start_time - $2 AS first FROM runs)
	INSERT INTO runs (workspace, id, agent, revision, origin, started_by, session_id, status, start_time, end_time, tally, error, owner, machine, epoch, heartbeat)
	SELECT workspace, printf('00000000-0000-7000-8000-%012d', n), agent, 1 + n % 3,
		IIF(n % 7 < 4, 'TEST', 'PRODUCTION'), started_by, printf('00000000-0000-4000-8000-%012d', n / 4),
		CASE WHEN n * 37 % 100 < 80 THEN 'COMPLETED' WHEN n * 37 % 100 < 92 THEN 'FAILED' WHEN n * 37 % 100 < 97 THEN 'CANCELLED'
			WHEN n * 37 % 100 < 99 THEN 'REJECTED' ELSE 'WAITING_FOR_ASYNC' END,
		first + n * $2 / $1, first + n * $2 / $1 + 2000, tally, error, owner, machine, epoch, heartbeat
	FROM counter CROSS JOIN seed`

// listAmong fills a home of its own with that many runs, and returns a filtered list of them.
func (w *workspace) listAmong(runs int) invocation {
	name := fmt.Sprint("runs-", runs)
	home := filepath.Join(w.dir, name)
	fruxon := func(args ...string) invocation { return w.fruxon(args...).with("FRUXON_HOME=" + home) }
	w.once(fruxon("init", name+"-project"))
	w.once(fruxon("agents", "draft", "run", "assistant", "-p", "user_query=Hello"))
	if w.err == nil {
		w.err = fill(filepath.Join(home, "local.db"), runs-1)
	}
	list := []string{"agents", "executions", "list", "assistant", "--origin", "TEST", "--status", "FAILED", "--since", "28d", "-n", "50"}
	// A short page on one side would make the two unlike.
	w.once(fruxon(append(list, "--jq", `"found \(length)."`)...).printing("found 50."))
	return fruxon(list...).printing(`"status":"FAILED"`)
}

func fill(path string, copies int, then ...string) error {
	const span = 30 * 24 * time.Hour
	ctx := context.Background()
	store, err := db.OpenSQLite(ctx, path)
	if err != nil {
		return err
	}
	// With no journal each page is written once. The pragma holds for one connection.
	store.SetMaxOpenConns(1)
	if _, err = store.ExecContext(ctx, "PRAGMA journal_mode = OFF; PRAGMA foreign_keys = OFF"); err == nil {
		_, err = store.ExecContext(ctx, copyRun, copies, span.Milliseconds())
	}
	for _, statement := range then {
		if err == nil {
			_, err = store.ExecContext(ctx, statement)
		}
	}
	return errors.Join(err, store.Close())
}

// copyJournal gives the copies after number $1 the real run's journal, and the others its first entry.
const copyJournal = `
	WITH seed AS MATERIALIZED (SELECT * FROM journal)
	INSERT INTO journal SELECT runs.workspace, runs.id, seq, entry FROM runs CROSS JOIN seed
	WHERE runs.id <> seed.run AND (runs.id > printf('00000000-0000-7000-8000-%012d', $1) OR seq = 1)`

// statsAmong fills a home of its own with that many runs, and returns stats over the 1,000 newest, each of which called a tool.
func (w *workspace) statsAmong(runs int) invocation {
	const counted = 1_000
	name := fmt.Sprint("stats-", runs)
	home := filepath.Join(w.dir, name)
	fruxon := func(args ...string) invocation { return w.fruxon(args...).with("FRUXON_HOME=" + home) }
	body := filepath.Join(w.dir, name+".yaml")
	w.once(fruxon("init", name+"-project"))
	if w.err == nil {
		w.err = os.WriteFile(body, []byte(remembering), 0o600)
	}
	w.once(fruxon("agents", "draft", "run", "assistant", "--file", body, "--restore"))
	if w.err == nil {
		// The newest copies join the real run in a revision that no other has.
		older := runs - counted
		w.err = fill(filepath.Join(home, "local.db"), runs-1, strings.ReplaceAll(copyJournal, "$1", fmt.Sprint(older)),
			fmt.Sprintf("UPDATE runs SET origin = 'TEST', revision = 9 WHERE id > '00000000-0000-7000-8000-%012d'", older))
	}
	return fruxon("agents", "executions", "stats", "assistant", "--origin", "TEST", "--revision", "9").printing(`"calls":1000,`)
}

const remembering = `definition:
  memoryConfig: {enabled: true}
  provider: {providerId: scripted, script: [toolCalls: [{name: memory_write, arguments: {title: Drink, content: Tea}}], text: Done.]}
`
