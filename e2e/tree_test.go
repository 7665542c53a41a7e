//go:build unix

package e2e

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli"
	"fruxon/internal/cli/command"
)

type outcome struct {
	exit           int
	stdout, stderr string
}

// run runs fruxon in work, with more variables than a script gets.
func run(t *testing.T, work string, more []string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	process := exec.CommandContext(t.Context(), filepath.Join(programs, "fruxon"), args...)
	process.Dir, process.Env, process.Stdout, process.Stderr = work, append(environment(work), more...), &stdout, &stderr
	if err := process.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Error(err)
	}
	got := outcome{process.ProcessState.ExitCode(), stdout.String(), stderr.String()}
	if err := checkContract(args, got.exit, got.stdout, got.stderr); err != nil {
		t.Errorf("fruxon %s: %v", strings.Join(args, " "), err)
	}
	return got
}

func walk(nodes []command.Node, visit func(command.Node)) {
	for _, node := range nodes {
		if !node.Hidden {
			visit(node)
			walk(node.Subcommands, visit)
		}
	}
}

func TestEveryCommandExplainsItself(t *testing.T) {
	walk(cli.App("", nil).Describe().Commands, func(node command.Node) {
		if !strings.HasSuffix(node.ShortHelp, ".") || !node.IsGroup && (node.Effect == "" || len(node.Examples) == 0) {
			t.Errorf("%s lacks a summary, an effect or an example", node.Path)
		}
		spellings := map[string]bool{"-o": true, "-w": true, "-h": true, "--output": true, "--workspace": true, "--base-url": true, "--jq": true, "--fields": true, "--version": true}
		for _, parameter := range append(node.Arguments, node.Options...) {
			if parameter.Help == "" {
				t.Errorf("%s: %s has no help", node.Path, parameter.Name)
			}
			for _, spelling := range parameter.Names {
				if spellings[spelling] {
					t.Errorf("%s: %s has two meanings", node.Path, spelling)
				}
				spellings[spelling] = true
			}
		}
	})
}

func TestUsageErrorsAtEveryDepth(t *testing.T) {
	t.Parallel()
	work := t.TempDir()
	walk(cli.App("", nil).Describe().Commands, func(node command.Node) {
		lines := []string{node.Path + " --no-such-flag"}
		if node.IsGroup {
			lines = append(lines, node.Path, node.Path+" no-such-command")
		} else if len(node.Arguments) > 0 && node.Arguments[0].Required {
			lines = append(lines, node.Path)
		}
		for _, line := range lines {
			if got := run(t, work, nil, strings.Fields(line)...); got.exit != 2 {
				t.Errorf("fruxon %s: exit %d, want 2: %s", line, got.exit, got.stderr)
			}
		}
	})
	if left, _ := os.ReadDir(work); len(left) > 0 {
		t.Errorf("usage errors wrote %v", left)
	}
}

// With no workspace, a command that reached for one would exit 10.
func TestGuardsFireBeforeAnyRequest(t *testing.T) {
	t.Parallel()
	work := t.TempDir()
	walk(cli.App("", nil).Describe().Commands, func(node command.Node) {
		if node.Guard == nil || node.Guard.When != "always" {
			return
		}
		args := strings.Fields(node.Path)
		for _, argument := range node.Arguments {
			if argument.Required {
				args = append(args, "1")
			}
		}
		for _, option := range node.Options {
			if option.Required {
				args = append(args, option.Names[0], "1")
			}
		}
		if got := run(t, work, nil, args...); got.exit != 16 || !strings.Contains(got.stderr, "--yes") {
			t.Errorf("fruxon %v: exit %d, want 16 and a hint that names --yes: %s", args, got.exit, got.stderr)
		}
	})
}

func TestDescribeStaysSmallAndConforms(t *testing.T) {
	work := t.TempDir()
	if brief := run(t, work, nil, "describe", "--brief").stdout; len(brief) >= 12_000 {
		t.Errorf("describe --brief is %d bytes", len(brief))
	}
	full := run(t, work, nil, "describe").stdout
	if head := full[:500]; !strings.Contains(head, "describe --brief") || !strings.Contains(head, "describe <path") {
		t.Errorf("the start of describe does not name its short forms: %s", head)
	}
	if err := errors.Join(conforms("describe.json", []byte(full)), conforms("describe.json", jsontext.Of(cli.App("", nil).Describe()))); err != nil {
		t.Error(err)
	}
}

func TestNoCommandWithoutASecretDialsTheBus(t *testing.T) {
	work := t.TempDir()
	socket := filepath.Join(programs, "bus")
	bus, err := net.Listen("unix", socket)
	if err != nil {
		t.Fatal(err)
	}
	dialled := make(chan bool, 1)
	go func() {
		caller, err := bus.Accept()
		dialled <- err == nil
		if err == nil {
			caller.Close()
			bus.Close()
		}
	}()
	for _, line := range []string{"--version", "init project", "tools list", "agents draft run assistant -p user_query=hi"} {
		if got := run(t, work, []string{"DBUS_SESSION_BUS_ADDRESS=unix:path=" + socket, "FRUXON_KEYRING="}, strings.Fields(line)...); got.exit != 0 {
			t.Errorf("fruxon %s: %s", line, got.stderr)
		}
	}
	bus.Close()
	if <-dialled {
		t.Error("the bus was dialled")
	}
}
