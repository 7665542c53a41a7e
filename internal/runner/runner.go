// Package runner starts and resumes runs. It gives the engine its model, tools
// and journal, and stands above the stores.
package runner

import (
	"context"
	"encoding/json"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/lint"
	"fruxon/internal/platform/agents"
	"fruxon/internal/platform/drafts"
	"fruxon/internal/platform/runs"
	"fruxon/internal/toolbox"
)

// Runner runs the agents of every workspace in one database.
type Runner struct {
	Agents  agents.Store
	Drafts  drafts.Store
	Runs    runs.Store
	Catalog *toolbox.Catalog
	Getenv  func(string) string
}

// Emit passes an event to whoever is watching a run.
type Emit = func(api.Event) error

// input is all that a run needs to go on in another process. Its JSON is a storage format.
type input struct {
	Body       json.RawMessage `json:"body"`
	Parameters api.Values      `json:"parameters"`
	Limits     api.Limits      `json:"limits"`
}

// RunDraft runs the caller's draft or, if there is none, the revision that it would fork from.
func (r *Runner) RunDraft(ctx context.Context, who api.Principal, request api.DraftPayload[api.RunRequest], emit Emit) error {
	started, err := r.startDraft(ctx, who, request)
	if err != nil {
		return err
	}
	return started.stream(ctx, emit)
}

func (r *Runner) startDraft(ctx context.Context, who api.Principal, request api.DraftPayload[api.RunRequest]) (*run, error) {
	base, err := r.Base(ctx, who, request.RevisionRef)
	if err != nil {
		return nil, err
	}
	draft, err := r.Drafts.Get(ctx, who, request.RevisionRef)
	if err != nil {
		return nil, err
	}
	if err := drafts.CheckVersion(request.DraftRef, draft); err != nil {
		return nil, err
	}
	if request.Body.Body != nil {
		base = request.Body.Body
	} else if draft != nil {
		base = draft.HeadData
	}
	if base == nil {
		return nil, api.NothingToRun(request.Agent)
	}
	return r.start(ctx, who, request.RevisionRef, api.Test, base, request.Body)
}

// Base returns the body that a draft forks from, which is nil for revision 0.
func (r *Runner) Base(ctx context.Context, who api.Principal, ref api.RevisionRef) (json.RawMessage, error) {
	if ref.Revision == 0 {
		_, err := r.Agents.Get(ctx, who, api.AgentRef{Agent: ref.Agent})
		return nil, err
	}
	revision, err := r.Agents.Revision(ctx, who, ref)
	return revision.Body, err
}

// start makes a run's record. A request that is wrong in itself gets none.
func (r *Runner) start(ctx context.Context, who api.Principal, ref api.RevisionRef, origin api.Origin, raw json.RawMessage, request api.RunRequest) (*run, error) {
	body, err := lint.Runnable(raw)
	if err != nil {
		return nil, err
	}
	if err := lint.ParameterError(ref.Agent, lint.Parameters(request.Parameters, body.ParametersMetadata)); err != nil {
		return nil, err
	}
	if err := lint.SessionID(request.SessionID); err != nil {
		return nil, err
	}
	given := input{Body: raw, Parameters: withDefaults(request.Parameters, body.ParametersMetadata), Limits: request.Limits}
	lease, err := r.Runs.Start(ctx, who, runs.New{
		Agent: ref.Agent, Revision: ref.Revision, Origin: origin, SessionID: request.SessionID, Input: given,
		Tally: api.Tally{ModelSource: modelSource(body)},
	})
	if err != nil {
		return nil, err
	}
	return &run{runner: r, who: who, lease: lease, input: given, body: body, newSession: request.SessionID == ""}, nil
}

func modelSource(body api.Body) string {
	if body.Definition.Provider.ProviderID == api.ScriptedProvider {
		return api.ScriptedModel
	}
	return api.LiveModel
}

// withTimeout ends ctx, with a failure that says why, once the run's time is up.
func withTimeout(ctx context.Context, limits api.Limits) (context.Context, context.CancelFunc) {
	if limits.TimeoutMs <= 0 {
		return ctx, func() {}
	}
	limit := time.Duration(limits.TimeoutMs) * time.Millisecond
	return context.WithTimeoutCause(ctx, limit, api.TimedOut(limit))
}
