package agentfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fruxon/internal/exitcode"
)

func TestAFileInAnOldEncodingKeepsItsHint(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "cases.csv"), []byte("id\ncaf\xe9\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for path, hint := range map[string]string{"cases.csv": "CSV UTF-8", "missing.csv": "Give a path"} {
		_, _, err := ReadBeside(folder, path)
		if err == nil {
			t.Fatalf("%s was read", path)
		}
		if failure := exitcode.From(err); !strings.Contains(failure.Hint, hint) || strings.HasSuffix(failure.Message, "..") {
			t.Errorf("%s: %s %s", path, failure.Message, failure.Hint)
		}
	}
}
