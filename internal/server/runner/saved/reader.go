package saved

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/api/attached"
	"fruxon/internal/base/redact"
	"fruxon/internal/engine"
	"fruxon/internal/model"
	"fruxon/internal/server/store/runs"
)

// Reader reads any run of a workspace. Its caller has checked who may see it.
type Reader struct {
	Runs      runs.Store
	Workspace string
}

// Run returns what a run was given.
func (r Reader) Run(ctx context.Context, id string) (run Run, err error) {
	if err := r.Runs.Input(ctx, r.Workspace, id, &run.Input); err != nil {
		return run, err
	}
	run.Body, err = api.ParseBody(run.Input.Body)
	return run, err
}

// Journal returns a run's entries in order.
func (r Reader) Journal(ctx context.Context, id string) ([]engine.Entry, error) {
	return runs.Journal[engine.Entry](ctx, r.Runs, r.Workspace, id)
}

// withoutSecrets keeps a run's secrets from the model itself, which could be asked to spell them any way at all.
func (r Reader) withoutSecrets(ctx context.Context, id string, entries []engine.Entry) ([]engine.Entry, error) {
	run, err := r.Run(ctx, id)
	if err != nil || len(run.Secrets()) == 0 {
		return entries, err
	}
	entries = redact.Value(run.Masker(), entries)
	for _, entry := range entries {
		if entry.Prompt != nil {
			entry.Prompt.User = run.ShownPrompt() // It hides the short ones too.
			for i, file := range entry.Prompt.Attachments {
				if file.MediaType == attached.Text {
					note := "[The earlier attachment " + file.Name + " was left out: it may hold another person's secrets.]"
					entry.Prompt.Attachments[i] = model.Part{Kind: model.TextPart, Text: note}
				}
			}
		}
		if entry.Turn != nil {
			entry.Turn.Opaque = nil // Encrypted reasoning cannot be masked.
		}
	}
	return entries, nil
}

// Result returns the closing frame of a run that completed.
func (r Reader) Result(ctx context.Context, id string) (result api.RunResult, err error) {
	err = r.Runs.LastFrame(ctx, r.Workspace, id, &result)
	return result, err
}
