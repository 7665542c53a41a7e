package openai

import (
	"encoding/json"
	"fmt"

	"fruxon/internal/model"
	"fruxon/internal/model/provider/content"
)

type chatRequest struct {
	Model               string         `json:"model"`
	Messages            []message      `json:"messages"`
	Tools               []tool         `json:"tools,omitempty"`
	Stream              bool           `json:"stream"`
	StreamOptions       streamOptions  `json:"stream_options,omitzero"`
	Temperature         *float64       `json:"temperature,omitempty"`
	MaxTokens           int64          `json:"max_tokens,omitempty"`
	MaxCompletionTokens int64          `json:"max_completion_tokens,omitempty"`
	ReasoningEffort     string         `json:"reasoning_effort,omitempty"`
	Reasoning           routerThinking `json:"reasoning,omitzero"`
	ResponseFormat      responseFormat `json:"response_format,omitzero"`
}

type streamOptions struct {
	IncludeUsage bool `json:"include_usage"`
}

type routerThinking struct {
	Effort string `json:"effort"`
}

type tool struct {
	Type     string       `json:"type"`
	Function toolFunction `json:"function"`
}

type toolFunction struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
}

type message struct {
	Role       string     `json:"role"`
	Content    any        `json:"content"` // A string, a []part, or nil beside calls.
	ToolCalls  []sentCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	opaqueFields
}

// opaqueFields are the parts of its own message that a server wants back. They
// are stored in Turn.Opaque.
type opaqueFields struct {
	ReasoningContent *string         `json:"reasoning_content,omitempty"`
	Reasoning        string          `json:"reasoning,omitempty"`
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
	ExtraContent     json.RawMessage `json:"extra_content,omitempty"`
}

type sentCall struct {
	ID           string          `json:"id"`
	Type         string          `json:"type"`
	Function     sentFunction    `json:"function"`
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
}

type sentFunction struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// unsignedCall is the signature that Gemini takes for a call that another model made.
const unsignedCall = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`

func (c *Client) chatRequest(request model.Request, terms concessions) chatRequest {
	chat := chatRequest{
		Model:          c.model,
		Messages:       c.messages(request, terms),
		Stream:         true,
		StreamOptions:  streamOptions{IncludeUsage: !terms.noStreamOptions},
		Temperature:    c.settings.Temperature,
		ResponseFormat: c.responseFormat(request, terms),
	}
	if terms.newLimitName {
		chat.MaxCompletionTokens = c.settings.MaxTokens
	} else {
		chat.MaxTokens = c.settings.MaxTokens
	}
	if c.preset.router {
		chat.Reasoning.Effort = c.settings.ReasoningEffort
	} else {
		chat.ReasoningEffort = c.settings.ReasoningEffort
	}
	if c.cachesOnRequest() {
		markForCache(chat.Messages)
	}
	if chat.ResponseFormat.Type != "" && !c.formatAllowsCalls() {
		return chat // Several servers refuse tools beside a format.
	}
	for _, offered := range request.Tools {
		chat.Tools = append(chat.Tools, tool{"function", toolFunction{offered.Name, offered.Description, offered.InputSchema}})
	}
	return chat
}

func (c *Client) messages(request model.Request, terms concessions) []message {
	var messages []message
	if request.System != "" {
		messages = append(messages, message{Role: "system", Content: request.System})
	}
	for _, next := range request.Messages {
		switch {
		case len(next.Results) > 0:
			messages = append(messages, resultMessages(next.Results, !terms.noImages)...)
		case next.Turn == nil:
			messages = append(messages, message{Role: "user", Content: c.userContent(next)})
		// Several servers reject an assistant message that holds nothing.
		case next.Turn.Text != "" || next.Turn.WrittenCall != "" || len(next.Turn.ToolCalls) > 0:
			messages = append(messages, c.assistantMessage(*next.Turn))
		// Others reject two messages of the user in a row.
		case next.Turn.Flaw == model.EmptyReply:
			messages = append(messages, message{Role: "assistant", Content: "(no reply)"})
		}
	}
	return messages
}

func (c *Client) assistantMessage(turn model.Turn) message {
	own := turn.Provider == c.service.ID && turn.API == ""
	reply := message{Role: "assistant"}
	if text := turn.Text + turn.WrittenCall; text != "" {
		reply.Content = text
	}
	if own && json.Unmarshal(turn.Opaque, &reply.opaqueFields) != nil {
		reply.opaqueFields = opaqueFields{}
	}
	for i, call := range turn.ToolCalls {
		sent := sentCall{ID: call.ID, Type: "function", Function: sentFunction{call.Name, string(content.Arguments(call))}}
		if own {
			sent.ExtraContent = call.Opaque
		} else if i == 0 && c.preset.wantsSignature {
			sent.ExtraContent = json.RawMessage(unsignedCall)
		}
		reply.ToolCalls = append(reply.ToolCalls, sent)
	}
	if c.preset.wantsReasoning && reply.ReasoningContent == nil && len(turn.ToolCalls) > 0 {
		reply.ReasoningContent = new("")
	}
	return reply
}

// resultMessages answers each call. A tool message holds only text and nothing
// may come between two of them, so the images follow in a user message.
func resultMessages(results []model.ToolResult, takesImages bool) []message {
	var messages []message
	var pictures []part
	for _, result := range results {
		text, images := content.Result(result, takesImages)
		if result.IsError {
			text = "Error: " + text
		}
		if len(images) > 0 {
			text += "\n[The images of this result follow.]"
			pictures = append(pictures, part{Type: "text", Text: fmt.Sprintf("Images from the tool %s (call %s):", result.Name, result.CallID)})
		}
		for _, image := range images {
			pictures = append(pictures, part{Type: "image_url", ImageURL: imageURL{content.DataURL(image.MediaType, image.Data)}})
		}
		messages = append(messages, message{Role: "tool", ToolCallID: result.CallID, Content: text})
	}
	if len(pictures) > 0 {
		messages = append(messages, message{Role: "user", Content: pictures})
	}
	return messages
}
