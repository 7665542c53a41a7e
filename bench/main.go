// Bench times whole fruxon commands against a baseline in the same run, and
// fails if a ratio misses its target. Run it with make bench [CASES="name ..."].
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

func main() {
	binary := flag.String("binary", "bin/fruxon", "the fruxon `program` to time")
	rounds := flag.Int("rounds", 200, "how often to time each side of a case")
	flag.Parse()
	if err := run(*binary, *rounds, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(binary string, rounds int, names []string) error {
	if rounds < 1 {
		return errors.New("-rounds must be at least 1")
	}
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "fruxon-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	built := programs{fruxon: filepath.Join(scratch, filepath.Base(binary)), empty: filepath.Join(scratch, "empty")}
	if err := install(binary, built.fruxon); err != nil {
		return err
	}
	if err := goBuild("fruxon/bench/empty", built.empty); err != nil {
		return err
	}

	fmt.Printf("%s %s/%s, %d cores, medians of %d rounds (%d of a suite)\n\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), rounds, min(rounds, suiteRounds))
	fmt.Printf("%-20s %10s %12s %8s %8s\n", "case", "ms", "baseline ms", "ratio", "target")
	var failures error
	for _, c := range chosen {
		if err := c.report(built, rounds); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", c.name, err))
		}
	}
	return failures
}

// install copies a program, as a user does. Of a file that the linker has just written, Linux maps some MB that are never read.
func install(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_CREATE|os.O_WRONLY, 0o700)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// goBuild builds as make build does, whose other settings are in the environment.
func goBuild(source, program string) error {
	if output, err := exec.Command("go", "build", "-ldflags", "-s -w", "-o", program, source).CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", source, err, output)
	}
	return nil
}

// choose returns the named cases, or all if none is named.
func choose(names []string) ([]benchCase, error) {
	var known []string
	for _, c := range cases {
		known = append(known, c.name)
	}
	if len(names) == 0 {
		return cases, nil
	}
	var chosen []benchCase
	for _, name := range names {
		index := slices.Index(known, name)
		if index < 0 {
			return nil, fmt.Errorf("there is no case %q; choose from: %s", name, strings.Join(known, " "))
		}
		chosen = append(chosen, cases[index])
	}
	return chosen, nil
}

// report measures a case and prints its rows. A missed target is an error.
func (c benchCase) report(built programs, rounds int) (err error) {
	w, err := newWorkspace(built)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.close()) }()
	return c.measure(w, c.name, rounds)
}

// within is a case that passes if subject's median time is at most target times
// baseline's. prepare sets up the workspace, untimed, and returns what to time.
func within(target float64, prepare func(w *workspace) (subject, baseline invocation)) measurement {
	return func(w *workspace, name string, rounds int) error {
		subject, baseline := prepare(w)
		if w.err != nil {
			return w.err
		}
		costs, err := medians([2]invocation{subject, baseline}, warmUps, rounds)
		if err != nil {
			return err
		}
		return row(name, milliseconds(costs[0].time), milliseconds(costs[1].time), target)
	}
}

// row prints a figure beside its baseline, and returns an error if their ratio is over target.
func row(name string, figure, baseline, target float64) error {
	ratio := figure / baseline
	fmt.Printf("%-20s %10.2f %12.2f %7.3fx %7.3gx\n", name, figure, baseline, ratio, target)
	if ratio > target {
		return fmt.Errorf("%.3fx misses the target of %.3gx", ratio, target)
	}
	return nil
}

// limitRow prints a size, and returns an error unless it is under limit.
func limitRow(name string, megabytes, limit float64) error {
	fmt.Printf("%-20s %10.2f %21s %8g\n", name, megabytes, "", limit)
	if megabytes >= limit {
		return fmt.Errorf("%.1f MB misses the target of %g MB", megabytes, limit)
	}
	return nil
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
