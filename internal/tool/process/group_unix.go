//go:build unix

package process

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"syscall"
)

// watchdogScript kills its own process group when its stdin ends. Only this
// program holds the other end, so the kernel closes it even after a SIGKILL.
// A parent-death signal would reach only the direct child, and only on Linux.
const watchdogScript = `trap '' HUP INT TERM; read -r line; kill -s KILL 0`

// group is a process group led by a watchdog. As the leader is not reaped
// until the end, the group's id cannot pass to a stranger meanwhile.
type group struct {
	id       int
	watchdog *exec.Cmd      // nil on a system without a shell.
	lifeline io.WriteCloser // The watchdog's stdin.
}

func startInGroup(command *exec.Cmd) (*group, error) {
	g, err := startWatchdog()
	if errors.Is(err, fs.ErrNotExist) {
		// An image without a shell is a container, whose end kills everything in it.
		g = &group{}
	} else if err != nil {
		return nil, err
	}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.id}
	if err := command.Start(); err != nil {
		g.kill()
		return nil, err
	}
	if g.watchdog == nil {
		g.id = command.Process.Pid
	}
	return g, nil
}

func startWatchdog() (*group, error) {
	watchdog := exec.Command("/bin/sh", "-c", watchdogScript)
	watchdog.Dir = "/"
	watchdog.Env = []string{}
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := watchdog.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := watchdog.Start(); err != nil {
		return nil, err
	}
	return &group{id: watchdog.Process.Pid, watchdog: watchdog, lifeline: lifeline}, nil
}

func (g *group) terminate() {
	g.signal(syscall.SIGTERM)
}

func (g *group) kill() {
	g.signal(syscall.SIGKILL)
	if g.watchdog != nil {
		_ = g.lifeline.Close()
		_ = g.watchdog.Wait()
	}
}

func (g *group) signal(signal syscall.Signal) {
	if g.id != 0 { // Zero would mean our own group.
		_ = syscall.Kill(-g.id, signal) // It fails only when nobody is left.
	}
}

// strays are the descendants that have left the group, as browsers do.
func (g *group) strays() []*os.Process {
	return descendantsOutside(g.id)
}
