package history

import (
	"context"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/api/attached"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store/attachments"
)

func filesOf(run saved.Run) []saved.Attachment {
	return append(run.Input.CallerHistory.Files(), run.Input.Attachments...)
}

// Attachment returns a file of a run, or of an earlier one that it saw. In text, the run's secrets are masked.
func (s Service) Attachment(ctx context.Context, who api.Principal, query api.AttachmentQuery) (api.Attachment, error) {
	record, err := s.Stores.Runs.Get(ctx, who, query.RecordRef)
	if err != nil {
		return api.Attachment{}, err
	}
	run, err := s.reader(who).Run(ctx, record.ID)
	if err != nil {
		return api.Attachment{}, err
	}
	priors, err := s.reader(who).Priors(ctx, run.Input)
	if err != nil {
		return api.Attachment{}, err
	}
	isWanted := func(file saved.Attachment) bool { return file.Digest == query.Digest }
	for ; !slices.ContainsFunc(filesOf(run), isWanted); priors = priors[1:] {
		if len(priors) == 0 {
			return api.Attachment{}, attachments.NotFound(query.Digest)
		}
		if run, err = s.reader(who).Run(ctx, priors[0].Run); err != nil {
			return api.Attachment{}, err
		}
	}
	kept := filesOf(run)[slices.IndexFunc(filesOf(run), isWanted)]
	file := attached.File{AttachmentRef: kept.AttachmentRef, MediaType: kept.MediaType}
	if file.Data, err = s.Stores.Attachments.Read(ctx, who.Workspace, kept.Digest); err != nil {
		return api.Attachment{}, err
	}
	if file.Name = run.Masker().Text(file.Name); file.MediaType == attached.Text {
		file.Data = []byte(run.Masker().Text(string(file.Data)))
	}
	return file.Encoded(), nil
}
