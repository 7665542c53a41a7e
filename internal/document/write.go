package document

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"

	"fruxon/internal/exitcode"
)

// WriteFile replaces a file whole or not at all, and makes its folder if need be.
func WriteFile(path string, data []byte) error {
	// A rename would replace a link, where the user means the file behind it.
	target, err := filepath.EvalSymlinks(path)
	isNew := errors.Is(err, fs.ErrNotExist)
	if isNew {
		target, err = path, os.MkdirAll(filepath.Dir(path), 0o755)
	} else if info, missing := os.Stat(target); missing == nil && !info.Mode().IsRegular() {
		err = errors.New("it is not a plain file")
	}
	if err == nil {
		err = atomic.WriteFile(target, bytes.NewReader(data))
	}
	if err == nil && isNew {
		err = os.Chmod(target, 0o644)
	}
	if err != nil {
		return Unwritable(path, err)
	}
	return nil
}

// Unwritable is the failure to write a user's file.
func Unwritable(path string, cause error) error {
	return exitcode.New(exitcode.Validation, "file_unwritable", "Cannot write %s: %w.", path, cause).WithHint("Check the path, its permissions and the free space.")
}
