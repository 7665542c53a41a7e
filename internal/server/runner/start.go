package runner

import (
	"cmp"
	"context"
	"encoding/json"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/server/store/chats"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/drafts"
	"fruxon/internal/server/store/runs"
	"fruxon/internal/server/store/topics"
)

// input is all that a run needs to go on in another process. Its JSON is a storage format.
type input struct {
	Body       json.RawMessage `json:"body"`
	Parameters api.Values      `json:"parameters"`
	// Message, in a conversation, takes the place of the body's userPrompt.
	Message string     `json:"message,omitempty"`
	Speaker speaker    `json:"speaker,omitzero"`
	Limits  api.Limits `json:"limits"`
	// History is fixed when the run starts, so that a resumption or a fork sees the same.
	History        []runs.Prior  `json:"history,omitempty"`
	UnknownSession bool          `json:"unknownSession,omitempty"`
	Sandbox        *containment  `json:"sandbox,omitempty"`
	Overrides      api.Overrides `json:"overrides,omitzero"` // They hold only in a sandbox.
	Access         access        `json:"access,omitzero"`
	Depth          int           `json:"depth,omitempty"` // How many consults led here.
}

// speaker is whom the agent is talking to. Its ID is empty for nobody in particular.
type speaker struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// containment is how a sandbox holds a run back.
type containment struct {
	KeepMemory    bool `json:"keepMemory,omitempty"`
	ConfirmWrites bool `json:"confirmWrites,omitempty"`
}

// order is a run that someone has asked for.
type order struct {
	ref     api.RevisionRef
	origin  api.Origin
	body    json.RawMessage
	source  string
	session string
	input   input // Without its body, and with only a fork's part of its history.
	id      string
	parent  *api.RecordKey
	trigger *api.RecordTrigger
	also    func(tx db.Querier, started api.Record) error
}

// RunDraft runs the caller's draft or, if there is none, the revision that it would fork from.
func (r *Runner) RunDraft(ctx context.Context, who api.Principal, request api.DraftPayload[api.RunRequest], emit Emit) error {
	asked := request.Body
	base, err := r.Base(ctx, who, request.RevisionRef)
	if err != nil {
		return err
	}
	draft, err := r.Drafts.Get(ctx, who, request.RevisionRef)
	if err = cmp.Or(err, drafts.CheckVersion(request.DraftRef, draft)); err != nil {
		return err
	}
	wanted := order{ref: request.RevisionRef, origin: api.Test, body: base, source: api.FromRevision}
	if asked.Body != nil {
		wanted.body, wanted.source = asked.Body, api.FromFile
	} else if draft != nil && !asked.Published {
		wanted.body, wanted.source = draft.HeadData, api.FromDraft
	}
	if wanted.body == nil {
		return api.NothingToRun(request.Agent)
	}
	started, err := r.startAsked(ctx, who, wanted, asked)
	if err != nil {
		return err
	}
	return started.launch(ctx, asked.Detach, emit)
}

func (r *Runner) startAsked(ctx context.Context, who api.Principal, wanted order, asked api.RunRequest) (*run, error) {
	wanted.session, wanted.input = asked.SessionID, input{Parameters: asked.Parameters, Limits: asked.Limits}
	var err error
	if wanted.input.Speaker, err = r.speakerOf(ctx, who, wanted.ref.Agent, asked.ParticipantID); err != nil {
		return nil, err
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

// deployed begins the order of a production run of an agent.
func (r *Runner) deployed(ctx context.Context, who api.Principal, id string) (order, error) {
	agent, err := r.Agents.Get(ctx, who, api.AgentRef{Agent: id})
	if err != nil {
		return order{}, err
	}
	if agent.CurrentRevision == 0 {
		return order{}, api.NotDeployed(id)
	}
	wanted := order{ref: api.RevisionRef{Agent: id, Revision: agent.CurrentRevision}, origin: api.Production, source: api.FromRevision}
	wanted.body, err = r.Base(ctx, who, wanted.ref)
	return wanted, err
}

// start makes a run's record. A request that is wrong in itself gets none.
func (r *Runner) start(ctx context.Context, who api.Principal, wanted order) (*run, error) {
	agent, given := wanted.ref.Agent, wanted.input
	body, err := lint.Runnable(wanted.body)
	if err != nil {
		return nil, err
	}
	if given.Access, err = r.admit(ctx, who, wanted, body); err == nil && given.Message == "" {
		err = lint.ParameterError(agent, lint.Parameters(given.Parameters, body.ParametersMetadata))
	}
	if err = cmp.Or(err, lint.SessionID(wanted.session)); err != nil {
		return nil, err
	}
	given.Body, given.Parameters = wanted.body, withDefaults(given.Parameters, body.ParametersMetadata)
	if err := checkFilledSize(body, given.Parameters); err != nil {
		return nil, err
	}
	if config := body.Definition.SessionConfig; config != nil && !config.Enabled {
		given.History = nil
	} else if wanted.session != "" {
		earlier, err := r.Runs.Priors(ctx, who, agent, wanted.session, wanted.origin)
		if err != nil {
			return nil, err
		}
		given.History, given.UnknownSession = append(given.History, earlier...), len(earlier) == 0 && given.Sandbox == nil
	}
	lease, err := r.Runs.Start(ctx, who, runs.New{
		ID: wanted.id, Agent: agent, Revision: wanted.ref.Revision, Origin: wanted.origin, SessionID: wanted.session, Input: given,
		Tally: api.Tally{ModelSource: modelSource(body, given), Model: modelName(body), BodySource: wanted.source, Parent: wanted.parent, Trigger: wanted.trigger},
		Also: func(tx db.Querier, started api.Record) error {
			if err := noteOpening(ctx, tx, who, started, body, given); err != nil || wanted.also == nil {
				return err
			}
			return wanted.also(tx, started)
		},
	})
	if err != nil {
		return nil, err
	}
	return &run{runner: r, who: who, lease: lease, input: given, body: body}, nil
}

// noteOpening keeps a run's prompt in its topic and, for a draft run, in its test chat.
func noteOpening(ctx context.Context, tx db.Querier, who api.Principal, started api.Record, body api.Body, given input) error {
	prompt := shownPrompt(body, given)
	topic := api.Topic{ParticipantID: given.Speaker.ID, Goal: chatName(prompt), IsSandbox: given.Sandbox != nil}
	if started.Origin == api.Test {
		topic.ParticipantID = cmp.Or(topic.ParticipantID, api.Tester)
	}
	if err := topics.Begin(ctx, tx, who, started, topic, prompt); err != nil || started.Origin != api.Test || topic.IsSandbox || started.Parent != nil {
		return err
	}
	return chats.Begin(ctx, tx, who, started.AgentID, started.SessionID, topic.Goal)
}

func modelSource(body api.Body, given input) string {
	if given.replaysModel() {
		return api.ReplayedModel
	}
	if body.Definition.Provider.ProviderID == api.ScriptedProvider {
		return api.ScriptedModel
	}
	return api.LiveModel
}
