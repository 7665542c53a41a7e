package openai

import (
	"strings"

	"fruxon/internal/model/provider/toolschema"
)

// Preset is how one provider's Chat Completions differs from the others'.
type Preset struct {
	Dialect toolschema.Dialect
	// onlySeeing, if set, is in the name of each model that takes images.
	onlySeeing string
	// noFiles providers take no documents, and filesAsImages ones take them in an image's form.
	noFiles, filesAsImages bool
	// noSchema has JSON mode, but takes no output schema.
	noSchema bool
	// router takes reasoning as an object, and reports each turn's cost in USD.
	router bool
	// wantsReasoning rejects a turn with calls unless it has reasoning_content.
	wantsReasoning bool
	// wantsSignature rejects a turn with calls unless it has a thought signature.
	wantsSignature bool
	// modelPrefix comes before each id in the list of models, but not in requests.
	modelPrefix string
}

// The presets. The zero Preset suits OpenAI and other compatible servers.
var (
	OpenRouter = Preset{router: true}
	Google     = Preset{Dialect: toolschema.Gemini, wantsSignature: true, filesAsImages: true, modelPrefix: "models/"}
	DeepSeek   = Preset{onlySeeing: "deepseek-flash", noFiles: true, noSchema: true, wantsReasoning: true}
	Ollama     = Preset{noFiles: true}
)

// TakesImages reports whether nothing is known against showing a model an image.
func (p Preset) TakesImages(modelID string) bool { return strings.Contains(modelID, p.onlySeeing) }

// TakesFiles reports whether nothing is known against sending a PDF.
func (p Preset) TakesFiles() bool { return !p.noFiles }
