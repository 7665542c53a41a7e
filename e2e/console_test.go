//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// person runs fruxon on a pseudo-terminal.
type person struct {
	t        *testing.T
	process  *exec.Cmd
	keyboard *os.File
	tty      *os.File
	before   *term.State

	mu     sync.Mutex
	screen string
	read   int // How much of the screen sees has passed.
}

func sitDown(t *testing.T, work string, more []string, args ...string) *person {
	t.Helper()
	keyboard, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	p := &person{t: t, keyboard: keyboard, tty: tty, process: exec.CommandContext(t.Context(), filepath.Join(programs, "fruxon"), args...)}
	if p.before, err = term.GetState(int(tty.Fd())); err != nil {
		t.Fatal(err)
	}
	p.process.Dir, p.process.Env = work, slices.Concat(environment(work), []string{"FRUXON_AGENT_MODE=0", "NO_COLOR=1"}, more)
	p.process.Stdin, p.process.Stdout, p.process.Stderr = tty, tty, tty
	p.process.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := p.process.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = p.process.Wait() // leaves has judged it, unless the test failed first.
		tty.Close()
		keyboard.Close()
	})
	go func() {
		for chunk := make([]byte, 4096); ; {
			n, err := keyboard.Read(chunk)
			p.mu.Lock()
			p.screen += string(chunk[:n])
			p.mu.Unlock()
			if err != nil {
				return
			}
		}
	}()
	return p
}

func (p *person) types(keys string) {
	p.t.Helper()
	if _, err := p.keyboard.WriteString(keys); err != nil {
		p.t.Fatal(err)
	}
}

// sees waits for each text in turn, and returns what was shown up to the last.
func (p *person) sees(texts ...string) string {
	p.t.Helper()
	from, shown := p.read, ""
	for deadline := time.Now().Add(time.Minute); len(texts) > 0; {
		p.mu.Lock()
		shown = p.screen
		p.mu.Unlock()
		if at := strings.Index(shown[p.read:], texts[0]); at >= 0 {
			p.read, texts = p.read+at+len(texts[0]), texts[1:]
			continue
		}
		if time.Now().After(deadline) {
			p.t.Fatalf("%q never came after byte %d of:\n%s", texts[0], p.read, shown)
		}
		time.Sleep(10 * time.Millisecond)
	}
	return shown[from:p.read]
}

// leaves waits for the exit code, and checks that the terminal is as it was.
func (p *person) leaves(exit int) {
	p.t.Helper()
	stuck := time.AfterFunc(time.Minute, func() { _ = p.process.Process.Kill() })
	defer stuck.Stop()
	if err := p.process.Wait(); p.process.ProcessState.ExitCode() != exit {
		p.t.Errorf("ended with %v, want exit %d", err, exit)
	}
	if after, err := term.GetState(int(p.keyboard.Fd())); err != nil || !reflect.DeepEqual(after, p.before) {
		p.t.Errorf("the terminal is left as %v (%v), and was %v", after, err, p.before)
	}
}
