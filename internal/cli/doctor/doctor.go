// Package doctor audits this machine's set-up, one file for each area.
package doctor

import (
	"context"
	"fmt"

	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/checks"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/keychain"
	"fruxon/internal/tool/catalog"
)

type input struct {
	Offline bool `flag:"offline" help:"Do not call a workspace that is on a server."`
}

// Store is the local workspace's database, whose damage no one request would show.
type Store interface {
	CheckLocal(ctx context.Context, home string) error
}

// Commands returns doctor.
func Commands(store Store) []command.Command {
	return []command.Command{command.Spec[input, checks.Audit]{
		Path: "doctor", Summary: "Check this machine's set-up, and say how to fix it.", Effect: command.Read,
		Help: "It looks at the state folder, workspace, keychain, providers and tools. It repairs nothing, calls no provider and starts no tool. A failed check is exit 12; a warning is exit 0.",
		Examples: []command.Example{
			{Command: "fruxon doctor", Description: "Find out why nothing runs"},
			{Command: `fruxon doctor --offline --jq '.checks[] | select(.hint != "")'`, Description: "Show only what needs fixing"},
		},
		Run:  func(c *command.Call, in input) (checks.Audit, error) { return run(c, in, store) },
		Text: func(p *render.Printer, audit checks.Audit) { audit.Print(p) },
	}}
}

// exam is an audit in progress, with what earlier areas found out for later ones.
type exam struct {
	checks.Audit
	call    *command.Call
	store   Store
	offline bool
	home    string
	secrets *keychain.Keychain

	tools     []catalog.Definition // Empty if the catalog does not load.
	localOpen bool                 // The workspace is local, and can be called without creating it.
	remote    bool                 // The workspace is on a server.
}

func run(c *command.Call, in input, store Store) (checks.Audit, error) {
	e := &exam{call: c, store: store, offline: in.Offline}
	var err error
	if e.home, err = c.Home(); err != nil {
		e.report(stateTitle, checks.Fail, err)
		return e.Audit, e.Verdict()
	}
	e.secrets = keychain.Open(e.home)
	for _, area := range []func(){e.checkState, e.checkWorkspace, e.checkKeychain, e.checkProviders, e.checkTools, e.checkConfinement, e.checkRuntimes} {
		area()
		if err := c.Ctx.Err(); err != nil {
			return checks.Audit{}, err
		}
	}
	return e.Audit, e.Verdict()
}

// note adds a check that needs no fix.
func (e *exam) note(title string, status checks.Status, format string, args ...any) {
	e.Add(checks.Check{Title: title, Status: status, Detail: fmt.Sprintf(format, args...)})
}

// report adds the error that a command would meet, with the same reason and hint.
func (e *exam) report(title string, status checks.Status, err error) {
	failure := exitcode.From(err)
	hint := failure.Hint
	if hint == "" {
		hint = "Correct that, and run fruxon doctor again."
	}
	e.Add(checks.Check{Title: title, Status: status, Code: failure.Reason, Detail: failure.Message, Hint: hint})
}
