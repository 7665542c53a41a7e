package agentfile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fruxon/internal/exitcode"
)

func TestFindGoesOnPastAFolderThatCannotBeRead(t *testing.T) {
	folder := t.TempDir()
	root, err := os.OpenRoot(folder)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	// Permissions do not stop the superuser, but a path longer than the system takes does.
	if err := root.MkdirAll(strings.Repeat(strings.Repeat("a", 200)+"/", 25), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := root.WriteFile("z.agent.yaml", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	paths, err := Find(folder, IsAgentFile)
	if want := []string{filepath.Join(folder, "z.agent.yaml")}; !slices.Equal(paths, want) || !exitcode.HasReason(err, "file_unreadable") {
		t.Errorf("got %v and %.80v, want %v and file_unreadable", paths, err, want)
	}
}
