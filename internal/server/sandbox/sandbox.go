// Package sandbox holds sessions in which an agent is tried with its sends blocked, and tells what it did.
package sandbox

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/base/redact"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/access"
	"fruxon/internal/server/answering"
	"fruxon/internal/server/directory"
	"fruxon/internal/server/firing"
	"fruxon/internal/server/history"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store"
	"fruxon/internal/server/store/runs"
	"fruxon/internal/server/store/sandboxes"
	"fruxon/internal/server/toolset"
)

// Service serves every workspace.
type Service struct {
	Stores    *store.All
	Runner    *runner.Runner
	Door      access.Door
	Tools     toolset.Kinds
	Directory directory.Directory
	Answering answering.Service
	History   history.Service
	Firing    firing.Service
}

func (s Service) sessions() sandboxes.Store[sandboxSettings] {
	return sandboxes.Store[sandboxSettings]{DB: s.Stores.DB}
}

// sandboxSettings is what a sandbox gives each of its turns. Its JSON is a storage format.
type sandboxSettings struct {
	KeepMemory bool `json:"keepMemory,omitempty"`
	// A fork has the speaker, end user, parameters and history of the run that it goes back to.
	Speaker       saved.Speaker       `json:"speaker,omitzero"`
	EndUser       string              `json:"endUser,omitempty"`
	Parameters    api.Values          `json:"parameters,omitempty"`
	History       []runs.Prior        `json:"history,omitempty"`
	CallerHistory saved.CallerHistory `json:"callerHistory,omitempty"`
	Secrets       []redact.Secret     `json:"secrets,omitempty"` // They stay secret whatever a draft says of its parameters.
	// Told is the resting place up to which a live stream has sent the turns.
	Told string `json:"told,omitempty"`
}

type sandbox = sandboxes.Session[sandboxSettings]

func describeSandbox(session sandbox) api.Sandbox {
	status := "OPEN"
	if session.Closed {
		status = "CLOSED"
	}
	return api.Sandbox{SessionID: session.ID, AgentID: session.Agent, KeepMemory: session.Settings.KeepMemory, Status: status}
}

// OpenSandbox starts a session with no history.
func (s Service) OpenSandbox(ctx context.Context, who api.Principal, request api.Payload[api.NewSandbox]) (api.Sandbox, error) {
	if _, err := s.Stores.Agents.Get(ctx, who, api.AgentRef{Agent: request.Body.AgentID}); err != nil {
		return api.Sandbox{}, err
	}
	session, err := s.sessions().Open(ctx, who, request.Body.AgentID, sandboxSettings{KeepMemory: request.Body.KeepMemory})
	return describeSandbox(session), err
}

// GetSandbox returns one of the caller's sandboxes.
func (s Service) GetSandbox(ctx context.Context, who api.Principal, ref api.SandboxRef) (api.Sandbox, error) {
	session, err := s.sessions().Get(ctx, who, ref.Session)
	return describeSandbox(session), err
}

// CloseSandbox ends a session, any turn that is still open in it, and its tool servers.
func (s Service) CloseSandbox(ctx context.Context, who api.Principal, ref api.SandboxRef) (api.Sandbox, error) {
	session, err := s.sessions().Close(ctx, who, ref.Session)
	if err != nil {
		return api.Sandbox{}, err
	}
	defer s.Tools.Servers.Drop(session.ID)
	if session.TurnOpen {
		_, err = s.Runner.Cancel(ctx, who, api.RecordRef{Agent: session.Agent, Record: session.Run})
		if exitcode.Is(err, exitcode.Conflict) {
			err = nil // It has ended since.
		}
	}
	return describeSandbox(session), err
}

// SandboxDraft says which draft a turn with the draft policy would run.
func (s Service) SandboxDraft(ctx context.Context, who api.Principal, query api.SandboxDraftQuery) (api.SandboxDraft, error) {
	session, err := s.sessions().Get(ctx, who, query.Session)
	if err != nil {
		return api.SandboxDraft{}, err
	}
	draft, deployed, err := s.Stores.LatestDraft(ctx, who, session.Agent, query.BaseRevision)
	if draft == nil {
		return api.SandboxDraft{BaseRevision: deployed}, err
	}
	return api.SandboxDraft{HasDraft: true, BaseRevision: draft.BaseRevision, OnCurrentRevision: draft.BaseRevision == deployed}, err
}

// AnswerInSandbox stands in for the advisor of the current turn's consult.
func (s Service) AnswerInSandbox(ctx context.Context, who api.Principal, request api.SandboxAnswer) (api.None, error) {
	reply := api.GateReply{Text: request.Body.Text}
	if request.Body.Outcome == "declined" {
		reply.Decision = api.Decline
	}
	return api.None{}, s.settleInSandbox(ctx, who, request, reply)
}

// RunSandboxAdvisor lets the real advisor answer it.
func (s Service) RunSandboxAdvisor(ctx context.Context, who api.Principal, request api.SandboxAnswer) (api.None, error) {
	return api.None{}, s.settleInSandbox(ctx, who, request, api.GateReply{Decision: api.RunAdvisor})
}

func (s Service) settleInSandbox(ctx context.Context, who api.Principal, request api.SandboxAnswer, reply api.GateReply) error {
	session, err := s.sessions().Get(ctx, who, request.Session)
	if err != nil {
		return err
	}
	gate, err := s.Answering.ToSettle(ctx, who, api.ConsultGate, api.GateRef{Gate: request.Operation})
	if err != nil {
		return err
	}
	// This route needs no right to answer gates, so it reaches no consult but the sandbox's own.
	turn, err := s.Stores.Runs.Get(ctx, who, api.RecordRef{Agent: session.Agent, Record: session.Run})
	waitsOnGate := err == nil && turn.WaitingFor != nil && turn.WaitingFor.Gate.ID == gate.ID
	if gate.Status == api.GatePending && !waitsOnGate {
		return exitcode.New(exitcode.NotFound, "gate_not_found", "The sandbox is not waiting on %q.", gate.ID).
			WithHint("Pass the operationId of its pending_consult frame.")
	}
	_, err = s.Answering.SettleConsult(ctx, who, gate, reply)
	return err
}
