package responses

import (
	"encoding/json"

	"fruxon/internal/model"
)

// fewestOutputTokens is the lowest limit that OpenAI takes on this API.
const fewestOutputTokens = 16

type request struct {
	Model           string           `json:"model"`
	Instructions    string           `json:"instructions,omitempty"`
	Input           []any            `json:"input"`
	Tools           []tool           `json:"tools,omitempty"`
	Store           bool             `json:"store"`
	Stream          bool             `json:"stream"`
	Include         []string         `json:"include,omitempty"`
	Reasoning       reasoningOptions `json:"reasoning,omitzero"`
	Temperature     *float64         `json:"temperature,omitempty"`
	MaxOutputTokens int64            `json:"max_output_tokens,omitempty"`
	Text            *textOptions     `json:"text,omitempty"`

	hasReasoning    bool // Input holds encrypted reasoning.
	hasResultImages bool
}

type reasoningOptions struct {
	Effort  string `json:"effort,omitempty"`
	Summary string `json:"summary,omitempty"`
}

type tool struct {
	Type        string          `json:"type"`
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
	// Strict is sent as false. Left out, the server tightens the schema, and the model fills every optional argument.
	Strict bool `json:"strict"`
}

func (c *Client) request(asked model.Request, terms terms) request {
	history := newInput(c.service.ID, asked.Messages, terms)
	sent := request{
		Model:           c.model,
		Instructions:    asked.System,
		Input:           history.items,
		Stream:          !terms.noStream,
		Reasoning:       reasoningOptions{Effort: c.settings.ReasoningEffort},
		MaxOutputTokens: c.settings.MaxTokens,
		hasReasoning:    history.hasReasoning,
		hasResultImages: history.hasResultImages,
	}
	for _, offered := range asked.Tools {
		sent.Tools = append(sent.Tools,
			tool{Type: "function", Name: offered.Name, Description: offered.Description, Parameters: offered.InputSchema})
	}
	family, effort := familyOf(c.model), c.settings.ReasoningEffort
	toldToReason := effort != "" && effort != "none"
	mayReason := toldToReason || effort == "" && (family == reasoningFamily || history.hasReasoning)
	if mayReason && !terms.noSummary {
		sent.Reasoning.Summary = "auto"
	}
	if family != plainFamily && !terms.noInclude {
		sent.Include = []string{"reasoning.encrypted_content"}
	}
	if !toldToReason && !terms.noTemperature {
		sent.Temperature = c.settings.Temperature
	}
	if terms.higherLimit {
		sent.MaxOutputTokens = fewestOutputTokens
	}
	if !terms.noSchema {
		sent.Text = c.textOptions(asked, !terms.notStrict)
	}
	return sent
}
