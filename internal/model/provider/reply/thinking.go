package reply

import "strings"

// thinkingTag is how one family of models marks its thinking.
type thinkingTag struct {
	open, close string
	// ordinary tags are words that a prompt may ask for as part of the reply. No chat template opens one.
	ordinary bool
}

var thinkingTags = []thinkingTag{
	{open: "<think>", close: "</think>"},
	{open: "<thinking>", close: "</thinking>", ordinary: true},
	{open: "<thought>", close: "</thought>", ordinary: true},
	{open: "<reasoning>", close: "</reasoning>", ordinary: true},
	{open: "<seed:think>", close: "</seed:think>"},
	{open: "[THINK]", close: "[/THINK]"},
	{open: "◁think▷", close: "◁/think▷"},
	{open: "<|begin_of_thought|>", close: "<|end_of_thought|>"},
	{open: "<|START_THINKING|>", close: "<|END_THINKING|>"},
	{open: "<|channel>thought", close: "<channel|>"},
	{open: "<|channel|>analysis<|message|>", close: "<|end|>"},
}

// replyHeader follows the thinking of gpt-oss.
const replyHeader = "<|start|>assistant<|channel|>final<|message|>"

// readsAsProse reports whether what follows a tag goes on with a sentence about it.
func readsAsProse(after string) bool {
	if len(after) > 1 && after[0] == ' ' {
		return after[1] >= 'a' && after[1] <= 'z'
	}
	return after != "" && strings.IndexByte(",.;:)'\"`", after[0]) >= 0
}

// endsThinking reports whether a closing tag that nothing opened stands where thinking would end, and not inside a sentence.
func endsThinking(before, after string) bool {
	if readsAsProse(after) {
		return false
	}
	if sentence, spaced := strings.CutSuffix(before, " "); spaced {
		return sentence == "" || strings.ContainsAny(sentence[len(sentence)-1:], ".!?\n")
	}
	return !strings.HasSuffix(before, "(")
}
