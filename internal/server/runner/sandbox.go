package runner

import (
	"cmp"
	"context"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/runs"
	"fruxon/internal/server/store/sandboxes"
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
