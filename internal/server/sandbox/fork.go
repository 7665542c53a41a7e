package sandbox

import (
	"cmp"
	"context"

	"fruxon/internal/api"
	"fruxon/internal/engine"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store/runs"
)

// Fork opens a sandbox just before the run that a message belongs to.
func (s Service) Fork(ctx context.Context, who api.Principal, request api.Payload[api.NewFork]) (api.Fork, error) {
	agent := request.Body.AgentID
	message, err := s.Stores.Topics.Message(ctx, who, agent, request.Body.AnchorMessageID.String())
	if err != nil {
		return api.Fork{}, err
	}
	record, err := s.Stores.Runs.Get(ctx, who, api.RecordRef{Agent: agent, Record: message.ExecutionRecordID})
	if err != nil {
		return api.Fork{}, err
	}
	if err := s.Door.MayFork(ctx, who, agent, record.StartedBy); err != nil {
		return api.Fork{}, err
	}
	reader := saved.Reader{Runs: s.Stores.Runs, Workspace: who.Workspace}
	run, err := reader.Run(ctx, record.ID)
	if err != nil {
		return api.Fork{}, err
	}
	priors, err := reader.Priors(ctx, run.Input)
	if err != nil {
		return api.Fork{}, err
	}
	// A trigger's run has its creator's name, and its sender's secrets.
	settings := forkOf(run, priors, record.StartedBy == who.User && record.Trigger == nil)
	settings.EndUser = record.UserID
	earlier, err := reader.History(ctx, saved.Input{History: settings.History, CallerHistory: settings.CallerHistory})
	if err != nil {
		return api.Fork{}, err
	}
	session, err := s.sessions().Open(ctx, who, agent, settings)
	fork := api.Fork{
		SessionID: session.ID, ParticipantID: cmp.Or(settings.Speaker.ID, api.Tester), TargetSessionID: message.SessionID,
		PrefillText: run.ShownPrompt(), Attachments: run.ShownAttachments(),
	}
	if fork.Attachments != nil {
		fork.AttachedTo = &api.RecordKey{Agent: agent, Record: record.ID}
	}
	for _, said := range engine.Conversation(earlier) {
		if said.FromUser() || said.Turn != nil && len(said.Turn.ToolCalls) == 0 {
			fork.CopiedMessages++
		}
	}
	return fork, err
}

// forkOf gives a fork the secrets of its run only if they are the caller's own.
func forkOf(run saved.Run, priors []runs.Prior, own bool) sandboxSettings {
	settings := sandboxSettings{
		Speaker: run.Input.Speaker, Parameters: run.Input.Parameters, History: priors, Secrets: run.Secrets(),
		CallerHistory: run.Input.CallerHistory,
	}
	if own {
		return settings
	}
	settings.Parameters, settings.Secrets = run.ShownParameters(), nil
	settings.CallerHistory = run.HistoryForOthers()
	for i := range settings.History {
		settings.History[i].Masked = true
	}
	return settings
}
