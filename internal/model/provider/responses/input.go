package responses

import (
	"cmp"

	"fruxon/internal/model"
	"fruxon/internal/model/provider/content"
)

type message struct {
	Type    string `json:"type"`
	Role    string `json:"role"`
	Content any    `json:"content"` // A string or a []part.
	Phase   string `json:"phase,omitempty"`
}

type part struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	ImageURL string `json:"image_url,omitempty"`
	Detail   string `json:"detail,omitempty"`
	Filename string `json:"filename,omitempty"`
	FileData string `json:"file_data,omitempty"`
}

type functionCall struct {
	Type      string `json:"type"`
	CallID    string `json:"call_id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type functionOutput struct {
	Type   string `json:"type"`
	CallID string `json:"call_id"`
	Output any    `json:"output"` // A string or a []part.
}

// input is a conversation as the API's items.
type input struct {
	items           []any
	hasReasoning    bool
	hasResultImages bool
	ids             map[string]bool // Of the items so far. The API refuses one that repeats.
}

func newInput(providerID string, messages []model.Message, terms terms) input {
	outputs := make([]output, len(messages))
	reasoningFrom := 0
	for i, next := range messages {
		if next.Turn != nil && next.Turn.Provider == providerID {
			outputs[i] = outputOf(*next.Turn)
		}
		if outputs[i].Afresh {
			reasoningFrom = i
		}
	}
	in := input{items: []any{}, ids: map[string]bool{}}
	for i, next := range messages {
		switch {
		case next.Turn != nil:
			in.addTurn(*next.Turn, outputs[i], i >= reasoningFrom && !terms.noEarlierReasoning)
		case next.FromUser():
			in.items = append(in.items, userMessage(next))
		}
		for _, result := range next.Results {
			in.addResult(result, !terms.noImages)
		}
	}
	return in
}

// checkParts refuses, by name, an image or a file that the API cannot carry.
func checkParts(provider string, messages []model.Message) error {
	for _, next := range messages {
		for _, given := range next.Parts {
			if err := content.CheckPart(provider, given, true, true); err != nil {
				return err
			}
		}
	}
	return nil
}

func userMessage(from model.Message) message {
	var parts []part
	onlyText := true
	for _, given := range from.Parts {
		switch {
		case given.Kind == model.ImagePart:
			parts, onlyText = append(parts, imagePart(content.RealType(given), given.Data)), false
		case given.Kind == model.FilePart:
			data := content.DataURL(content.RealType(given), given.Data)
			file := part{Type: "input_file", Filename: cmp.Or(given.Name, "file.pdf"), FileData: data}
			parts, onlyText = append(parts, file), false
		case given.Text != "":
			parts = append(parts, part{Type: "input_text", Text: given.Text})
		}
	}
	if onlyText {
		return message{Type: "message", Role: "user", Content: from.Text()}
	}
	return message{Type: "message", Role: "user", Content: parts}
}

func (in *input) addResult(result model.ToolResult, takesImages bool) {
	text, images := content.Result(result, takesImages)
	if result.IsError {
		text = "Error: " + text // The API has no flag for it.
	}
	answer := functionOutput{Type: "function_call_output", CallID: result.CallID, Output: text}
	if len(images) > 0 {
		var parts []part
		if text != "" {
			parts = append(parts, part{Type: "input_text", Text: text})
		}
		for _, image := range images {
			parts = append(parts, imagePart(image.MediaType, image.Data))
		}
		answer.Output, in.hasResultImages = parts, true
	}
	in.items = append(in.items, answer)
}

func imagePart(mediaType string, data []byte) part {
	return part{Type: "input_image", ImageURL: content.DataURL(mediaType, data), Detail: "auto"}
}
