package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
)

// target is a platform to build for.
type target struct{ system, processor string }

var (
	targets = []target{{"linux", "amd64"}, {"linux", "arm64"}, {"darwin", "amd64"}, {"darwin", "arm64"}, {"windows", "amd64"}}
	host    = target{runtime.GOOS, runtime.GOARCH}
)

// chooseTargets returns the named targets, or all if none is named.
func chooseTargets(names []string) ([]target, error) {
	for _, name := range names {
		if !slices.ContainsFunc(targets, func(t target) bool { return t.String() == name }) {
			return nil, fmt.Errorf("there is no target %q; choose from %v", name, targets)
		}
	}
	return slices.DeleteFunc(slices.Clone(targets), func(t target) bool { return len(names) > 0 && !slices.Contains(names, t.String()) }), nil
}

func (t target) String() string { return t.system + "/" + t.processor }

// folder is the one entry at the top of the target's archive.
func (t target) folder() string { return "fruxon-" + t.system + "-" + t.processor }

func (t target) isWindows() bool { return t.system == "windows" }

func (t target) archive() string {
	if t.isWindows() {
		return t.folder() + ".zip"
	}
	return t.folder() + ".tar.gz"
}

func (t target) binary() string {
	if t.isWindows() {
		return "fruxon.exe"
	}
	return "fruxon"
}

// settings overrides what a builder's own environment could change in the binary.
func (t target) settings(builder target) []string {
	cgo := "0"
	if t == builder && t.system == "darwin" {
		cgo = "1" // For the Keychain.
	}
	return []string{"GOOS=" + t.system, "GOARCH=" + t.processor, "CGO_ENABLED=" + cgo, "GOAMD64=v1", "GOARM64=v8.0", "GOWORK=off"}
}

// runGo returns the output of a go command for the target.
func (t target) runGo(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), t.settings(host)...), os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return strings.TrimSpace(string(output)), nil
}
