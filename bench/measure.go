package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"
)

const (
	warmUps   = 5
	hangLimit = 5 * time.Minute
)

// invocation is one process to time, from its start to its exit.
type invocation struct {
	program, dir string
	args, env    []string
	want         string
	check        func(stdout string) error   // If set, it must pass too.
	inProcess    func(context.Context) error // If set, it is timed in place of a program.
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

// withUserSettings lets an install find npm's registry settings.
func (i invocation) withUserSettings() invocation {
	i.env = slices.Concat(os.Environ(), i.env, []string{"HOME=" + os.Getenv("HOME")})
	return i
}

// cost is what a process took. peakMB is its largest resident size.
type cost struct {
	time   time.Duration
	peakMB float64
}

func (i invocation) run() (cost, error) {
	ctx, cancel := context.WithTimeout(context.Background(), hangLimit)
	defer cancel()
	if i.inProcess != nil {
		started := time.Now()
		err := i.inProcess(ctx)
		return cost{time: time.Since(started)}, err
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, i.program, i.args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = i.dir, i.env, &stdout, &stderr, time.Second

	started := time.Now()
	err := cmd.Run()
	took := time.Since(started)
	switch {
	case ctx.Err() != nil:
		return cost{}, fmt.Errorf("%s did not end within %s", cmd, hangLimit)
	case err != nil:
		return cost{}, fmt.Errorf("%s: %w\n%.2000s\n%.2000s", cmd, err, &stderr, &stdout)
	case !bytes.Contains(stdout.Bytes(), []byte(i.want)):
		return cost{}, fmt.Errorf("%s did not print %s:\n%.500s", cmd, i.want, &stdout)
	case i.check != nil:
		err = i.check(stdout.String())
	}
	return cost{took, peakMB(cmd.ProcessState)}, err
}

// medians times the two in turns, so that a change of load hits both alike. The
// order flips each round, as a process pays for the one before it.
func medians(pair [2]invocation, warmUps, rounds int) ([2]cost, error) {
	var costs [2][]cost
	for round := range warmUps + rounds {
		for _, side := range []int{round % 2, 1 - round%2} {
			took, err := pair[side].run()
			if err != nil {
				return [2]cost{}, err
			}
			costs[side] = append(costs[side], took)
		}
	}
	return [2]cost{typical(costs[0][warmUps:]), typical(costs[1][warmUps:])}, nil
}

// typical is the median time, with the highest peak.
func typical(costs []cost) cost {
	var times []time.Duration
	var peak float64
	for _, c := range costs {
		times, peak = append(times, c.time), max(peak, c.peakMB)
	}
	return cost{median(times), peak}
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return (times[(len(times)-1)/2] + times[len(times)/2]) / 2
}
