package content

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

// PDF is the one type of document that providers read themselves.
const PDF = "application/pdf"

// RealType is the media type of a part. Providers reject one whose stated type is not its real one.
func RealType(part model.Part) string {
	if actual := http.DetectContentType(part.Data); sendable(actual) || actual == PDF {
		return actual
	}
	return part.MediaType
}

// DataURL holds data in an address.
func DataURL(mediaType string, data []byte) string {
	return "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(data)
}

// CheckPart refuses, by name, an image or a file of a user's message that a provider cannot be sent.
func CheckPart(provider string, part model.Part, takesImages, takesFiles bool) error {
	var obstacle string
	switch mediaType := RealType(part); {
	case part.Kind == model.TextPart:
		return nil
	case len(part.Data) == 0:
		obstacle = "it is empty"
	case part.Kind == model.ImagePart && !takesImages:
		obstacle = "this model takes no images"
	case part.Kind == model.ImagePart && !sendable(mediaType):
		obstacle = "only PNG, JPEG, GIF and WebP can be shown"
	case part.Kind == model.FilePart && !takesFiles:
		obstacle = "this model takes no files"
	case part.Kind == model.FilePart && mediaType != PDF:
		obstacle = "only PDF files can be read"
	default:
		return nil
	}
	name := cmp.Or(part.Name, part.MediaType)
	return exitcode.New(exitcode.Validation, "unsupported_capability", "%s cannot be sent the %s %q: %s.", provider, part.Kind, name, obstacle).
		WithHint("Leave it out, convert it, or choose a model that takes it.")
}

// WithTextFiles puts each text file into its message under its name, for the APIs whose only documents are PDFs.
func WithTextFiles(messages []model.Message) []model.Message {
	isTextFile := func(part model.Part) bool { return part.Kind == model.FilePart && part.MediaType == "text/plain" }
	messages = slices.Clone(messages)
	for i, message := range messages {
		if !slices.ContainsFunc(message.Parts, isTextFile) {
			continue
		}
		messages[i].Parts = slices.Clone(message.Parts)
		for at, part := range message.Parts {
			if isTextFile(part) {
				text := fmt.Sprintf("<file name=%q>\n%s\n</file>", part.Name, part.Data)
				messages[i].Parts[at] = model.Part{Kind: model.TextPart, Text: text}
			}
		}
	}
	return messages
}
