package openai

import (
	"cmp"
	"slices"
	"strings"

	"fruxon/internal/model"
	"fruxon/internal/model/provider/content"
)

type part struct {
	Type         string       `json:"type"`
	Text         string       `json:"text,omitempty"`
	ImageURL     imageURL     `json:"image_url,omitzero"`
	File         file         `json:"file,omitzero"`
	CacheControl cacheControl `json:"cache_control,omitzero"`
}

type imageURL struct {
	URL string `json:"url"`
}

type file struct {
	Name string `json:"filename"`
	Data string `json:"file_data"`
}

type cacheControl struct {
	Type string `json:"type"`
}

// checkParts refuses what a user sent and the model cannot take. Unlike a tool's image, it cannot be left out.
func (c *Client) checkParts(request model.Request, terms concessions) error {
	for _, message := range request.Messages {
		for _, given := range message.Parts {
			if err := content.CheckPart(c.service.Name, given, !terms.noImages, !terms.noFiles); err != nil {
				return err
			}
		}
	}
	return nil
}

// userContent is a string unless the message needs parts, as older servers take nothing else.
func (c *Client) userContent(message model.Message) any {
	if !hasPart(message, model.ImagePart) && !hasPart(message, model.FilePart) {
		return message.Text()
	}
	var parts []part
	for _, given := range message.Parts {
		if given.Kind == model.TextPart {
			if given.Text != "" {
				parts = append(parts, part{Type: "text", Text: given.Text})
			}
			continue
		}
		address := content.DataURL(content.RealType(given), given.Data)
		if given.Kind == model.ImagePart || c.preset.filesAsImages {
			parts = append(parts, part{Type: "image_url", ImageURL: imageURL{address}})
		} else {
			parts = append(parts, part{Type: "file", File: file{cmp.Or(given.Name, "document.pdf"), address}})
		}
	}
	return parts
}

func hasPart(message model.Message, kind model.PartKind) bool {
	return slices.ContainsFunc(message.Parts, func(given model.Part) bool { return given.Kind == kind })
}

// cachesOnRequest is true for Claude through OpenRouter, which caches only up to a mark.
func (c *Client) cachesOnRequest() bool {
	wanted := c.settings.PromptCaching == nil || *c.settings.PromptCaching
	routed := c.preset.router || c.service.BaseURL.Hostname() == "openrouter.ai"
	return wanted && routed && strings.Contains(strings.ToLower(c.model), "claude")
}

// markForCache marks the system prompt, which every conversation shares, and the end of this one.
func markForCache(messages []message) {
	for i := range messages {
		if messages[i].Role != "system" && i < len(messages)-1 {
			continue
		}
		parts, _ := messages[i].Content.([]part)
		if text, _ := messages[i].Content.(string); text != "" {
			parts = []part{{Type: "text", Text: text}}
		}
		for at, last := range slices.Backward(parts) {
			if last.Type == "text" {
				parts[at].CacheControl.Type = "ephemeral"
				messages[i].Content = parts
				break
			}
		}
	}
}
