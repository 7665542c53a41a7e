package providertest

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

type responsesRequest struct {
	Model     string     `json:"model"`
	Input     inputItems `json:"input"`
	Store     *bool      `json:"store"`
	Previous  string     `json:"previous_response_id"`
	Reasoning struct {
		Effort  string `json:"effort"`
		Summary string `json:"summary"`
	} `json:"reasoning"`
	Temperature     *float64 `json:"temperature"`
	MaxOutputTokens *int     `json:"max_output_tokens"`
	Tools           []struct {
		Name       string     `json:"name"`
		Strict     *bool      `json:"strict"`
		Parameters schemaNode `json:"parameters"`
	} `json:"tools"`
	Text struct {
		Format *outputFormat `json:"format"`
	} `json:"text"`
}

type inputItem struct {
	Type       string          `json:"type"`
	ID         string          `json:"id"`
	CallID     string          `json:"call_id"`
	Phase      string          `json:"phase"`
	Summary    json.RawMessage `json:"summary"`
	Ciphertext string          `json:"encrypted_content"`
}

type inputItems []inputItem

// UnmarshalJSON reads an input that is only text as no items.
func (items *inputItems) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return nil
	}
	return json.Unmarshal(data, (*[]inputItem)(items))
}

// responsesRefusal is how OpenAI's newest models refuse a request for a response, or nil.
// Three things that OpenAI takes are refused too, as they do quiet harm: storage,
// a tool that does not say whether it is strict, and a message that lost its phase.
func responsesRefusal(request Request) *Reply {
	var asked responsesRequest
	err := json.Unmarshal(request.Body, &asked)
	switch {
	case !isNewestGPT(asked.Model):
		return nil
	case err != nil:
		return openAIRefusal("", "Invalid type: %s.", err)
	case asked.Store == nil || *asked.Store || asked.Previous != "":
		return openAIRefusal("store", "This organization stores nothing: 'store' must be false, with no 'previous_response_id'.")
	case asked.MaxOutputTokens != nil && *asked.MaxOutputTokens < 16:
		return openAIRefusal("max_output_tokens", "Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16.")
	}
	for i, tool := range asked.Tools {
		switch {
		case tool.Name == "" || tool.Strict == nil:
			return openAIRefusal("tools", "Missing required parameter: 'tools[%d].name' or 'tools[%d].strict'.", i, i)
		case *tool.Strict && tool.Parameters.strictFault() != "":
			return openAIRefusal("tools", "Invalid schema for function '%s': %s.", tool.Name, tool.Parameters.strictFault())
		}
	}
	for _, refusal := range []*Reply{
		settingsRefusal(asked.Model, asked.Reasoning.Effort, asked.Temperature),
		asked.Text.Format.refusal("text.format.schema"),
		asked.Input.reasoningRefusal(request.Auth, asked.Reasoning.Effort != "none"),
		asked.Input.callsRefusal(),
	} {
		if refusal != nil {
			return refusal
		}
	}
	return nil
}

// answerOf is the number of the answer that an item came in, which its id holds.
func answerOf(id string) string {
	_, rest, _ := strings.Cut(id, "_")
	number, _, _ := strings.Cut(rest, "_")
	return number
}

func (items inputItems) reasoningRefusal(auth string, reasons bool) *Reply {
	seen := map[string]bool{"": true}
	for i, item := range items {
		followed := i+1 < len(items) && items[i+1].ID != "" && answerOf(items[i+1].ID) == answerOf(item.ID)
		switch {
		case item.ID != "" && seen[item.ID]:
			return openAIRefusal("input", "Duplicate item found with id %s.", item.ID)
		case item.Type == "message" && item.ID != "" && item.Phase == "":
			return openAIRefusal("input", "Missing required parameter: 'input[%d].phase'.", i)
		case item.Type != "reasoning" && item.ID != "" && reasons && !seen["rs_"+answerOf(item.ID)]:
			return openAIRefusal("input", "Item '%s' of type '%s' was provided without its required 'reasoning' item.", item.ID, item.Type)
		case item.Type != "reasoning":
		case !strings.HasPrefix(string(item.Summary), "["):
			return openAIRefusal("input", "Missing required parameter: 'input[%d].summary'.", i)
		case item.Ciphertext == "":
			refusal := openAIRefusal("input", "Item with id '%s' not found. Items are not persisted when `store` is set to false.", item.ID)
			refusal.Status = http.StatusNotFound
			return refusal
		case item.Ciphertext != ciphertext(item.ID, auth):
			return openAIRefusal("input", "The encrypted content for item %s could not be verified.", item.ID)
		case !followed:
			return openAIRefusal("input", "Item '%s' of type 'reasoning' was provided without its required following item.", item.ID)
		}
		seen[item.ID] = true
	}
	return nil
}

func (items inputItems) callsRefusal() *Reply {
	var open []string
	for _, item := range items {
		at := slices.Index(open, item.CallID)
		switch {
		case item.Type == "function_call":
			open = append(open, item.CallID)
		case item.Type != "function_call_output":
		case at < 0:
			return openAIRefusal("input", "No tool call found for function call output with call_id %s.", item.CallID)
		default:
			open = slices.Delete(open, at, at+1)
		}
	}
	if len(open) > 0 {
		return openAIRefusal("input", "No tool output found for function call %s.", open[0])
	}
	return nil
}
