package doctor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/cli/internal/checks"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/workspace"
)

const (
	workspaceTitle = "Workspace"
	// answerLimit outlasts the limits on connecting and on a busy database, whose errors say more.
	answerLimit = 15 * time.Second
)

func (e *exam) checkWorkspace() {
	target, err := workspace.ResolveContext(e.call.Ctx, e.home, workspace.Choice{Name: e.call.Workspace, BaseURL: e.call.BaseURL}, e.call.Getenv)
	switch {
	case exitcode.HasReason(err, exitcode.ReasonNoWorkspace):
		e.report(workspaceTitle, checks.Warn, err)
	case exitcode.HasReason(err, exitcode.ReasonConfigUnreadable), exitcode.HasReason(err, exitcode.ReasonNewerFormat):
		e.note(workspaceTitle, checks.Skip, "The default is not known, as the settings do not load.")
	case err != nil:
		e.report(workspaceTitle, checks.Fail, err)
	case target.Name == workspace.Local:
		e.checkLocal()
	default:
		e.checkRemote(target)
	}
}

func (e *exam) checkLocal() {
	path := workspace.DatabasePath(e.home)
	// Opening it would create it.
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		e.Add(checks.Check{
			Title: workspaceTitle, Status: checks.Warn, Code: "no_workspace",
			Detail: "The workspace local is chosen, but has not been created.", Hint: "Run fruxon init.",
		})
		return
	}
	if err := e.store.CheckLocal(e.call.Ctx, e.home); err != nil {
		e.report(workspaceTitle, checks.Fail, err)
		return
	}
	e.localOpen = true
	e.note(workspaceTitle, checks.OK, "local, %s, opens from %s.", e.chosenBy(), path)
}

func (e *exam) checkRemote(target workspace.Target) {
	e.remote = true
	if e.offline {
		e.note(workspaceTitle, checks.Skip, "%s, %s, has a key (%s). %s was not called.", target.Name, e.chosenBy(), target.TokenSource, target.BaseURL)
	} else if err := ask(e, api.AuthHealth, api.None{}); err != nil {
		e.report(workspaceTitle, checks.Fail, err)
	} else {
		e.note(workspaceTitle, checks.OK, "%s, %s, accepts the key (%s) at %s.", target.Name, e.chosenBy(), target.TokenSource, target.BaseURL)
	}
}

// ask shows whether the workspace answers an operation in time.
func ask[Req, Resp any](e *exam, op api.Op[Req, Resp], request Req) error {
	connected, err := e.call.Client()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(e.call.Ctx, answerLimit)
	defer cancel()
	_, err = client.Do(ctx, connected, op, request)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return exitcode.New(exitcode.Server, "timeout", "The workspace %s did not answer within %s.", connected.Workspace(), answerLimit).
			WithHint("Check its address and any proxy in between, or pass --offline.")
	}
	return err
}

func (e *exam) chosenBy() string {
	switch {
	case e.call.Workspace != "":
		return "named by --workspace"
	case e.call.Getenv("FRUXON_WORKSPACE") != "":
		return "named by FRUXON_WORKSPACE"
	}
	return "the default"
}
