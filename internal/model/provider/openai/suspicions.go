package openai

import (
	"fmt"

	"fruxon/internal/model"
)

// suspicions names what looks wrong about a turn that is still usable.
func suspicions(request model.Request, turn model.Turn, terms concessions) []string {
	// Below this, no context window is too small.
	const smallestWindow = 2000
	var warnings []string
	if counted, sent := turn.Usage.InputTokens, fewestTokens(request); counted > 0 && sent > smallestWindow && counted < sent*2/3 {
		warnings = append(warnings, fmt.Sprintf("The server counted %d input tokens of at least %d sent, so it probably cut the prompt. "+
			"Raise its context window (for Ollama, OLLAMA_CONTEXT_LENGTH).", counted, sent))
	}
	if turn.Usage == (model.Usage{}) {
		warnings = append(warnings, "The server reported no token counts, so usage and cost leave this turn out.")
	}
	if terms.noImages && hasImages(request) {
		warnings = append(warnings, "The model takes no images, so those in tool results were left out.")
	}
	return warnings
}

// fewestTokens is a count that hardly any tokenizer gets under.
func fewestTokens(request model.Request) int64 {
	total := fewestIn(request.System)
	for _, message := range request.Messages {
		total += fewestIn(message.Text())
		if message.Turn != nil {
			total += fewestIn(message.Turn.Text)
		}
		for _, result := range message.Results {
			total += fewestIn(result.Text)
		}
	}
	for _, tool := range request.Tools {
		total += fewestIn(tool.Description)
	}
	return total
}

// fewestIn counts words, or for text without spaces a token every few bytes.
// Padding and rules, which take very few tokens, count once.
func fewestIn(text string) int64 {
	const mostBytesPerToken = 7
	var words, changes int64
	previous := byte(' ')
	for i := range len(text) {
		if text[i] > ' ' && previous <= ' ' {
			words++
		}
		if text[i] != previous {
			changes++
		}
		previous = text[i]
	}
	return max(words, changes/mostBytesPerToken)
}
