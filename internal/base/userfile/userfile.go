// Package userfile is the one way to the files that a command line names, so
// that a process which serves a model can keep them all inside one folder.
package userfile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

var errNotPlain = errors.New("it is not a plain file")

// Open opens a file for reading.
func Open(path string) (*os.File, error) {
	if confined != nil {
		return confined.open(path)
	}
	return os.Open(path)
}

// Stat describes a file or folder, through any links.
func Stat(path string) (fs.FileInfo, error) {
	if confined != nil {
		return confined.stat(path)
	}
	return os.Stat(path)
}

// Exists reports whether Stat finds something.
func Exists(path string) bool {
	_, err := Stat(path)
	return err == nil
}

// Folder gives what is under a folder.
func Folder(path string) (fs.FS, error) {
	if confined != nil {
		return confined.folder(path)
	}
	return os.DirFS(path), nil
}

// Replace writes a file whole or not at all, and makes its folder if need be.
func Replace(path string, data []byte) error {
	if confined != nil {
		return confined.replace(path, data)
	}
	// A rename would replace a link, where the user means the file behind it.
	target, err := filepath.EvalSymlinks(path)
	isNew := errors.Is(err, fs.ErrNotExist)
	if isNew {
		target, err = path, os.MkdirAll(filepath.Dir(path), 0o755)
	} else if info, missing := os.Stat(target); missing == nil && !info.Mode().IsRegular() {
		err = errNotPlain
	}
	if err == nil {
		err = atomic.WriteFile(target, bytes.NewReader(data))
	}
	if err == nil && isNew {
		err = os.Chmod(target, 0o644)
	}
	return err
}
