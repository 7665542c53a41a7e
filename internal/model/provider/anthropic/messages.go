package anthropic

import (
	"crypto/sha256"
	"encoding/json"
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
	Type         string          `json:"type"`
	Text         string          `json:"text,omitempty"`
	ID           string          `json:"id,omitempty"`
	Name         string          `json:"name,omitempty"`
	Input        json.RawMessage `json:"input,omitempty"`
	ToolUseID    string          `json:"tool_use_id,omitempty"`
	Content      []block         `json:"content,omitempty"`
	IsError      bool            `json:"is_error,omitempty"`
	Source       imageSource     `json:"source,omitzero"`
	CacheControl cacheControl    `json:"cache_control,omitzero"`

	// verbatim, if set, is sent in place of the fields above.
	verbatim jsontext.Object
}

type imageSource struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

func (b block) MarshalJSON() ([]byte, error) {
	if b.verbatim != nil {
		return b.verbatim.MarshalJSON()
	}
	type fields block
	return jsontext.Marshal(fields(b))
}

func (c *Client) messages(conversation []model.Message) []message {
	var messages []message
	for _, next := range conversation {
		role := "user"
		var blocks []block
		switch {
		case next.Turn != nil:
			role, blocks = "assistant", c.turnBlocks(*next.Turn)
		case len(next.Results) > 0:
			blocks = resultBlocks(next.Results)
		default:
			messages = withoutOpenSearches(messages)
			blocks = []block{{Type: "text", Text: next.Text}}
			if strings.TrimSpace(next.Text) == "" {
				blocks[0].Text = "(empty message)" // The API rejects blank text.
			}
		}
		// The parts of a paused turn are one message to the API.
		if last := len(messages) - 1; last >= 0 && messages[last].Role == role {
			messages[last].Content = append(messages[last].Content, blocks...)
		} else if len(blocks) > 0 {
			messages = append(messages, message{role, blocks})
		}
	}
	return messages
}

// turnBlocks returns the blocks that the model wrote, or builds them for a turn of another provider.
func (c *Client) turnBlocks(turn model.Turn) []block {
	var stored []jsontext.Object
	if turn.Provider == c.service.ID && json.Unmarshal(turn.Opaque, &stored) == nil {
		return replay(stored, turn.ToolCalls)
	}
	var blocks []block
	if strings.TrimSpace(turn.Text) != "" {
		blocks = append(blocks, block{Type: "text", Text: turn.Text})
	}
	for _, call := range turn.ToolCalls {
		blocks = append(blocks, block{Type: "tool_use", ID: legalID(call.ID), Name: call.Name, Input: content.Arguments(call)})
	}
	return blocks
}

func replay(stored []jsontext.Object, calls []model.ToolCall) []block {
	var blocks []block
	for _, fields := range stored {
		kind := jsontext.Text(fields.Get("type"))
		switch {
		case kind == "text" && jsontext.Text(fields.Get("text")) == "":
			continue // The API writes empty text, but does not take it back.
		case kind == "tool_use" && len(calls) == 0:
			continue
		case kind == "tool_use":
			// The engine may have renamed the call, and its result goes by that id.
			fields, calls = fields.With("id", jsontext.Of(legalID(calls[0].ID))), calls[1:]
		}
		blocks = append(blocks, block{Type: kind, ID: jsontext.Text(fields.Get("id")), ToolUseID: jsontext.Text(fields.Get("tool_use_id")), verbatim: fields})
	}
	return blocks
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
			answer.Content = append(answer.Content, block{Type: "image", Source: imageSource{"base64", image.MediaType, image.Data}})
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
