package provider

import (
	"slices"
	"strings"

	"fruxon/internal/model"
	"fruxon/internal/model/provider/content"
)

// Reading is what a model is known to take besides text. A server may still refuse more.
type Reading struct {
	Images, PDFs bool
	// MostBytes of files, once in base64, leave room for the text of the provider's largest request.
	MostBytes int
}

// Reads says what a model takes.
func Reads(providerID, modelName string) Reading {
	preset := presetOf(providerID)
	reading := Reading{Images: preset.TakesImages(modelName), PDFs: preset.TakesFiles(), MostBytes: 20 << 20}
	if providerID == googleID {
		reading.MostBytes = 12 << 20
	}
	isFamily := func(family string) bool { return strings.HasPrefix(strings.TrimPrefix(modelName, "openai/"), family) }
	if slices.ContainsFunc([]string{"gpt-3.5", "gpt-oss", "o1-mini", "o3-mini"}, isFamily) {
		reading.Images = false
		reading.PDFs = providerID == openRouterID // It reads a PDF for a model that cannot.
	}
	return reading
}

// Obstacle says why a part cannot be sent, or is empty.
func (r Reading) Obstacle(part model.Part) string {
	switch {
	case part.Kind == model.ImagePart && !r.Images:
		return "it takes no images"
	case part.MediaType == content.PDF && !r.PDFs:
		return "it takes no PDF files"
	}
	return ""
}
