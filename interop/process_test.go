//go:build interop

package interop

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// processes lists what runs in the sandbox. It goes by the working folder, which
// a process keeps even when it is orphaned or leaves its group.
func (s *sandbox) processes() []string {
	s.t.Helper()
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	if len(links) == 0 {
		s.t.Fatal("finding processes needs Linux's /proc")
	}
	var found []string
	for _, link := range links {
		if dir, err := os.Readlink(link); err == nil && strings.HasPrefix(dir+"/", s.home+"/") {
			process := filepath.Dir(link)
			args, _ := os.ReadFile(filepath.Join(process, "cmdline")) // It may just have ended.
			found = append(found, filepath.Base(process)+" "+strings.ReplaceAll(string(args), "\x00", " "))
		}
	}
	return found
}

// wantNoProcesses waits a little, as a killed process does not vanish at once.
func (s *sandbox) wantNoProcesses() {
	s.t.Helper()
	if !eventually(10*time.Second, func() bool { return len(s.processes()) == 0 }) {
		s.t.Errorf("processes were left behind:\n%s", strings.Join(s.processes(), "\n"))
	}
}

func eventually(limit time.Duration, holds func() bool) bool {
	for deadline := time.Now().Add(limit); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// serve starts a server, waits until it is ready, and interrupts it when the
// test ends. The function that it returns reads the server's output so far.
func serve(t *testing.T, cmd *exec.Cmd, ready func() bool) (log func() string) {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "server.log"))
	must(t, err)
	defer file.Close()
	log = func() string {
		content, err := os.ReadFile(file.Name())
		must(t, err)
		return string(content)
	}
	cmd.Stdout, cmd.Stderr = file, file
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL // A test that times out runs no cleanup.
	must(t, cmd.Start())

	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // An early end is reported below, and a later one by the test.
		close(ended)
	}()
	hasEnded := func() bool {
		select {
		case <-ended:
			return true
		default:
			return false
		}
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt) // It fails only if the server has ended.
		if !eventually(30*time.Second, hasEnded) {
			t.Errorf("%s ignored an interrupt; killing it: %v", cmd, cmd.Process.Kill())
		}
	})
	if !eventually(patience, func() bool { return hasEnded() || ready() }) || hasEnded() {
		t.Fatalf("%s did not become ready:\n%s", cmd, log())
	}
	return log
}
