package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/db"
	"fruxon/internal/exitcode"
	"fruxon/internal/lint"
	"fruxon/internal/platform/runs"
	"fruxon/internal/platform/sandboxes"
)

// sandboxSettings is what a sandbox gives each of its turns. Its JSON is a storage format.
type sandboxSettings struct {
	KeepMemory bool `json:"keepMemory,omitempty"`
	// A fork has the speaker, parameters and history of the run that it goes back to.
	Speaker    speaker      `json:"speaker,omitzero"`
	Parameters api.Values   `json:"parameters,omitempty"`
	History    []runs.Prior `json:"history,omitempty"`
	// Told is the resting place up to which a live stream has told the turns.
	Told string `json:"told,omitempty"`
}

type sandbox = sandboxes.Session[sandboxSettings]

func describeSandbox(session sandbox) api.Sandbox {
	return api.Sandbox{SessionID: session.ID, AgentID: session.Agent, KeepMemory: session.Settings.KeepMemory, Status: map[bool]string{false: "OPEN", true: "CLOSED"}[session.Closed]}
}

// OpenSandbox starts a session with no history.
func (r *Runner) OpenSandbox(ctx context.Context, who api.Principal, request api.Payload[api.NewSandbox]) (api.Sandbox, error) {
	if _, err := r.Agents.Get(ctx, who, api.AgentRef{Agent: request.Body.AgentID}); err != nil {
		return api.Sandbox{}, err
	}
	session, err := r.sandboxes.Open(ctx, who, request.Body.AgentID, sandboxSettings{KeepMemory: request.Body.KeepMemory})
	return describeSandbox(session), err
}

// GetSandbox returns one of the caller's sandboxes.
func (r *Runner) GetSandbox(ctx context.Context, who api.Principal, ref api.SandboxRef) (api.Sandbox, error) {
	session, err := r.sandboxes.Get(ctx, who, ref.Session)
	return describeSandbox(session), err
}

// CloseSandbox ends a session, and any turn that is still open in it.
func (r *Runner) CloseSandbox(ctx context.Context, who api.Principal, ref api.SandboxRef) (api.Sandbox, error) {
	if err := r.sandboxes.Close(ctx, who, ref.Session); err != nil {
		return api.Sandbox{}, err
	}
	session, err := r.sandboxes.Get(ctx, who, ref.Session)
	if err == nil && session.Run != "" {
		if _, err = r.Cancel(ctx, who, api.RecordRef{Agent: session.Agent, Record: session.Run}); exitcode.Is(err, exitcode.Conflict) {
			err = nil // It had ended.
		}
	}
	return describeSandbox(session), err
}

// Fork opens a sandbox just before the run that a message belongs to.
func (r *Runner) Fork(ctx context.Context, who api.Principal, request api.Payload[api.NewFork]) (api.Fork, error) {
	agent := request.Body.AgentID
	message, err := r.Topics.Message(ctx, who, agent, request.Body.AnchorMessageID.String())
	if err != nil {
		return api.Fork{}, err
	}
	given, body, err := r.inputOf(ctx, who, message.ExecutionRecordID)
	if err != nil {
		return api.Fork{}, err
	}
	history, err := r.history(ctx, who, given.History)
	if err != nil {
		return api.Fork{}, err
	}
	session, err := r.sandboxes.Open(ctx, who, agent, sandboxSettings{Speaker: given.Speaker, Parameters: given.Parameters, History: given.History})
	fork := api.Fork{SessionID: session.ID, ParticipantID: cmp.Or(given.Speaker.ID, api.Tester), TargetSessionID: message.SessionID, PrefillText: shownPrompt(body, given)}
	for _, said := range history {
		if said.Text != "" || said.Turn != nil && len(said.Turn.ToolCalls) == 0 {
			fork.CopiedMessages++
		}
	}
	return fork, err
}

// SandboxDraft says which draft a turn with the draft policy would run.
func (r *Runner) SandboxDraft(ctx context.Context, who api.Principal, query api.SandboxDraftQuery) (api.SandboxDraft, error) {
	session, err := r.sandboxes.Get(ctx, who, query.Session)
	if err != nil {
		return api.SandboxDraft{}, err
	}
	draft, deployed, err := r.latestDraft(ctx, who, session.Agent, query.BaseRevision)
	if draft == nil {
		return api.SandboxDraft{BaseRevision: deployed}, err
	}
	return api.SandboxDraft{HasDraft: true, BaseRevision: draft.BaseRevision, OnCurrentRevision: draft.BaseRevision == deployed}, err
}

// latestDraft returns the caller's draft on base or, with none named, the one that they last changed.
func (r *Runner) latestDraft(ctx context.Context, who api.Principal, id string, base *int) (draft *api.Draft, deployed int, err error) {
	agent, err := r.Agents.Get(ctx, who, api.AgentRef{Agent: id})
	if err == nil && base == nil {
		base, err = r.Drafts.LatestBase(ctx, who, id)
	}
	if err == nil && base != nil {
		draft, err = r.Drafts.Get(ctx, who, api.RevisionRef{Agent: id, Revision: *base})
	}
	return draft, agent.CurrentRevision, err
}

// SendTurn gives the agent a participant's message.
func (r *Runner) SendTurn(ctx context.Context, who api.Principal, request api.SandboxPayload[api.SandboxTurn]) (api.TurnStarted, error) {
	turn := request.Body
	if strings.TrimSpace(turn.Text) == "" && turn.Parameters == nil {
		return api.TurnStarted{}, exitcode.New(exitcode.Validation, "invalid_request", "The turn is empty.").WithHint("Give it --text.")
	}
	session, wanted, err := r.nextTurn(ctx, who, request.Session, turn.TurnOptions)
	if err != nil {
		return api.TurnStarted{}, err
	}
	seed := session.Settings
	from := seed.Speaker
	if turn.ParticipantID != "" && turn.ParticipantID != cmp.Or(from.ID, api.Tester) {
		if from, err = r.speakerOf(ctx, who, session.Agent, turn.ParticipantID); err != nil {
			return api.TurnStarted{}, err
		}
	}
	// Each participant has a conversation of their own.
	if wanted.session = session.ID + "." + cmp.Or(from.ID, api.Tester); from.ID == seed.Speaker.ID {
		wanted.session, wanted.input.History, wanted.input.Parameters = session.ID, seed.History, seed.Parameters
	}
	if turn.Parameters != nil {
		wanted.input.Parameters = turn.Parameters
	}
	wanted.input.Message, wanted.input.Speaker = turn.Text, from
	return r.runTurn(ctx, who, wanted, turn.Detach)
}

// FireInSandbox runs the agent as a trigger would.
func (r *Runner) FireInSandbox(ctx context.Context, who api.Principal, request api.SandboxPayload[api.SandboxFire]) (api.TurnStarted, error) {
	fire := request.Body
	session, wanted, err := r.nextTurn(ctx, who, request.Session, fire.TurnOptions)
	if err != nil {
		return api.TurnStarted{}, err
	}
	body, _ := api.ParseBody(wanted.body) // start reports a body that does not parse.
	if wanted.input.Parameters, wanted.trigger, err = r.triggerInput(ctx, who, fire.TriggerID, session.Agent, body, fire.SamplePayload); err != nil {
		return api.TurnStarted{}, err
	}
	maps.Copy(wanted.input.Parameters, convertOverrides(fire.ParameterOverrides, body))
	return r.runTurn(ctx, who, wanted, fire.Detach)
}

// convertOverrides reads text as the declared type, as -p does.
func convertOverrides(overrides api.Values, body api.Body) api.Values {
	for _, parameter := range body.ParametersMetadata {
		var text string
		if json.Unmarshal(overrides[parameter.Name], &text) == nil {
			overrides[parameter.Name] = lint.Convert(parameter.Kind(), text)
		}
	}
	return overrides
}

// nextTurn begins the order of a sandbox's next run.
func (r *Runner) nextTurn(ctx context.Context, who api.Principal, id string, options api.TurnOptions) (session sandbox, wanted order, err error) {
	if session, err = r.sandboxes.Get(ctx, who, id); err != nil {
		return session, wanted, err
	}
	if err := r.checkIdle(ctx, who, session); err != nil {
		return session, wanted, err
	}
	switch cmp.Or(options.RevisionPolicy, api.PublishedPolicy) {
	case api.PublishedPolicy:
		wanted, err = r.deployed(ctx, who, session.Agent)
	case api.DraftPolicy:
		var draft *api.Draft
		if draft, _, err = r.latestDraft(ctx, who, session.Agent, options.BaseRevision); draft != nil {
			wanted = order{ref: api.RevisionRef{Agent: session.Agent, Revision: draft.BaseRevision}, body: draft.HeadData, source: api.FromDraft}
		} else if err == nil {
			err = exitcode.New(exitcode.Validation, "no_draft", "You have no draft of %s.", session.Agent).WithHint("Push one with fruxon agents draft push %s, or leave out --draft.", session.Agent)
		}
	default:
		err = exitcode.New(exitcode.Validation, lint.Unsupported, "Our engine does not have the revision policy %s.", options.RevisionPolicy).WithHint("Use PUBLISHED or DRAFT.")
	}
	wanted.origin = api.Test
	wanted.input = input{Limits: options.Limits, Overrides: options.Overrides, Sandbox: &containment{KeepMemory: session.Settings.KeepMemory, ConfirmWrites: options.ConfirmToolCalls}}
	wanted.also = func(tx db.Querier, started api.Record) error {
		return session.Advance(ctx, tx, who.Workspace, started.ID)
	}
	return session, wanted, err
}

func (r *Runner) checkIdle(ctx context.Context, who api.Principal, session sandbox) error {
	if session.Closed {
		return exitcode.New(exitcode.Conflict, "sandbox_closed", "The sandbox is closed.").WithHint("Open another with fruxon agents sandbox open %s.", session.Agent)
	}
	if session.Run == "" {
		return nil
	}
	last, err := r.Runs.Get(ctx, who, api.RecordRef{Agent: session.Agent, Record: session.Run})
	if err == nil && (last.Status == api.InProgress || last.Status == api.Waiting) {
		return exitcode.New(exitcode.Conflict, "turn_open", "The sandbox's last turn is %s.", last.Status).WithHint("fruxon agents sandbox stream %s shows what it waits for.", session.ID)
	}
	return err
}

func (r *Runner) runTurn(ctx context.Context, who api.Principal, wanted order, detach bool) (api.TurnStarted, error) {
	started, err := r.start(ctx, who, wanted)
	if err != nil {
		return api.TurnStarted{}, err
	}
	turn := api.TurnStarted{ExecutionRecordID: started.lease.Record.ID, AgentRevision: wanted.ref.Revision}
	if wanted.input.Overrides.Replay != nil {
		turn.Behaviour = api.Behaviour(wanted.body)
	}
	return turn, started.carry(ctx, detach)
}

// AnswerInSandbox stands in for the advisor of the current turn's consult.
func (r *Runner) AnswerInSandbox(ctx context.Context, who api.Principal, request api.SandboxAnswer) (api.None, error) {
	reply := api.GateReply{Text: request.Body.Text}
	if request.Body.Outcome == "declined" {
		reply.Decision = api.Decline
	}
	return api.None{}, r.settleInSandbox(ctx, who, request, reply)
}

// RunSandboxAdvisor lets the real advisor answer it.
func (r *Runner) RunSandboxAdvisor(ctx context.Context, who api.Principal, request api.SandboxAnswer) (api.None, error) {
	return api.None{}, r.settleInSandbox(ctx, who, request, api.GateReply{Decision: api.RunAdvisor})
}

func (r *Runner) settleInSandbox(ctx context.Context, who api.Principal, request api.SandboxAnswer, reply api.GateReply) error {
	session, err := r.sandboxes.Get(ctx, who, request.Session)
	if err != nil {
		return err
	}
	gate, err := r.gate(ctx, who, api.ConsultGate, api.GateRef{Gate: request.Operation})
	if err != nil {
		return err
	}
	// This route needs no right to answer gates, so it reaches no consult but the sandbox's own.
	turn, err := r.Runs.Get(ctx, who, api.RecordRef{Agent: session.Agent, Record: session.Run})
	if waiting := turn.WaitingFor; gate.Status == api.GatePending && (err != nil || waiting == nil || waiting.Gate.ID != gate.ID) {
		return exitcode.New(exitcode.NotFound, "gate_not_found", "The sandbox is not waiting on %q.", gate.ID).WithHint("Pass the operationId of its pending_consult frame.")
	}
	_, err = r.answerConsult(ctx, who, gate, reply)
	return err
}
