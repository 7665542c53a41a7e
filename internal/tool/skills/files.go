package skills

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
)

// File is the content of a regular file.
type File struct {
	Data       []byte
	Executable bool
}

// Files is a folder in memory, by slash-separated path. What was reviewed is thus what is written.
type Files map[string]File

// Paths lists the files in order.
func (f Files) Paths() []string { return slices.Sorted(maps.Keys(f)) }

// Digest changes with any path, byte or executable bit.
func (f Files) Digest() string {
	sum := sha256.New()
	for _, name := range f.Paths() {
		fmt.Fprintf(sum, "%q %t %x\n", name, f[name].Executable, sha256.Sum256(f[name].Data))
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// Write makes a folder of the files, none of which can land outside it.
func (f Files) Write(folder string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, file := range f {
		mode := os.FileMode(0o600)
		if file.Executable {
			mode = 0o700
		}
		if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
			return err
		}
		if err := root.WriteFile(name, file.Data, mode); err != nil {
			return err
		}
	}
	return nil
}
