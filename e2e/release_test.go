//go:build unix

package e2e

import (
	"archive/zip"
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/server/store/db"
)

// release is a folder that holds these files, as one release wrote them.
type release string

const (
	workspaceFile = "workspace.zip"
	questionsFile = "ask.txtar"
	answersFile   = "answers.jsonl"
)

func (r release) path(name string) string { return filepath.Join(string(r), name) }

// releases lists them, the oldest first.
func releases(t *testing.T) (all []release) {
	found, _ := filepath.Glob("releases/*/" + workspaceFile) // The pattern is well formed.
	for _, path := range found {
		all = append(all, release(filepath.Dir(path)))
	}
	if all == nil {
		t.Fatal("no release has left a workspace")
	}
	return all
}

func TestEveryReleasesWorkspaceOpensWhole(t *testing.T) {
	t.Parallel()
	for _, r := range releases(t) {
		t.Run(filepath.Base(string(r)), func(t *testing.T) {
			t.Parallel()
			r.wantEveryTableFilled(t)
			recorded, err := os.ReadFile(r.path(answersFile))
			must(t, err)
			then, now := slices.Collect(bytes.Lines(recorded)), r.ask(t)
			if len(then) != len(now) {
				t.Fatalf("%d answers were recorded, and %d given", len(then), len(now))
			}
			for i := range then {
				old, damaged := jsontext.Decode(then[i])
				current, err := jsontext.Decode(now[i])
				must(t, errors.Join(damaged, err))
				for _, loss := range losses("", old, current) {
					t.Errorf("fruxon %s: %s", old.(map[string]any)["ask"], loss)
				}
			}
		})
	}
}

// losses lists where now differs from then, other than by a new key.
func losses(path string, then, now any) (found []string) {
	switch then := then.(type) {
	case map[string]any:
		if now, alike := now.(map[string]any); alike {
			for _, key := range slices.Sorted(maps.Keys(then)) {
				if value, kept := now[key]; kept {
					found = append(found, losses(path+"."+key, then[key], value)...)
				} else {
					found = append(found, path+"."+key+" is gone")
				}
			}
			return found
		}
	case []any:
		if now, alike := now.([]any); alike && len(now) == len(then) {
			for i := range then {
				found = append(found, losses(fmt.Sprintf("%s[%d]", path, i), then[i], now[i])...)
			}
			return found
		}
	default:
		if then == now {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s was %s, and is %s", path, jsontext.Of(then), jsontext.Of(now))}
}

func TestAReleasesRunsCountInStatsAndMatchFilters(t *testing.T) {
	t.Parallel()
	runScript(t, filepath.Join("releases", "across.txtar"), nil, func(env *testscript.Env) error { return releases(t)[0].unpack(env.WorkDir) })
}

// ask runs the release's questions in a copy of its workspace, and returns a line for each answer.
func (r release) ask(t *testing.T) (answers [][]byte) {
	ask := func(ts *testscript.TestScript, _ bool, args []string) {
		expectExit(ts, ts.Value(scriptKey{}).(*script), append([]string{"0", "fruxon"}, args...))
		lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(ts.ReadFile("stdout"), ts.Getenv("WORK"), packedWork)), "\n")
		answers = append(answers, fmt.Appendf(nil, `{"ask":%s,"answer":[%s]}`+"\n", jsontext.Of(strings.Join(args, " ")), strings.Join(lines, ",")))
	}
	if !runScript(t, r.path(questionsFile), scriptVerbs{"ask": ask}, func(env *testscript.Env) error { return r.unpack(env.WorkDir) }) {
		t.FailNow()
	}
	return answers
}

func (r release) unpack(work string) error {
	archive, err := zip.OpenReader(r.path(workspaceFile))
	if err != nil {
		return err
	}
	defer archive.Close()
	return errors.Join(os.CopyFS(work, archive), os.Chmod(filepath.Join(work, ".home/.fruxon"), 0o700))
}

// wantEveryTableFilled looks at the tables that the release had, before any migration.
func (r release) wantEveryTableFilled(t *testing.T) {
	work := t.TempDir()
	must(t, r.unpack(work))
	database, err := sql.Open("sqlite", filepath.Join(work, deskDatabase))
	must(t, err)
	defer database.Close()
	tables, err := db.All(t.Context(), plainDatabase{database}, db.Single[string], "SELECT name FROM sqlite_schema WHERE type = 'table'")
	if must(t, err); len(tables) == 0 {
		t.Error("the database has no tables")
	}
	// Their rows count only while a process is at work.
	passing := []string{"evaluation_plans", "reservations", "apply_turns"}
	tables = slices.DeleteFunc(tables, func(table string) bool { return slices.Contains(passing, table) })
	for _, table := range tables {
		if rows, err := db.Single[int](database.QueryRow("SELECT count(*) FROM " + table)); rows == 0 {
			t.Errorf("the table %s is empty (%v): have releases/write.txtar fill it", table, err)
		}
	}
}

type scriptVerbs = map[string]func(*testscript.TestScript, bool, []string)

// runScript runs one script to its end, with more verbs and set-up than those in testdata get.
func runScript(t *testing.T, file string, more scriptVerbs, setUp func(*testscript.Env) error) (passed bool) {
	all := verbs()
	maps.Copy(all, more)
	return t.Run("script", func(t *testing.T) {
		testscript.Run(t, testscript.Params{Files: []string{file}, Cmds: all, Setup: func(env *testscript.Env) error {
			return errors.Join(setUpScript(env), setUp(env))
		}})
	}) && !t.Failed()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
