//go:build interop

// Package interop tests the real binary against other people's programs. It
// installs them on demand, and fails if it cannot.
package interop

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// patience only turns a hang into a failure. Nothing is expected to come near it.
const patience = 3 * time.Minute

var (
	repository string
	binaries   string
	building   sync.Mutex
)

func TestMain(m *testing.M) {
	var err error
	if repository, err = filepath.Abs(".."); err == nil {
		binaries, err = os.MkdirTemp("", "fruxon-interop-")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(binaries)
	m.Run()
}

// build compiles a program of this repository, once for all tests.
func build(t *testing.T, pkg string) string {
	t.Helper()
	building.Lock()
	defer building.Unlock()
	binary := filepath.Join(binaries, pkg)
	if _, err := os.Stat(binary); err != nil {
		mustRun(t, exec.Command("go", "build", "-C", repository, "-trimpath", "-o", binary, pkg))
	}
	return binary
}

func mustRun(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

// sandbox is one test's home folder, with a workspace in it. Its programs
// inherit only PATH, so no key, proxy or setting of the developer reaches them.
type sandbox struct {
	t    *testing.T
	home string
	env  []string
}

// newSandbox also fails the test if any process is left in the folder at its end.
func newSandbox(t *testing.T) *sandbox {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s := &sandbox{t: t, home: home, env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "LANG=C.UTF-8", "DO_NOT_TRACK=1",
		"FRUXON_HOME=" + filepath.Join(home, "fruxon"), "FRUXON_AGENT_MODE=1",
		"FRUXON_KEYRING=file", "FRUXON_KEYRING_PASSWORD=only-for-this-test",
	}}
	t.Cleanup(s.wantNoProcesses)
	s.fruxon(0, "init")
	return s
}

func (s *sandbox) setenv(name, value string) { s.env = append(s.env, name+"="+value) }

// write makes a file in the home folder, and returns its full path.
func (s *sandbox) write(name, content string) string {
	s.t.Helper()
	path := filepath.Join(s.home, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		s.t.Fatal(err)
	}
	return path
}

// command prepares any program to run in the sandbox.
func (s *sandbox) command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	s.t.Cleanup(cancel)
	return s.commandUntil(ctx, program, args...)
}

// server is command with no time limit, as it lives for as long as its test takes.
func (s *sandbox) server(program string, args ...string) *exec.Cmd {
	return s.commandUntil(context.Background(), program, args...)
}

func (s *sandbox) commandUntil(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = s.home, s.env, 5*time.Second
	return cmd
}

// fruxon runs the binary, and fails the test unless it exits with wantExit.
func (s *sandbox) fruxon(wantExit int, args ...string) output {
	s.t.Helper()
	return s.run(wantExit, s.command(build(s.t, "./cmd/fruxon"), args...))
}

func (s *sandbox) run(wantExit int, cmd *exec.Cmd) output {
	s.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if cmd.ProcessState.ExitCode() != wantExit || errors.Is(err, exec.ErrWaitDelay) {
		s.t.Fatalf("%s: got %v, want exit %d\nstdout: %s\nstderr: %s", cmd, err, wantExit, &stdout, &stderr)
	}
	return output{t: s.t, stdout: stdout.String(), stderr: stderr.String()}
}

type output struct {
	t              *testing.T
	stdout, stderr string
}

// decode reads stdout as one JSON value.
func (o output) decode(into any) {
	o.t.Helper()
	if err := json.Unmarshal([]byte(o.stdout), into); err != nil {
		o.t.Fatalf("stdout is not the JSON expected: %v\n%s", err, o.stdout)
	}
}

func wantContains(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got %q, want it to contain %q", got, want)
	}
}
