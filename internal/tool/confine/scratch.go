package confine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"fruxon/internal/exitcode"
)

// Scratch is a tool's own folder, which is made when it is first needed. It is safe for parallel use.
type Scratch struct {
	mutex sync.Mutex
	path  string
}

// Path makes the folder if need be.
func (s *Scratch) Path() (string, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.path != "" {
		return s.path, nil
	}
	made, err := os.MkdirTemp("", "fruxon-tool-")
	if err != nil {
		return "", exitcode.New(exitcode.Generic, "no_scratch_folder", "Cannot make a scratch folder for the tool: %w", err).
			WithHint("Set TMPDIR to a folder that you can write.")
	}
	s.path = resolve(made)
	return s.path, nil
}

// Remove deletes the folder, if it was made.
func (s *Scratch) Remove() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.path != "" {
		removeScratch(s.path)
		s.path = ""
	}
}

// removeScratch also removes the read-only folders that some caches make.
func removeScratch(scratch string) {
	if err := os.RemoveAll(scratch); !errors.Is(err, fs.ErrPermission) {
		return
	}
	_ = filepath.WalkDir(scratch, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(scratch) // What still stays is in the system's temporary folder.
}
