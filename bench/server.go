package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
)

// served is a running fruxon serve, with an admin's key.
type served struct {
	URL, Token string
	process    *exec.Cmd
}

// serve shares the workspace on loopback, under the name team.
func (w *workspace) serve(env ...string) (s served) {
	if w.err != nil {
		return s
	}
	bootstrap, err := w.fruxon("serve", "bootstrap").with(env...).start(&s)
	if err == nil {
		err = bootstrap.Wait()
	}
	if err == nil {
		s.process, err = w.fruxon("serve", "--listen", "127.0.0.1:0").with(env...).start(&s)
	}
	w.err = err
	return s
}

// stop returns the server's peak memory in MB.
func (s served) stop() float64 {
	if s.process.Process.Signal(os.Interrupt) != nil {
		_ = s.process.Process.Kill() // Windows has no interrupt to send.
	}
	_ = s.process.Wait() // Its clients tell whether it worked.
	return peakMB(s.process.ProcessState)
}

// start leaves a process running, once it has printed its first JSON value.
func (i invocation) start(first any) (*exec.Cmd, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(i.program, i.args...)
	cmd.Dir, cmd.Env, cmd.Stderr = i.dir, i.env, &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	if err := json.NewDecoder(stdout).Decode(first); err != nil {
		err = errors.Join(err, cmd.Process.Kill(), cmd.Wait())
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return cmd, nil
}
