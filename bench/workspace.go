package main

import (
	"errors"
	"net"
	"os"
	"path/filepath"
)

// programs are the binaries that a case can time.
type programs struct{ fruxon, empty string }

// workspace is one case's scratch home. It keeps the errors of its own methods,
// so that a case reads as a list of steps.
type workspace struct {
	programs programs
	dir      string
	err      error
	cleanups []func() error
}

func newWorkspace(built programs) (*workspace, error) {
	dir, err := os.MkdirTemp("", "fruxon-bench-")
	return &workspace{programs: built, dir: dir}, err
}

func (w *workspace) close() error {
	var err error
	for _, cleanup := range w.cleanups {
		err = errors.Join(err, cleanup())
	}
	return errors.Join(err, os.RemoveAll(w.dir))
}

func (w *workspace) fruxon(args ...string) invocation { return w.program(w.programs.fruxon, args...) }

func (w *workspace) empty() invocation { return w.program(w.programs.empty) }

func (w *workspace) program(path string, args ...string) invocation {
	return invocation{program: path, args: args, dir: w.dir, env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + w.dir, "FRUXON_HOME=" + filepath.Join(w.dir, "fruxon"), "FRUXON_AGENT_MODE=1",
	}}
}

// build returns the path of a program of this repository.
func (w *workspace) build(source string) string {
	program := filepath.Join(w.dir, filepath.Base(source))
	w.err = errors.Join(w.err, goBuild(source, program))
	return program
}

// setUp runs fruxon once, untimed.
func (w *workspace) setUp(args ...string) { w.once(w.fruxon(args...)) }

func (w *workspace) once(step invocation) {
	if w.err == nil {
		_, w.err = step.run()
	}
}

// write makes a file, and its folder, in the workspace.
func (w *workspace) write(name, text string) {
	path := filepath.Join(w.dir, name)
	w.err = errors.Join(w.err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
}

// silentSocket returns the path of a socket that takes connections and never answers.
func (w *workspace) silentSocket() string {
	path := filepath.Join(w.dir, "bus")
	listener, err := net.Listen("unix", path)
	if err != nil {
		w.err = errors.Join(w.err, err)
		return ""
	}
	w.cleanups = append(w.cleanups, listener.Close)
	return path
}

func (w *workspace) read(name string) string {
	text, err := os.ReadFile(filepath.Join(w.dir, name))
	w.err = errors.Join(w.err, err)
	return string(text)
}
