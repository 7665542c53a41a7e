package install

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestMadeFilesAreKnownUnderEitherMarker(t *testing.T) {
	for _, earlierRelease := range []bool{false, true} {
		folder, now := t.TempDir(), time.Now()
		write := func(path, text string, at time.Time) {
			path = filepath.Join(folder, path)
			err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600), os.Chtimes(path, at, at))
			if err != nil {
				t.Fatal(err)
			}
		}
		write("dist/index.js", "code", now.Add(-time.Hour))
		write("dist/notes.json", "[]", now.Add(-time.Hour))
		if earlierRelease {
			write(finishedMarker, "", now.Add(-time.Minute))
		} else if err := markFinished(folder); err != nil {
			t.Fatal(err)
		}
		write("dist/notes.json", "[1]", now)
		write("dist/memory.jsonl", "{}", now)
		write("lib/__pycache__/a.pyc", "", now)
		made, err := madeFiles(folder)
		if slices.Sort(made); err != nil || !slices.Equal(made, []string{"dist/memory.jsonl", "dist/notes.json"}) {
			t.Errorf("%v, %v", made, err)
		}
	}
}
