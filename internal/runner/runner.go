// Package runner starts and resumes runs. It gives the engine its model, tools
// and journal, and stands above the stores.
package runner

import (
	"context"
	"encoding/json"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/db"
	"fruxon/internal/lint"
	"fruxon/internal/platform/agents"
	"fruxon/internal/platform/budgets"
	"fruxon/internal/platform/chats"
	"fruxon/internal/platform/drafts"
	"fruxon/internal/platform/integrations"
	"fruxon/internal/platform/providers"
	"fruxon/internal/platform/runs"
	"fruxon/internal/toolbox"
)

// Runner runs the agents of every workspace in one database.
type Runner struct {
	Agents  agents.Store
	Drafts  drafts.Store
	Runs    runs.Store
	Chats   chats.Store
	Budgets budgets.Store
	// Detach has another process, which outlives this request, adopt a run.
	Detach       func(context.Context, runs.Ticket) error
	Integrations integrations.Store
	Catalog      *toolbox.Catalog
	Providers    providers.Store
}

// Emit passes an event to whoever is watching a run.
type Emit = func(api.Event) error

// input is all that a run needs to go on in another process. Its JSON is a storage format.
type input struct {
	Body       json.RawMessage `json:"body"`
	Parameters api.Values      `json:"parameters"`
	Limits     api.Limits      `json:"limits"`
	NewSession bool            `json:"newSession,omitempty"`
}

// RunDraft runs the caller's draft or, if there is none, the revision that it would fork from.
func (r *Runner) RunDraft(ctx context.Context, who api.Principal, request api.DraftPayload[api.RunRequest], emit Emit) error {
	started, err := r.startDraft(ctx, who, request)
	if err != nil {
		return err
	}
	return started.launch(ctx, request.Body.Detach, emit)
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
	wanted := order{ref: request.RevisionRef, origin: api.Test, body: base, source: api.FromRevision, request: request.Body}
	if request.Body.Body != nil {
		wanted.body, wanted.source = request.Body.Body, api.FromFile
	} else if draft != nil && !request.Body.Published {
		wanted.body, wanted.source = draft.HeadData, api.FromDraft
	}
	if wanted.body == nil {
		return nil, api.NothingToRun(request.Agent)
	}
	return r.start(ctx, who, wanted)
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

// order is a run that someone has asked for.
type order struct {
	ref     api.RevisionRef
	origin  api.Origin
	body    json.RawMessage
	source  string
	request api.RunRequest
}

// start makes a run's record. A request that is wrong in itself gets none.
func (r *Runner) start(ctx context.Context, who api.Principal, wanted order) (*run, error) {
	ref, request := wanted.ref, wanted.request
	body, err := lint.Runnable(wanted.body)
	if err != nil {
		return nil, err
	}
	if err := lint.ParameterError(ref.Agent, lint.Parameters(request.Parameters, body.ParametersMetadata)); err != nil {
		return nil, err
	}
	if err := lint.SessionID(request.SessionID); err != nil {
		return nil, err
	}
	given := input{Body: wanted.body, Parameters: withDefaults(request.Parameters, body.ParametersMetadata), Limits: request.Limits, NewSession: request.SessionID == ""}
	lease, err := r.Runs.Start(ctx, who, runs.New{
		Agent: ref.Agent, Revision: ref.Revision, Origin: wanted.origin, SessionID: request.SessionID, Input: given,
		Tally: api.Tally{ModelSource: modelSource(body), Model: modelName(body), BodySource: wanted.source},
		Also: func(tx db.Querier, started api.Record) error {
			return chats.Begin(ctx, tx, who, ref.Agent, started.SessionID, chatName(shownPrompt(body, given.Parameters)))
		},
	})
	if err != nil {
		return nil, err
	}
	return &run{runner: r, who: who, lease: lease, input: given, body: body}, nil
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
