package toolbox

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"fruxon/internal/model"
)

// Result is the outcome of one call, with known secrets masked.
type Result struct {
	Text       string          // All that the model should read, cut to an excerpt if long.
	Structured json.RawMessage // nil if there is none, or it is too long.
	Images     []model.Image
	IsError    bool
	// Unknown means that the call was sent but no readable answer came, so it
	// may have taken effect. IsError is then set too.
	Unknown bool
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
	return Result{Text: excerpt(fmt.Sprintf(format, args...)), IsError: true}
}

func readResult(answer json.RawMessage, secrets *masker) (Result, error) {
	var wire *wireResult
	if err := json.Unmarshal(answer, &wire); err != nil || wire == nil {
		return Result{}, unreadableAnswer("its answer is not an MCP tool result")
	}
	if wire.ResultType == "input_required" {
		return failedResult("The function asked for more input, which this client cannot give."), nil
	}
	result := Result{IsError: wire.IsError}
	var parts []string
	hasText := false
	for _, raw := range wire.Content {
		var block wireContent
		if json.Unmarshal(raw, &block) != nil {
			block = wireContent{} // Passed on as JSON, like any unknown kind.
		}
		hasText = hasText || block.Type == "text" && block.Text != ""
		if part := result.takeBlock(block, raw, secrets); part != "" {
			parts = append(parts, part)
		}
	}
	if len(wire.StructuredContent) > 0 && string(wire.StructuredContent) != "null" {
		structured := secrets.json(json.RawMessage(strings.ToValidUTF8(string(wire.StructuredContent), "\uFFFD")))
		if !hasText { // Servers should repeat it as text, but need not.
			parts = append(parts, string(structured))
		}
		if len(structured) <= longestText {
			result.Structured = structured
		}
	}
	// Cut only after masking, or half a secret could remain.
	result.Text = excerpt(strings.Join(parts, "\n"))
	return result, nil
}

// takeBlock returns a block's masked text, which for binary content says what it was.
func (r *Result) takeBlock(block wireContent, raw json.RawMessage, secrets *masker) string {
	switch resource := block.Resource; {
	case block.Type == "text":
		return secrets.text(block.Text)
	case block.Type == "image", block.Type == "audio":
		return secrets.text(r.takeBinary(block.Type, block.MIMEType, block.Data))
	case block.Type == "resource_link":
		return secrets.text(strings.TrimSpace(fmt.Sprintf("[link to %s: %s] %s", cmp.Or(block.Name, "a resource"), block.URI, block.Description)))
	case block.Type == "resource" && resource != nil && resource.Blob != "":
		return secrets.text(r.takeBinary("resource "+resource.URI, resource.MIMEType, resource.Blob))
	case block.Type == "resource" && resource != nil:
		return secrets.text("[resource "+resource.URI+"]\n") + secrets.text(resource.Text)
	}
	return string(secrets.json(raw))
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
		if len(data) > largestImage || len(r.Images) == mostImages {
			return fmt.Sprintf("[%s left out: a result may hold %d images of %d MiB each]", what, mostImages, largestImage>>20)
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

// excerpt keeps both ends of a long text, since a log's verdict comes last.
func excerpt(text string) string {
	if len(text) <= longestText {
		return text
	}
	head := strings.ToValidUTF8(text[:longestText*3/4], "")
	tail := strings.ToValidUTF8(text[len(text)-longestText/4:], "")
	return fmt.Sprintf("%s\n[truncated: %d of %d bytes left out here; ask for less to see them]\n%s",
		head, len(text)-len(head)-len(tail), len(text), tail)
}
