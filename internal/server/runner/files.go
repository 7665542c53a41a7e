package runner

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/api/attached"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/picture"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/model/provider"
	"fruxon/internal/server/runner/frames"
	"fruxon/internal/server/runner/media"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store/attachments"
)

// CheckFiles fails as Start would for a request's files. It is for a caller that starts several runs or none.
func CheckFiles(body api.Body, request Request) error {
	trial := &Run{Run: saved.Run{Body: body, Input: saved.Input{Parameters: maps.Clone(request.Input.Parameters)}}}
	_, err := trial.takeFiles(request.Attachments)
	return err
}

// takeFiles checks a request's files, and returns the bytes to store. An ASSET parameter is left with its file's name.
func (r *Run) takeFiles(given []api.Attachment) (contents attachments.Bytes, err error) {
	files, err := attached.Gather(given, r.Input.Parameters, r.Body.ParametersMetadata)
	if err != nil || len(files) == 0 {
		return nil, err
	}
	for _, file := range files {
		if file.Parameter != "" {
			r.Input.Parameters[file.Parameter] = jsontext.Of(file.Name)
		}
	}
	if r.Input.Attachments, contents, err = media.Prepare(files); err != nil {
		return nil, err
	}
	return contents, media.Check(frames.OwnModel(r.Body), r.Input.Attachments)
}

// sendingFiles returns the models that can take the run's files, each made to send them.
func (r *Run) sendingFiles(models []engine.Model, warn func(api.StatusEvent)) []engine.Model {
	if r.world.Traits().Free {
		return models
	}
	for _, file := range r.Input.Attachments {
		if file.Loss != "" {
			warn(api.StatusEvent{
				Status: "warning", Reason: "image_scaled", Message: fmt.Sprintf("The attachment %s was %s.", file.Name, file.Loss),
				Hint: fmt.Sprintf("Cut it into parts of at most %d pixels a side, and attach those.", picture.LongestSide),
			})
		}
	}
	models = slices.DeleteFunc(models, func(candidate engine.Model) bool {
		err := media.Check(candidate.Choice, r.Input.Attachments)
		if err == nil || candidate.Rank == 0 {
			return false
		}
		message := fmt.Sprintf("The fallback %s cannot take over: %s", candidate, exitcode.From(err).Message)
		warn(api.StatusEvent{Status: "warning", Reason: "fallback_unavailable", Message: message, Hint: exitcode.From(err).Hint})
		return true
	})
	read := func(ctx context.Context, digest string) ([]byte, error) {
		return r.runner.Attachments.Read(ctx, r.Who.Workspace, digest)
	}
	for i, one := range models {
		models[i].Client = &media.Sender{
			Model: one.Client, Reading: provider.Reads(one.Provider, one.Model), Read: read, HasOwn: len(r.Input.Attachments) > 0,
		}
	}
	return models
}
