package agentfile

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"fruxon/internal/base/userfile"
	"fruxon/internal/exitcode"
)

// Find returns the paths under a folder whose names match. It skips what is hidden, and node_modules.
// A folder that cannot be read is an error, but the rest is searched all the same.
func Find(folder string, matches func(path string) bool) ([]string, error) {
	var paths []string
	var unread error
	visit := func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			unread = cmp.Or(unread, err)
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.Type()&^fs.ModeSymlink == 0 && !strings.HasPrefix(entry.Name(), ".") && matches(filepath.Join(folder, name)):
			paths = append(paths, filepath.Join(folder, name))
		}
		return nil
	}
	files, err := userfile.Folder(folder)
	if err == nil {
		_ = fs.WalkDir(files, ".", visit) // visit keeps the error.
		err = unread
	}
	if fault, hasPath := errors.AsType[*fs.PathError](err); hasPath && fault.Path == "." {
		err = fault.Err
	}
	if err != nil {
		return paths, exitcode.New(exitcode.Validation, "file_unreadable", "Cannot search %s: %w.", folder, err).WithHint("Name a folder or a file that you may read.")
	}
	return paths, nil
}

// LooksLikePersona reports whether a Markdown file that is not named *.agent.md declares tools or a model.
func LooksLikePersona(path string) bool {
	if !IsPersona(path) || IsAgentFile(path) {
		return false
	}
	file, err := Load(path, "")
	return err == nil && (file.persona.Get("mcpServers").Line > 0 || file.persona.Get("provider").Line > 0)
}
