package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"html"
	"slices"
	"strconv"
	"strings"
	"time"

	"fruxon/internal/base/jsontext"
)

const maxErrorBody = 64 << 10

// fault is what a server said about a failure, in any of the shapes in use.
type fault struct {
	message    string
	status     int           // The HTTP status that the body itself names.
	retryDelay time.Duration // Gemini asks for a wait in the body.
	lowered    string        // The whole body, to look for known codes and phrases in.
}

// faultBody is both an error's envelope and the error within it.
type faultBody struct {
	Error    json.RawMessage `json:"error"`
	Message  json.RawMessage `json:"message"`
	Detail   json.RawMessage `json:"detail"`
	Code     json.RawMessage `json:"code"`
	Metadata struct {
		Raw json.RawMessage `json:"raw"` // OpenRouter: the words of the provider behind it.
	} `json:"metadata"`
	Details []struct {
		RetryDelay string `json:"retryDelay"`
	} `json:"details"`
}

func readFault(data []byte) fault {
	data = bytes.TrimSpace(data)
	found := fault{message: string(data), lowered: strings.ToLower(string(data))}
	if bytes.HasPrefix(data, []byte("<")) {
		found.message = pageText(string(data))
		return found
	}
	var list []json.RawMessage
	if json.Unmarshal(data, &list) == nil && len(list) > 0 {
		data = list[0] // Gemini wraps its error in an array.
	}
	// A field of an unexpected type is skipped, and the others still decode.
	var body faultBody
	_ = json.Unmarshal(data, &body)
	if inner := body.Error; bytes.HasPrefix(inner, []byte("{")) {
		body = faultBody{}
		_ = json.Unmarshal(inner, &body)
	}
	found.message = cmp.Or(jsontext.Text(body.Message), jsontext.Text(body.Error), jsontext.Text(body.Detail), found.message)
	if upstream := jsontext.Text(body.Metadata.Raw); upstream != "" {
		found.message += ": " + upstream
	}
	found.status, _ = strconv.Atoi(jsontext.Text(body.Code))
	for _, detail := range body.Details {
		if delay, err := time.ParseDuration(detail.RetryDelay); err == nil {
			found.retryDelay = delay
		}
	}
	return found
}

// pageText is the title of a gateway's HTML page, or else its words.
func pageText(page string) string {
	var words []string
	for piece := range strings.SplitSeq(page, "<") {
		tag, text, _ := strings.Cut(piece, ">")
		name, _, _ := strings.Cut(strings.ToLower(tag), " ")
		if name == "title" && strings.TrimSpace(text) != "" {
			return html.UnescapeString(text)
		}
		if name != "script" && name != "style" {
			words = append(words, text)
		}
	}
	return html.UnescapeString(strings.Join(words, " "))
}

func (f fault) mentions(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(f.lowered, phrase) })
}

// outOfQuota is a limit that waiting will not lift. Gemini words its limit per
// minute as OpenAI does an empty account, but adds a delay.
func (f fault) outOfQuota() bool {
	return f.mentions("insufficient_quota", "insufficient balance", "credit balance", "billing_hard_limit", "spend limit", "spend_limit", "perday", "per-day") ||
		f.mentions("exceeded your current quota") && f.retryDelay == 0
}

func (f fault) badKey() bool {
	return f.mentions("api_key_invalid", "invalid_api_key", "api key not valid", "valid api key", "api key expired", "incorrect api key")
}

func (f fault) unknownModel() bool {
	return f.mentions("model_not_found", "model not found", "model not exist", "not a valid model", "invalid model", "unknown model")
}

func (f fault) tooLong() bool {
	return f.mentions("context_length", "context length", "context size", "context window", "prompt is too long", "exceeds the maximum number of tokens",
		"input is too long", "maximum prompt length", "input tokens exceed")
}

// badInput knows the codes of a failed response that blame what was sent. They come with no status or type.
func (f fault) badInput() bool {
	return f.mentions(`"invalid_prompt"`, `"invalid_image`, `"invalid_base64_image"`, `"invalid_encrypted_content"`, `"image_`,
		`"unsupported_image`, `"empty_image_file"`, `_policy"`, `_policy_violation"`, `"data_residency_mismatch"`, `"content_filter"`)
}
