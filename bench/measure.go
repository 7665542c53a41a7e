package main

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"time"
)

const (
	warmUps   = 5
	hangLimit = 30 * time.Second
)

// invocation is one process to time, from its start to its exit.
type invocation struct {
	program, dir string
	args, env    []string
	want         string
}

// printing requires text on stdout, so that a fast wrong answer is no result.
func (i invocation) printing(text string) invocation {
	i.want = text
	return i
}

// with adds variables, each written as NAME=value.
func (i invocation) with(env ...string) invocation {
	i.env = slices.Concat(i.env, env)
	return i
}

func (i invocation) run() (time.Duration, error) {
	ctx, cancel := context.WithTimeout(context.Background(), hangLimit)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, i.program, i.args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = i.dir, i.env, &stdout, &stderr, time.Second

	started := time.Now()
	err := cmd.Run()
	took := time.Since(started)
	switch {
	case ctx.Err() != nil:
		return 0, fmt.Errorf("%s did not end within %s", cmd, hangLimit)
	case err != nil:
		return 0, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	case !bytes.Contains(stdout.Bytes(), []byte(i.want)):
		return 0, fmt.Errorf("%s did not print %s:\n%.500s", cmd, i.want, &stdout)
	}
	return took, nil
}

// medians times the two in turns, so that a change of load hits both alike. The
// order flips each round, as a process pays for the one before it.
func medians(pair [2]invocation, rounds int) ([2]time.Duration, error) {
	var times [2][]time.Duration
	for round := range warmUps + rounds {
		for _, side := range []int{round % 2, 1 - round%2} {
			took, err := pair[side].run()
			if err != nil {
				return [2]time.Duration{}, err
			}
			times[side] = append(times[side], took)
		}
	}
	return [2]time.Duration{median(times[0][warmUps:]), median(times[1][warmUps:])}, nil
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return (times[(len(times)-1)/2] + times[len(times)/2]) / 2
}
