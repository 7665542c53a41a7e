package anthropic

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model"
	"fruxon/internal/model/provider/content"
)

type message struct {
	Role    string  `json:"role"`
	Content []block `json:"content"`
}

// block is a piece of content that we write, or one of the model's own.
type block struct {
	Type         string       `json:"type"`
	Text         string       `json:"text,omitempty"`
	ID           string       `json:"id,omitempty"`
	ToolUseID    string       `json:"tool_use_id,omitempty"`
	Content      []block      `json:"content,omitempty"`
	IsError      bool         `json:"is_error,omitempty"`
	Title        string       `json:"title,omitempty"`
	Source       source       `json:"source,omitzero"`
	CacheControl cacheControl `json:"cache_control,omitzero"`

	// verbatim, if set, is sent in place of the fields above.
	verbatim jsontext.Object
	from     *origin
}

func (b block) MarshalJSON() ([]byte, error) {
	if b.verbatim != nil {
		return b.verbatim.MarshalJSON()
	}
	type fields block
	return jsontext.Marshal(fields(b))
}

func (c *Client) messages(conversation []model.Message) (messages []message, warnings []string) {
	for _, next := range conversation {
		switch {
		case next.Turn != nil:
			messages = withBlocks(messages, "assistant", c.turnBlocks(*next.Turn)...)
		case len(next.Results) > 0:
			messages = withBlocks(messages, "user", resultBlocks(next.Results)...)
		default:
			blocks, leftOut := userBlocks(next.Parts)
			messages = withBlocks(withoutOpenSearches(messages), "user", blocks...)
			warnings = append(warnings, leftOut...)
		}
	}
	return messages, warnings
}

// withBlocks joins blocks to a last message of the same role: the parts of a paused turn are one message to the API.
func withBlocks(messages []message, role string, blocks ...block) []message {
	if last := len(messages) - 1; last >= 0 && messages[last].Role == role {
		messages[last].Content = append(messages[last].Content, blocks...)
	} else if len(blocks) > 0 {
		messages = append(messages, message{role, blocks})
	}
	return messages
}

// turnBlocks returns the blocks that the model wrote, or builds them for a turn of another provider.
func (c *Client) turnBlocks(turn model.Turn) []block {
	stored, ours := c.recordOf(turn)
	if !ours {
		stored.Blocks = []jsontext.Object{{{Key: "type", Value: jsontext.Of("text")}, {Key: "text", Value: jsontext.Of(turn.Text)}}}
	}
	from := &origin{boundTo: stored.BoundTo, afterRefusal: stored.AfterRefusal, otherModel: turn.Model != "" && turn.Model != c.model}
	var blocks []block
	for _, fields := range withCalls(stored.Blocks, turn.ToolCalls) {
		text := func(key string) string { return jsontext.Text(fields.Get(key)) }
		if text("type") == "text" && strings.TrimSpace(text("text")) == "" {
			continue // The API writes blank text, but does not take it back.
		}
		blocks = append(blocks, block{Type: text("type"), ID: text("id"), ToolUseID: text("tool_use_id"), verbatim: fields, from: from})
	}
	return blocks
}

// withCalls makes the tool_use blocks say what calls does, since the results answer those.
// A repeated call may have been dropped since the blocks were stored, and any call renamed.
func withCalls(stored []jsontext.Object, calls []model.ToolCall) []jsontext.Object {
	isCall := func(fields jsontext.Object) bool { return jsontext.Text(fields.Get("type")) == "tool_use" }
	surplus := -len(calls)
	for _, fields := range stored {
		if isCall(fields) {
			surplus++
		}
	}
	var blocks []jsontext.Object
	for _, fields := range stored {
		switch {
		case !isCall(fields):
			blocks = append(blocks, fields)
		case len(calls) == 0, surplus > 0 && !sameCall(fields, calls[0]):
			surplus--
		default:
			blocks, calls = append(blocks, withCall(fields, calls[0])), calls[1:]
		}
	}
	for _, call := range calls {
		blocks = append(blocks, withCall(jsontext.Object{{Key: "type", Value: jsontext.Of("tool_use")}}, call))
	}
	return blocks
}

func sameCall(fields jsontext.Object, call model.ToolCall) bool {
	return jsontext.Text(fields.Get("name")) == call.Name && jsontext.Equal(fields.Get("input"), content.Arguments(call))
}

func withCall(fields jsontext.Object, call model.ToolCall) jsontext.Object {
	fields = fields.With("id", jsontext.Of(legalID(call.ID)))
	return fields.With("name", jsontext.Of(call.Name)).With("input", content.Arguments(call))
}

// withoutOpenSearches drops the searches that an earlier run stopped in the
// middle of. Once the user speaks again, the API rejects one that has no result.
func withoutOpenSearches(messages []message) []message {
	for i := len(messages) - 1; i >= 0; i-- {
		if messages[i].Role != "assistant" {
			continue
		}
		answered := map[string]bool{}
		for _, b := range messages[i].Content {
			answered[b.ToolUseID] = true
		}
		messages[i].Content = slices.DeleteFunc(messages[i].Content, func(b block) bool { return b.Type == "server_tool_use" && !answered[b.ID] })
		if len(messages[i].Content) == 0 {
			return slices.Delete(messages, i, i+1)
		}
		break
	}
	return messages
}

func resultBlocks(results []model.ToolResult) []block {
	var blocks []block
	for _, result := range results {
		answer := block{Type: "tool_result", ToolUseID: legalID(result.CallID), IsError: result.IsError}
		// A failed result may hold only text.
		if result.IsError && len(result.Images) > 0 {
			answer.IsError, result.Text = false, "Error: "+result.Text
		}
		text, images := content.Result(result, true)
		if text != "" {
			answer.Content = append(answer.Content, block{Type: "text", Text: text})
		}
		for _, image := range images {
			answer.Content = append(answer.Content, block{Type: "image", Source: encoded(image.MediaType, image.Data)})
		}
		blocks = append(blocks, answer)
	}
	return blocks
}

// legalID replaces a call id of another provider that the API would reject, such as functions.f:0.
func legalID(id string) string {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	if id != "" && strings.Trim(id, allowed) == "" {
		return id
	}
	hash := sha256.Sum256([]byte(id))
	return fmt.Sprintf("call_%x", hash[:8])
}
