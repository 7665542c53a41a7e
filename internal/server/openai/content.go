package openai

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"fruxon/internal/api"
)

// part is one piece of a message's content.
type part struct {
	Type    string `json:"type"`
	Text    string `json:"text"`
	Refusal string `json:"refusal"`
	Image   struct {
		URL string `json:"url"`
	} `json:"image_url"`
	File struct {
		Name string `json:"filename"`
		Data string `json:"file_data"`
	} `json:"file"`
}

func readMessage(at string, given api.CompletionMessage) (api.HistoryMessage, error) {
	message := api.HistoryMessage{Role: given.Role, Text: given.Refusal}
	const ownTools = "Send only what the user and the agent said. An agent calls its own tools, on the server."
	switch {
	case given.Role == "tool" || given.Role == "function":
		return message, unsupported(at+".role", "is "+given.Role).WithHint(ownTools)
	case len(given.ToolCalls) > 0 || given.FunctionCall != nil:
		return message, unsupported(at+".tool_calls", "cannot be honoured by an agent").WithHint(ownTools)
	case given.Role == "developer":
		message.Role = api.SystemRole
	case given.Role != api.SystemRole && given.Role != api.UserRole && given.Role != api.AssistantRole:
		return message, invalid(at+".role", "is not known").WithHint("Use system, developer, user or assistant.")
	}
	if given.Content == nil || json.Unmarshal(given.Content, &message.Text) == nil {
		return message, nil
	}
	var parts []part
	if json.Unmarshal(given.Content, &parts) != nil {
		return message, invalid(at+".content", "is neither text nor a list of parts").WithHint("Send it as OpenAI's reference shows.")
	}
	var texts []string
	for i, one := range parts {
		if one.Type == "text" || one.Type == "refusal" {
			texts = append(texts, cmp.Or(one.Text, one.Refusal))
			continue
		}
		place := fmt.Sprintf("%s.content[%d]", at, i)
		file, err := one.attachment(place, len(message.Attachments)+1)
		if err != nil {
			return message, err
		}
		if message.Role != api.UserRole {
			return message, invalid(place, "is a file, in a message that is not the user's").WithHint("Move it to a user's message.")
		}
		message.Attachments = append(message.Attachments, file)
	}
	message.Text = strings.Join(texts, "\n")
	return message, nil
}

// attachment takes only bytes that came with the request. To fetch an address would let any key reach the server's network.
func (p part) attachment(at string, number int) (api.Attachment, error) {
	switch p.Type {
	case "image_url":
		data, inline := base64Of(p.Image.URL)
		if !inline {
			return api.Attachment{}, unsupported(at+".image_url", "is not a data: URL in base64").
				WithHint("This server fetches nothing. Send the image as data:image/png;base64,....")
		}
		return api.Attachment{Name: fmt.Sprint("image-", number), Data: data}, nil
	case "file":
		if p.File.Data == "" {
			return api.Attachment{}, unsupported(at+".file", "has no file_data").WithHint("This server has no file ids. Send the bytes in base64.")
		}
		data, _ := base64Of(p.File.Data)
		name := p.File.Name[strings.LastIndexAny(p.File.Name, `/\`)+1:]
		return api.Attachment{Name: cmp.Or(name, fmt.Sprint("file-", number)), Data: data}, nil
	}
	return api.Attachment{}, unsupported(at+".type", fmt.Sprintf("is %.40q", p.Type)).WithHint("Use text, image_url or file.")
}

// base64Of returns the content of a data: URL, and any other text as it is.
func base64Of(address string) (data string, inline bool) {
	head, data, found := strings.Cut(address, ",")
	if head = strings.ToLower(head); found && strings.HasPrefix(head, "data:") && strings.HasSuffix(head, ";base64") {
		return data, true
	}
	return address, false
}
