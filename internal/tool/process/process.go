// Package process runs a child so that neither it nor its descendants outlive
// this program, however this program ends.
package process

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

const (
	eofGrace       = 300 * time.Millisecond // From closing stdin to asking the group to end.
	terminateGrace = 700 * time.Millisecond // From asking to killing.
	killGrace      = time.Second            // For the kill to land and the last output to be read.
)

// Spec says what to run.
type Spec struct {
	Path string
	Args []string
	Dir  string
	Env  []string // The whole environment: nothing is inherited.
	// ReadStdout and ReadStderr each run in a goroutine, and read to the end.
	ReadStdout func(io.Reader)
	ReadStderr func(io.Reader)
}

// Process is a running child and whatever it starts.
type Process struct {
	command *exec.Cmd
	group   *group
	stdin   *os.File
	outputs []*os.File

	exited chan struct{}
	// finished closes when the child has exited and no descendant holds its output open.
	finished chan struct{}
	stop     sync.Once
}

// Start runs the child in a group of its own. When the child exits, the rest
// of the group is stopped.
func Start(spec Spec) (*Process, error) {
	command := exec.Command(spec.Path, spec.Args...)
	command.Dir = spec.Dir
	command.Env = append([]string{}, spec.Env...) // A nil Env would inherit ours.

	// The pipes are our own because Wait closes exec's, unread output and all.
	childIn, stdin, inErr := os.Pipe()
	stdout, childOut, outErr := os.Pipe()
	stderr, childErr, errErr := os.Pipe()
	defer closeAll(childIn, childOut, childErr)
	command.Stdin, command.Stdout, command.Stderr = childIn, childOut, childErr

	var members *group
	err := errors.Join(inErr, outErr, errErr)
	if err == nil {
		members, err = startInGroup(command)
	}
	if err != nil {
		closeAll(stdin, stdout, stderr)
		return nil, err
	}
	p := &Process{
		command: command, group: members, stdin: stdin, outputs: []*os.File{stdout, stderr},
		exited: make(chan struct{}), finished: make(chan struct{}),
	}
	var readers sync.WaitGroup
	readers.Go(func() { spec.ReadStdout(stdout) })
	readers.Go(func() { spec.ReadStderr(stderr) })
	go func() {
		_ = command.Wait() // ExitStatus reports it.
		close(p.exited)
		go p.Stop()
		readers.Wait()
		close(p.finished)
	}()
	return p, nil
}

// Write writes to the child's stdin.
func (p *Process) Write(data []byte) (int, error) {
	return p.stdin.Write(data)
}

// Stop closes stdin, then asks the group to end, then kills it. It returns
// when that is done, to every caller.
func (p *Process) Stop() {
	p.stop.Do(func() {
		strays := p.group.strays() // Found first, while their parents still lead to them.
		closeAll(p.stdin)
		if !p.finishesWithin(eofGrace) {
			p.group.terminate()
			p.finishesWithin(terminateGrace)
		}
		p.group.kill()
		_ = p.command.Process.Kill() // It may have left the group.
		for _, stray := range strays {
			_ = stray.Kill()
			_ = stray.Release()
		}
		p.finishesWithin(killGrace)
		closeAll(p.outputs...)
	})
}

// ExitStatus says how the child ended, as in "exit status 3".
func (p *Process) ExitStatus() string {
	select {
	case <-p.exited:
		return p.command.ProcessState.String()
	default:
		return "still running"
	}
}

func (p *Process) finishesWithin(limit time.Duration) bool {
	select {
	case <-p.finished:
		return true
	case <-time.After(limit):
		return false
	}
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close() // A pipe has nothing to flush, and a nil file only returns an error.
	}
}
