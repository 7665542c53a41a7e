package anthropic

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"fruxon/internal/model"
)

type source struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      string `json:"data"`
}

func encoded(mediaType string, data []byte) source {
	return source{"base64", mediaType, base64.StdEncoding.EncodeToString(data)}
}

// userBlocks puts a note in place of a part that Claude cannot read, and warns of it:
// the part stays in its session, where a refusal would fail every later turn too.
func userBlocks(parts []model.Part) (blocks []block, warnings []string) {
	for _, part := range parts {
		if part.Kind == model.TextPart {
			if strings.TrimSpace(part.Text) != "" {
				blocks = append(blocks, block{Type: "text", Text: part.Text})
			}
			continue
		}
		attached, readable := attachment(part)
		if !readable {
			note := fmt.Sprintf("The %s %q (%s) was left out: Claude reads PNG, JPEG, GIF, WebP, PDF and UTF-8 text.",
				part.Kind, part.Name, part.MediaType)
			attached, warnings = block{Type: "text", Text: "[" + note + "]"}, append(warnings, note)
		}
		blocks = append(blocks, attached)
	}
	if len(blocks) == 0 {
		blocks = []block{{Type: "text", Text: "(empty message)"}} // The API rejects blank text.
	}
	return blocks, warnings
}

// attachment goes by the bytes first, as the API rejects a stated type that is not the real one.
func attachment(part model.Part) (block, bool) {
	stated, _, _ := strings.Cut(strings.ToLower(part.MediaType), ";")
	for _, mediaType := range []string{http.DetectContentType(part.Data), stated} {
		switch mediaType {
		case "image/png", "image/jpeg", "image/gif", "image/webp":
			return block{Type: "image", Source: encoded(mediaType, part.Data)}, len(part.Data) > 0
		case "application/pdf":
			return block{Type: "document", Title: part.Name, Source: encoded(mediaType, part.Data)}, len(part.Data) > 0
		}
	}
	text := cmp.Or(strings.TrimPrefix(string(part.Data), "\uFEFF"), "(empty file)")
	isText := part.Kind == model.FilePart && utf8.Valid(part.Data) && !bytes.Contains(part.Data, []byte{0})
	return block{Type: "document", Title: part.Name, Source: source{"text", "text/plain", text}}, isText
}
