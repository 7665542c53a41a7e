// Package execution runs an agent for a caller who waits on it: a draft as a test, or the deployed revision as production.
package execution

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/access"
	"fruxon/internal/server/directory"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store"
	"fruxon/internal/server/store/drafts"
)

// Service serves every workspace.
type Service struct {
	Stores    *store.All
	Runner    *runner.Runner
	Directory directory.Directory
	Door      access.Door
}

// RunDraft runs the caller's draft or, if there is none, the revision that it would fork from.
func (s Service) RunDraft(ctx context.Context, who api.Principal, request api.DraftPayload[api.RunRequest], watcher runner.Watcher) error {
	asked := request.Body
	version, err := s.Stores.Revision(ctx, who, request.RevisionRef)
	if err != nil {
		return err
	}
	draft, err := s.Stores.Drafts.Get(ctx, who, request.RevisionRef)
	if err != nil {
		return err
	}
	if err := drafts.CheckVersion(request.DraftRef, draft); err != nil {
		return err
	}
	if asked.Body != nil {
		version.Body, version.Source = asked.Body, api.FromFile
	} else if draft != nil && !asked.Published {
		version = store.OfDraft(request.Agent, draft)
	}
	if version.Body == nil {
		return api.NothingToRun(request.Agent)
	}
	return s.launch(ctx, who, runner.Request{Version: version, Origin: api.Test}, asked, watcher)
}

// Stream runs an agent's deployed revision, as production.
func (s Service) Stream(ctx context.Context, who api.Principal, request api.AgentPayload[api.RunRequest], watcher runner.Watcher) error {
	version, err := s.Stores.Deployed(ctx, who, request.Agent)
	if err != nil {
		return err
	}
	if request.Body.Body != nil {
		return exitcode.New(exitcode.Validation, "invalid_request", "A production run takes no body of its own.").WithHint("Run it as a draft.")
	}
	return s.launch(ctx, who, runner.Request{Version: version, Origin: api.Production}, request.Body, watcher)
}

func (s Service) launch(ctx context.Context, who api.Principal, request runner.Request, asked api.RunRequest, watcher runner.Watcher) error {
	speaker, err := s.Directory.Speaker(ctx, who, request.Ref.Agent, asked.ParticipantID)
	if err != nil {
		return err
	}
	if request.EndUser, err = asked.EndUser(); err != nil {
		return err
	}
	request.Session, request.Attachments = asked.SessionID, asked.Attachments
	request.Input = saved.Input{Parameters: asked.Parameters, Limits: asked.Limits, Speaker: speaker}
	run, err := s.Runner.Start(ctx, who, request)
	if err != nil {
		return err
	}
	return run.Launch(ctx, asked.Detach, watcher)
}
