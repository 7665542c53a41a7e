package main

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"fruxon/internal/cli"
	"fruxon/internal/cli/command"
)

func TestCommandReferenceIsCurrent(t *testing.T) {
	t.Chdir("../../..")
	if stored, _ := os.ReadFile(referenceFile); !bytes.Equal(stored, commandReference(cli.App("", nil).Describe())) {
		t.Errorf("%s is stale: run make schemas", referenceFile)
	}
}

func TestCommandReferenceStatesASharedOptionOnceAndADifferentOneInPlace(t *testing.T) {
	taking := func(name, help string) command.Node {
		option := command.Parameter{Names: []string{"--file", "-f"}, ValueName: "FILE", Help: help, Default: []byte(`"a.yaml"`)}
		return command.Node{Name: name, Synopsis: name, ShortHelp: "Do it.", Effect: command.Write, Options: []command.Parameter{option}}
	}
	odd, hidden := taking("odd", "A <report>."), taking("secret", "The body.")
	odd.Guard, hidden.Hidden = &command.Guard{When: "always", Bypass: "--yes"}, true
	page := string(commandReference(command.Description{Commands: []command.Node{
		odd, hidden, taking("a", "The body."), taking("b", "The body."), taking("c", "The body."), taking("d", "The body."), taking("e", "The body."),
	}}))
	for text, want := range map[string]int{
		"- `--file, -f FILE`: The body. Default: `a.yaml`.\n":                                                      1,
		"Do it. Effect: *write*. Shared options: `--file`.\n":                                                      5,
		"### `fruxon odd`\n\nDo it. Effect: *write*. Guard: always (--yes).\n\n- `--file, -f FILE`: A \\<report>.": 1,
		"secret": 0,
	} {
		if got := strings.Count(page, text); got != want {
			t.Errorf("%q is there %d times, want %d:\n%s", text, got, want, page)
		}
	}
}
