package evals

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"fruxon/internal/api"
	"fruxon/internal/machine/keychain"
	"fruxon/internal/tool/catalog"
)

// installed is a digest of this machine's tool catalog, if a body names tools, and of the skills that it names.
func installed(home string, definition api.Definition) string {
	var paths []string
	if len(definition.ToolNames()) > 0 {
		paths = append(paths, "tools.json")
	}
	for _, skill := range definition.SkillRefs() {
		paths = append(paths, "skills/"+skill.Name)
	}
	sum, folder := sha256.New(), os.DirFS(filepath.Clean(home))
	for _, path := range paths {
		// What cannot be read counts as empty, as it does for a run.
		_ = fs.WalkDir(folder, path, func(name string, _ fs.DirEntry, _ error) error {
			content, _ := fs.ReadFile(folder, name)
			_, err := fmt.Fprintf(sum, "%q %x\n", name, sha256.Sum256(content))
			return err
		})
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// mayWriteOutside clears only a tool of this machine's catalog. Any other is an integration or a server's, and may write anywhere.
func mayWriteOutside(home, name string) bool {
	tool, err := catalog.Open(home, keychain.Open(home)).In(".").Get(name)
	return err != nil || tool.MayWriteOutside()
}
