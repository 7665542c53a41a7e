//go:build unix

package e2e

import (
	"archive/zip"
	"bytes"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/testscript"
)

var newRelease = flag.String("release", "", "keep the workspace that TestWriteRelease writes, as e2e/releases/NAME")

// packedWork stands for the folder in which a release's workspace was written.
const packedWork = "/release"

// Without -release it is thrown away, and only shows that the next one can be written.
func TestWriteRelease(t *testing.T) {
	t.Parallel()
	kept := release(t.TempDir())
	if *newRelease != "" {
		kept = release(filepath.Join(root, "e2e", "releases", *newRelease))
		must(t, os.Mkdir(string(kept), 0o755))
	}
	written := runScript(t, "releases/write.txtar", nil, func(env *testscript.Env) error {
		// Last, once the server has gone.
		env.Defer(func() {
			if err := kept.pack(env.WorkDir); err != nil {
				t.Error(err)
			}
		})
		return nil
	})
	if !written || t.Failed() {
		return
	}
	kept.wantEveryTableFilled(t)
	if *newRelease != "" {
		questions, err := os.ReadFile("releases/" + questionsFile)
		must(t, errors.Join(err, os.WriteFile(kept.path(questionsFile), questions, 0o644)))
		must(t, os.WriteFile(kept.path(answersFile), bytes.Join(kept.ask(t), nil), 0o644))
	}
}

// pack keeps the home and the project, less what names this machine.
func (r release) pack(work string) error {
	if err := anonymize(filepath.Join(work, deskDatabase), work); err != nil {
		return err
	}
	files := fstest.MapFS{}
	for _, top := range []string{".home/.fruxon", "project"} {
		err := fs.WalkDir(os.DirFS(work), top, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := os.ReadFile(filepath.Join(work, name))
			if filepath.Ext(name) == ".json" {
				data = bytes.ReplaceAll(data, []byte(work), []byte(packedWork))
			}
			for _, local := range []string{work, programs, root} {
				if bytes.Contains(data, []byte(local)) {
					return fmt.Errorf("%s holds the path %s", name, local)
				}
			}
			files[name] = &fstest.MapFile{Data: data, Mode: 0o600}
			return err
		})
		if err != nil {
			return err
		}
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	return errors.Join(archive.AddFS(files), archive.Close(), os.WriteFile(r.path(workspaceFile), packed.Bytes(), 0o644))
}

func anonymize(path, work string) error {
	database, err := sql.Open("sqlite", path)
	if err != nil {
		return err
	}
	// A run and its questions name the folder that it began in.
	columns := map[string]string{"run_inputs": "input", "runs": "tally", "journal": "entry", "frames": "data", "gates": "content"}
	for table, column := range columns {
		if _, err := database.Exec(fmt.Sprintf("UPDATE %s SET %s = replace(%[2]s, ?, ?)", table, column), work, packedWork); err != nil {
			return errors.Join(err, database.Close())
		}
	}
	_, err = database.Exec("UPDATE runs SET machine = 'writer'; VACUUM")
	return errors.Join(err, database.Close())
}
