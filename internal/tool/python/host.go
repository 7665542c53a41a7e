package python

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"time"

	"fruxon/internal/base/redact"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/confine"
	"fruxon/internal/tool/process"
)

const (
	interpreterVariable = "FRUXON_PYTHON"
	startLimit          = 20 * time.Second

	// The program on PATH may be a version manager's shim, or a virtualenv's link.
	describeSelf = `import json, os, sys, sysconfig
if sys.version_info < (3, 8): sys.exit("It is older than 3.8.")
print(json.dumps({"withPip": sys.executable, "program": os.path.realpath(sys.executable),
    "platform": sys.implementation.cache_tag + getattr(sys, "abiflags", "") + "-" + sysconfig.get_platform()}))`
)

// Host is this machine's Python, and the packages that were installed for it.
type Host struct {
	home  string
	found atomic.Pointer[interpreter]
}

type interpreter struct {
	Program  string `json:"program"`
	WithPip  string `json:"withPip"`  // The same, within its virtualenv if it has one.
	Platform string `json:"platform"` // What decides which wheels fit.
}

// Open reads nothing.
func Open(home string) *Host { return &Host{home: home} }

// Ready fails if no script could run here. It starts nothing.
func (h *Host) Ready() error {
	if _, err := findProgram(); err != nil {
		return err
	}
	if err := confine.Check(); err != nil {
		cause := exitcode.From(err)
		return exitcode.New(cause.Code, cause.Reason, "%s", cause.Message).
			WithHint("A Python tool runs only confined. Use a machine on which fruxon doctor reports confinement.")
	}
	return nil
}

func noPython(format string, args ...any) error {
	return exitcode.New(exitcode.NotFound, "no_python", format, args...).
		WithHint("Install Python 3.8 or later on the machine that runs agents, or name its program in %s.", interpreterVariable)
}

func findProgram() (string, error) {
	name := cmp.Or(os.Getenv(interpreterVariable), "python3")
	program, err := exec.LookPath(name)
	if err != nil {
		return "", noPython("A Python tool needs %s, and the machine has no such program.", name)
	}
	return filepath.Abs(program)
}

func (h *Host) interpreter(ctx context.Context) (*interpreter, error) {
	if known := h.found.Load(); known != nil {
		return known, nil
	}
	if err := h.Ready(); err != nil {
		return nil, err
	}
	program, err := findProgram()
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	var answer []byte
	var said process.Output
	err = process.Run(limited, process.Spec{
		Path: program, Args: []string{"-I", "-c", describeSelf}, Dir: h.home, Env: catalog.EnvironmentWithoutOurs(),
		ReadStdout: func(from io.Reader) { answer, _ = io.ReadAll(io.LimitReader(from, 1<<16)) },
		ReadStderr: func(from io.Reader) { _, _ = io.Copy(&said, from) },
	})
	if ctx.Err() != nil {
		return nil, exitcode.From(ctx.Err())
	}
	var found interpreter
	if err == nil {
		err = json.Unmarshal(answer, &found)
	}
	if err != nil {
		return nil, noPython("%s is no Python that a tool can use (%v).%s", program, err, said.Sentence(redact.New(catalog.OwnSecrets()...)))
	}
	h.found.Store(&found)
	return &found, nil
}
