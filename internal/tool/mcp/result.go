package mcp

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"fruxon/internal/base/redact"
	"fruxon/internal/model"
)

// Result is the outcome of one call, with known secrets masked.
type Result struct {
	Text       string          // Its content or, with no text in that, its structured content.
	Structured json.RawMessage // nil if there is none, or it is too long.
	Images     []model.Image
	IsError    bool
	// Unknown means that the call was sent but no readable answer came, so it
	// may have taken effect. IsError is then set too.
	Unknown bool

	unsaid string // Structured content that Text does not repeat.
}

// ForModel is all that the model should read.
func (r Result) ForModel() string {
	if r.unsaid == "" {
		return r.Text
	}
	return r.Text + "\n" + r.unsaid
}

type wireResult struct {
	ResultType        string            `json:"resultType"`
	Content           []json.RawMessage `json:"content"`
	StructuredContent json.RawMessage   `json:"structuredContent"`
	IsError           bool              `json:"isError"`
}

// wireContent has the fields of every kind of content block, and of an embedded resource.
type wireContent struct {
	Type        string       `json:"type"`
	Text        string       `json:"text"`
	Data        string       `json:"data"`
	Blob        string       `json:"blob"`
	MIMEType    string       `json:"mimeType"`
	URI         string       `json:"uri"`
	Name        string       `json:"name"`
	Description string       `json:"description"`
	Resource    *wireContent `json:"resource"`
}

func failedResult(format string, args ...any) Result {
	return Result{Text: fmt.Sprintf(format, args...), IsError: true}
}

func readResult(answer json.RawMessage, secrets *redact.Masker) (Result, error) {
	var wire *wireResult
	if err := json.Unmarshal(answer, &wire); err != nil || wire == nil {
		return Result{}, unreadableAnswer("its answer is not an MCP tool result")
	}
	if wire.ResultType == "input_required" {
		return failedResult("The function asked for more input, which this client cannot give."), nil
	}
	result := Result{IsError: wire.IsError}
	var parts, texts []string
	blocks := make([]wireContent, len(wire.Content))
	for i, raw := range wire.Content {
		if json.Unmarshal(raw, &blocks[i]) != nil {
			blocks[i] = wireContent{} // Passed on as JSON, like any unknown kind.
		}
	}
	copies := binariesOf(blocks)
	wire.StructuredContent = copies.outOfStructure(wire.StructuredContent, wire.Content)
	for i, raw := range wire.Content {
		block := blocks[i]
		block.Text = copies.outOf(block.Text)
		if block.Type == "text" && block.Text != "" {
			texts = append(texts, block.Text)
		}
		if part := result.takeBlock(block, raw, secrets); part != "" {
			parts = append(parts, part)
		}
	}
	if len(wire.StructuredContent) > 0 && string(wire.StructuredContent) != "null" {
		structured := secrets.JSON(json.RawMessage(strings.ToValidUTF8(string(wire.StructuredContent), "\uFFFD")))
		if texts == nil { // Servers should repeat it as text, but need not.
			parts = append(parts, string(structured))
		} else if !repeats(texts, wire) {
			result.unsaid = string(structured)
		}
		if len(structured) <= longestStructure {
			result.Structured = structured
		}
	}
	result.Text = strings.Join(parts, "\n")
	return result, nil
}

// takeBlock returns a block's masked text, which for binary content says what it was.
func (r *Result) takeBlock(block wireContent, raw json.RawMessage, secrets *redact.Masker) string {
	switch resource := block.Resource; {
	case block.Type == "text":
		return secrets.Document(block.Text)
	case block.Type == "image", block.Type == "audio", block.Type == "blob":
		return secrets.Document(r.takeBinary(block.Type, block.MIMEType, block.Data))
	case block.Type == "resource_link":
		return secrets.Document(strings.TrimSpace(fmt.Sprintf("[link to %s: %s] %s", cmp.Or(block.Name, "a resource"), block.URI, block.Description)))
	case block.Type == "resource" && resource != nil && resource.Blob != "":
		return secrets.Document(r.takeBinary("resource "+resource.URI, resource.MIMEType, resource.Blob))
	case block.Type == "resource" && resource != nil:
		return secrets.Document("[resource "+resource.URI+"]\n") + secrets.Document(resource.Text)
	}
	return string(secrets.JSON(raw))
}

// takeBinary keeps the pictures that every provider accepts. It goes by the
// bytes, as one wrongly labelled picture would fail the whole model request.
func (r *Result) takeBinary(what, claimedType, encoded string) string {
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	if err != nil {
		return fmt.Sprintf("[%s left out: not base64]", what)
	}
	switch mediaType := http.DetectContentType(data); mediaType {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		if len(r.Images) == mostImages {
			return fmt.Sprintf("[%s left out: a result may hold %d images]", what, mostImages)
		}
		r.Images = append(r.Images, model.Image{MediaType: mediaType, Data: data})
		return fmt.Sprintf("[%s: %s, %d bytes]", what, mediaType, len(data))
	default:
		if strings.HasPrefix(claimedType, "text/") && utf8.Valid(data) {
			return fmt.Sprintf("[%s]\n%s", what, data)
		}
		return fmt.Sprintf("[%s left out: %s, %d bytes]", what, cmp.Or(claimedType, mediaType), len(data))
	}
}
