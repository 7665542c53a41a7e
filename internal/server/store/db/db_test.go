package db_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/db/dbtest"
)

func versions(t *testing.T, database *db.DB) []int {
	t.Helper()
	found, err := db.All(t.Context(), database, db.Single[int], "SELECT version FROM migrations ORDER BY version")
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func exec(t *testing.T, q db.Querier, statement string, args ...any) {
	t.Helper()
	if _, err := q.ExecContext(t.Context(), statement, args...); err != nil {
		t.Fatal(err)
	}
}

func TestRacingOpensMigrateOnce(t *testing.T) {
	open := dbtest.Opener(t)
	var racers sync.WaitGroup
	for range 8 {
		racers.Go(func() {
			if database, err := open(); err != nil {
				t.Error(err)
			} else {
				database.Close()
			}
		})
	}
	racers.Wait()
	database, err := open()
	if err != nil {
		t.Fatal(err)
	}
	defer database.Close()
	files, _ := filepath.Glob("migrations/*.sql")
	if got := versions(t, database); len(got) != len(files) || got[len(got)-1] != len(files) {
		t.Errorf("versions %v after %d migrations", got, len(files))
	}
}

func TestNewerFormatIsRefusedAndUnchanged(t *testing.T) {
	open := dbtest.Opener(t)
	newer, err := open()
	if err != nil {
		t.Fatal(err)
	}
	defer newer.Close()
	exec(t, newer, "INSERT INTO migrations VALUES (9999)")
	before := versions(t, newer)
	if _, err := open(); !exitcode.HasReason(err, "newer_format") {
		t.Errorf("got %v, want newer_format", err)
	}
	if after := versions(t, newer); !slices.Equal(before, after) {
		t.Errorf("versions went from %v to %v", before, after)
	}
}

func TestWriteIsAllOrNothing(t *testing.T) {
	database := dbtest.Open(t)
	exec(t, database, "CREATE TABLE notes (n INTEGER)")
	refusal := errors.New("refused")
	for n, outcome := range []error{nil, refusal} {
		change := func(tx db.Querier) error {
			exec(t, tx, "INSERT INTO notes VALUES ($1)", n)
			return outcome
		}
		for _, err := range []error{database.Write(t.Context(), change), database.WriteDurably(t.Context(), change)} {
			if !errors.Is(err, outcome) {
				t.Errorf("got %v, want %v", err, outcome)
			}
		}
	}
	if kept, err := db.All(t.Context(), database, db.Single[int], "SELECT n FROM notes"); !slices.Equal(kept, []int{0, 0}) {
		t.Errorf("kept %v, %v", kept, err)
	}
}

func TestJSONColumnKeepsOddText(t *testing.T) {
	database := dbtest.Open(t)
	exec(t, database, "CREATE TABLE notes (note TEXT)")
	const odd = "\x00 \u202e\u2028\ufeff\U0010ffff 👩‍👩‍👧 e\u0301 '; -- $1 \\u0000 <&>"
	for _, c := range []struct {
		value any
		want  string
	}{
		{odd, odd},
		{"a\xffb", "a\ufffdb"},
		{json.RawMessage("\"a\xffb\""), "a\ufffdb"},
		{json.RawMessage(`"\ud800"`), "\ufffd"},
	} {
		var got string
		err := database.QueryRowContext(t.Context(), "INSERT INTO notes VALUES ($1) RETURNING note", db.JSON(c.value)).Scan(db.JSON(&got))
		if err != nil || got != c.want {
			t.Errorf("%q came back as %q, %v", c.value, got, err)
		}
	}
}

func TestSQLiteFileIsPrivateUnderAnyName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a b?c#d%41é.db")
	database, err := db.OpenSQLite(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer database.Close()
	for _, file := range []string{path, path + "-wal"} {
		if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", file, info, err)
		}
	}
}

func TestANewSQLiteFileHasSmallPagesAndALog(t *testing.T) {
	database, err := db.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "new.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer database.Close()
	for setting, want := range map[string]string{"page_size": "2048", "journal_mode": "wal"} {
		if got, err := db.Single[string](database.QueryRowContext(t.Context(), "PRAGMA "+setting)); got != want {
			t.Errorf("%s is %q, %v, want %s", setting, got, err, want)
		}
	}
}

func TestUnusableFileIsExplainedAndKept(t *testing.T) {
	path, content := filepath.Join(t.TempDir(), "local.db"), strings.Repeat("not a database\n", 100)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	for path, reason := range map[string]string{path: "store_corrupt", filepath.Join(t.TempDir(), "no", "folder.db"): "store_unwritable"} {
		if _, err := db.OpenSQLite(t.Context(), path); !exitcode.HasReason(err, reason) {
			t.Errorf("got %v, want %s", err, reason)
		}
	}
	if after, _ := os.ReadFile(path); string(after) != content {
		t.Error("the damaged file was changed")
	}
}

func TestBadAddressKeepsItsPasswordSecret(t *testing.T) {
	_, err := db.OpenPostgres(t.Context(), "postgres://me:hunter2@[unclosed")
	if !exitcode.HasReason(err, "invalid_database_url") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}
