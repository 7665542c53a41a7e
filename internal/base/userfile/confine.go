package userfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// TrackingFolder is the one hidden folder that a confined process may use.
const TrackingFolder = ".fruxon/agents"

// writable keeps a write from replacing a program, such as a tool's own source.
var writable = []string{".yaml", ".yml", ".json", ".md", ".txt"}

var (
	errOutside    = errors.New("it is outside the working folder, and this server reaches nothing there")
	errHidden     = errors.New("it is hidden, as .env and .git are, and this server reaches no such file")
	errUnwritable = fmt.Errorf("this server writes only %s files", strings.Join(writable, ", "))
)

type confinement struct{ root *os.Root }

var confined *confinement

// Confine keeps this package inside the working folder for the rest of the
// process. Call it before any other goroutine uses the package.
func Confine() error {
	here, err := Real(".")
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(here)
	if err == nil {
		confined = &confinement{root}
	}
	return err
}

// Real is the absolute path with the links resolved, as far as the path exists.
func Real(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	for known, rest := absolute, ""; ; known, rest = filepath.Dir(known), filepath.Join(filepath.Base(known), rest) {
		if real, err := filepath.EvalSymlinks(known); err == nil || known == filepath.Dir(known) {
			return filepath.Join(real, rest), err
		}
	}
}

// Within reports whether path is folder or lies under it. Both come from Real.
func Within(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// locate gives a path's name in the root. It words the refusals; the root
// itself is what holds if a link changes afterwards.
func (c *confinement) locate(path string) (string, error) {
	real, err := Real(path)
	if err != nil || !Within(c.root.Name(), real) {
		return "", errOutside
	}
	name, _ := filepath.Rel(c.root.Name(), real) // Within has done this.
	slashed := filepath.ToSlash(name)
	if name != "." && strings.Contains("/"+slashed, "/.") && !isTracking(slashed) {
		return "", errHidden
	}
	return name, nil
}

func isTracking(name string) bool {
	file, inside := strings.CutPrefix(name, TrackingFolder+"/")
	return inside && (file == ".gitignore" || strings.HasSuffix(file, ".meta.json"))
}

func (c *confinement) stat(path string) (fs.FileInfo, error) {
	name, err := c.locate(path)
	if err != nil {
		return nil, err
	}
	return c.root.Stat(name)
}

func (c *confinement) open(path string) (*os.File, error) {
	name, err := c.locate(path)
	if err != nil {
		return nil, err
	}
	// Opening a pipe would wait for its writer.
	if info, err := c.root.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, errNotPlain
	}
	return c.root.Open(name)
}

func (c *confinement) folder(path string) (fs.FS, error) {
	name, err := c.locate(path)
	if err != nil {
		return nil, err
	}
	return fs.Sub(c.root.FS(), filepath.ToSlash(name))
}

func (c *confinement) replace(path string, data []byte) error {
	name, err := c.locate(path)
	if err != nil {
		return err
	}
	if !slices.Contains(writable, strings.ToLower(filepath.Ext(name))) && !isTracking(filepath.ToSlash(name)) {
		return errUnwritable
	}
	mode := fs.FileMode(0o644)
	if info, err := c.root.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return errNotPlain
	} else if err == nil {
		mode = info.Mode().Perm()
	}
	if err := c.root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	temporary := filepath.Join(filepath.Dir(name), ".fruxon-"+rand.Text())
	file, err := c.root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer func() { _ = c.root.Remove(temporary) }() // After the rename there is none.
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return c.root.Rename(temporary, name)
}
