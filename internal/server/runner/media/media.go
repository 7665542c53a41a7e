// Package media takes a run's files and its tools' images to the model. Journals hold only their digests.
package media

import (
	"fmt"
	"strings"

	"fruxon/internal/api/attached"
	"fruxon/internal/base/lazy"
	"fruxon/internal/base/picture"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/model/provider"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store/attachments"
)

// Prepare returns what a run keeps of its files, and the bytes to store: an image both as it came and as it is sent.
func Prepare(files []attached.File) ([]saved.Attachment, attachments.Bytes, error) {
	var kept []saved.Attachment
	contents := attachments.Bytes{}
	for _, file := range files {
		part, sent := model.Part{Kind: model.FilePart, Name: file.Name, MediaType: file.MediaType}, file.Data
		var loss string
		switch file.MediaType {
		case attached.Text:
			part.Tokens = model.Tokens(file.Name) + model.Tokens(string(sent))
		case attached.PDF:
			part.Tokens = pdfTokens(sent)
		default:
			var err error
			if sent, err = picture.Fit(sent); err != nil {
				return nil, nil, attached.ImageError(file.Name, err)
			}
			part.Kind, part.MediaType, part.Tokens = model.ImagePart, picture.Type(sent), model.ImageTokens
			loss = picture.Loss(file.Data, sent)
		}
		part.Digest = attached.Digest(sent)
		contents[file.Digest], contents[part.Digest] = file.Data, sent
		kept = append(kept, saved.Attachment{
			AttachmentRef: file.AttachmentRef, MediaType: file.MediaType, Sent: part, SentBytes: len(sent), Loss: loss,
		})
	}
	return kept, contents, nil
}

var pdfPage = lazy.Regexp(`/Type\s*/Page\b`)

// pdfTokens is a first guess, which the provider's count then corrects. A page is read as text and as an image.
func pdfTokens(data []byte) int64 {
	const tokensAPage, bytesAPage, mostCounted = 2000, 100 << 10, 10_000
	pages := len(pdfPage().FindAllIndex(data, mostCounted))
	if pages == 0 { // Their entries are compressed.
		pages = 1 + len(data)/bytesAPage
	}
	return int64(pages) * tokensAPage
}

// Check refuses, by name, the first of a run's files that a model is known not to take.
func Check(chosen engine.Choice, files []saved.Attachment) error {
	reading, total := provider.Reads(chosen.Provider, chosen.Model), 0
	for _, file := range files {
		if obstacle := reading.Obstacle(file.Sent); obstacle != "" {
			return exitcode.New(exitcode.Validation, unsupported, "%s cannot be sent %s: %s.", chosen, file.Name, obstacle).
				WithHint("Leave it out, convert it, or choose a model that takes it.")
		}
		if total += file.SentBytes; total > reading.MostBytes {
			return exitcode.New(exitcode.Validation, "attachment_too_large",
				"%s cannot be sent %s: a request may hold %d MiB of files.", chosen, file.Name, reading.MostBytes>>20).
				WithHint("Send fewer or smaller files.")
		}
	}
	return nil
}

const unsupported = "unsupported_capability"

// FitResult scales a tool's images. A note takes the place of one that would fail every later request.
func FitResult(output engine.Output) engine.Output {
	given := output.Images
	output.Images = nil
	for _, image := range given {
		data, err := picture.Fit(image.Data)
		if err != nil {
			output.Text = withNote(output.Text, "An image", err.Error())
			continue
		}
		if loss := picture.Loss(image.Data, data); loss != "" {
			output.Text = strings.TrimPrefix(output.Text+"\n[An image was "+loss+".]", "\n")
		}
		output.Images = append(output.Images, model.Image{MediaType: picture.Type(data), Digest: attached.Digest(data), Data: data})
	}
	return output
}

func withNote(text, what, why string) string {
	return strings.TrimPrefix(fmt.Sprintf("%s\n[%s was left out: %s.]", text, what, why), "\n")
}

// Split returns an entry as its journal keeps it, and the bytes that go beside it.
func Split(entry engine.Entry) (engine.Entry, attachments.Bytes) {
	if entry.Result == nil || len(entry.Result.Images) == 0 {
		return entry, nil
	}
	contents, result := attachments.Bytes{}, *entry.Result
	result.Images = nil
	for _, image := range entry.Result.Images {
		if image.Digest != "" {
			contents[image.Digest], image.Data = image.Data, nil
		}
		result.Images = append(result.Images, image)
	}
	entry.Result = &result
	return entry, contents
}
