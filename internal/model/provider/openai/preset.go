package openai

import "fruxon/internal/model/provider/toolschema"

// Preset is how one provider's Chat Completions differs from the others'.
type Preset struct {
	Dialect toolschema.Dialect
	// textOnly providers take no images.
	textOnly bool
	// router takes reasoning as an object, and reports each turn's cost in USD.
	router bool
	// wantsReasoning rejects a turn with calls unless it has reasoning_content.
	wantsReasoning bool
	// wantsSignature rejects a turn with calls unless it has a thought signature.
	wantsSignature bool
	// modelPrefix comes before each id in the list of models, but not in requests.
	modelPrefix string
}

// The presets. The zero Preset suits OpenAI, Ollama and other compatible servers.
var (
	OpenRouter = Preset{router: true}
	Google     = Preset{Dialect: toolschema.Gemini, wantsSignature: true, modelPrefix: "models/"}
	DeepSeek   = Preset{textOnly: true, wantsReasoning: true}
)
