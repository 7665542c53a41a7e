// Package history tells what runs did: their frames, traces, results, recordings and chats. It runs nothing.
package history

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store"
)

// Service serves every workspace.
type Service struct{ Stores *store.All }

func (s Service) reader(who api.Principal) saved.Reader {
	return saved.Reader{Runs: s.Stores.Runs, Workspace: who.Workspace}
}

// Follow emits a run's frames until it ends or pauses.
func (s Service) Follow(ctx context.Context, who api.Principal, request api.FollowRequest, emit func(api.Event) error) error {
	if err := s.AwaitSubtask(ctx, who, request.RecordRef); err != nil {
		return err
	}
	return s.Stores.Runs.Follow(ctx, who, request, emit)
}

// AwaitSubtask waits while a run is paused on an advisor's run that has been set going again.
func (s Service) AwaitSubtask(ctx context.Context, who api.Principal, ref api.RecordRef) error {
	record, err := s.Stores.Runs.Get(ctx, who, ref)
	if err != nil || record.WaitingFor == nil || record.WaitingFor.Subtask == nil {
		return err
	}
	subtask := api.FollowRequest{RecordRef: api.RecordRef(*record.WaitingFor.Subtask)}
	return s.Follow(ctx, who, subtask, func(api.Event) error { return nil })
}
