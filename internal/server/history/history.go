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
	record, err := s.awaitSubtask(ctx, who, request.RecordRef)
	if err != nil {
		return err
	}
	return s.Stores.Runs.Follow(ctx, who, record, request.After, emit)
}

// awaitSubtask waits while a run is paused on an advisor's run that has been set going again, and then returns its record.
func (s Service) awaitSubtask(ctx context.Context, who api.Principal, ref api.RecordRef) (api.Record, error) {
	record, err := s.Stores.Runs.Get(ctx, who, ref)
	if err != nil || record.WaitingFor == nil || record.WaitingFor.Subtask == nil {
		return record, err
	}
	subtask := api.FollowRequest{RecordRef: api.RecordRef(*record.WaitingFor.Subtask)}
	if err := s.Follow(ctx, who, subtask, func(api.Event) error { return nil }); err != nil {
		return record, err
	}
	return s.Stores.Runs.Get(ctx, who, ref)
}
