//go:build interop

package interop

import (
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// officialTreeProgram reads the tree from the official parser, since its describe crashes with the pinned typer.
const officialTreeProgram = `
import json, typer
from fruxon.cli import app

def node(command, path):
    return {
        "path": " ".join(path),
        "options": [{"names": p.opts + p.secondary_opts} for p in command.params if p.param_type_name == "option"],
        "subcommands": [node(child, path + [name]) for name, child in getattr(command, "commands", {}).items()],
    }

print(json.dumps(node(typer.main.get_command(app), [])))
`

type treeOption struct{ Names []string }

type treeNode struct {
	Path        string
	Options     []treeOption
	Subcommands []treeNode
}

func spellingsOf(options []treeOption) (all []string) {
	for _, option := range options {
		all = append(all, option.Names...)
	}
	return all
}

// Whatever the official client has and we do not declare is either taken, or refused by name.
func TestOfficialTree(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.env = append(s.env, "FRUXON_NO_TELEMETRY=1", "FRUXON_NO_UPDATE_CHECK=1", "FRUXON_NO_KEYRING=1")
	var official treeNode
	s.run(0, s.command(filepath.Join(officialBin(t), "python"), "-c", officialTreeProgram)).decode(&official)
	var described struct {
		Globals  []treeOption `json:"global_options"`
		Commands []treeNode
	}
	s.fruxon(0, "describe").decode(&described)

	try := func(path, word string) {
		// With --help, a line that is understood does nothing. The 1 is a value, or a word that help ignores.
		_, err := s.command(build(t, "./cmd/fruxon"), append(strings.Fields(path), word, "1", "--help")...).Output()
		if err == nil && strings.HasPrefix(word, "-") {
			return
		}
		var said string
		if failure := new(exec.ExitError); errors.As(err, &failure) && failure.ExitCode() == 12 {
			said = string(failure.Stderr)
		}
		if !strings.Contains(said, "unsupported_capability") || !strings.Contains(said, word) || !strings.Contains(said, "fruxon api") {
			t.Errorf("fruxon %s %s is neither taken nor refused by name: %v %s", path, word, err, said)
		}
	}
	shared := 0
	var compare func(theirs, ours treeNode)
	compare = func(theirs, ours treeNode) {
		shared++
		for _, spelling := range spellingsOf(theirs.Options) {
			if !slices.Contains(spellingsOf(slices.Concat(ours.Options, described.Globals)), spelling) {
				try(theirs.Path, spelling)
			}
		}
		for _, child := range theirs.Subcommands {
			if at := slices.IndexFunc(ours.Subcommands, func(our treeNode) bool { return our.Path == child.Path }); at >= 0 {
				compare(child, ours.Subcommands[at])
			} else {
				try(theirs.Path, strings.TrimSpace(strings.TrimPrefix(child.Path, theirs.Path)))
			}
		}
	}
	compare(official, treeNode{Subcommands: described.Commands})
	if shared < 120 {
		t.Errorf("only %d commands and groups were compared", shared)
	}
}

// These use routes and keys that our own client does not.
func TestOfficialOnlyRequests(t *testing.T) {
	t.Parallel()
	team := newServedTeam(t, filepath.Join(officialBin(t), "fruxon"))
	team.write("bound.json", `{"kind": "WEBHOOK", "displayName": "Bound", "agentIds": ["desk"]}`)
	team.write("user.agent.yaml", `{id: user, definition: {memoryConfig: {enabled: true}, provider: {providerId: scripted, script: [
  toolCalls: [{name: memory_write, arguments: {title: Drink, content: Tea}}], text: Noted.]}}}`)
	team.fruxon(0, "apply", "user.agent.yaml")
	team.fruxon(0, "agents", "draft", "pull", "user")
	official := func(exit int, args ...string) output { return team.run(exit, team.command(team.client, args...)) }

	wantContains(t, official(0, "agents", "draft", "schema").stdout, `"AgentDraftPayload.ToolKey": {`)
	wantContains(t, official(0, "skills", "show", "refunds").stdout, "Look the order up first.")
	official(0, "triggers", "create", "--file", "bound.json")
	wantContains(t, team.fruxon(0, "triggers", "get", "Bound", "--jq", ".bindings[].agentId").stdout, "desk")
	wantContains(t, official(0, "agents", "draft", "run", "user", "--no-stream").stdout, "Noted.")
	title := team.fruxon(0, "api", "GET", "/agents/user/toolUsage?origin=TEST", "--jq", ".tools[0].displayName").stdout
	listed := official(0, "agents", "executions", "list", "user", "--origin", "TEST", "--tool", strings.TrimSpace(title))
	wantContains(t, listed.stdout, "COMPLETED")
	wantContains(t, official(12, "agents", "list", "--managed", "only").stderr, "managed")
}
