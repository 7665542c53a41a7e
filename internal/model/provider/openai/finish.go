package openai

import "strings"

// ending is what a finish reason comes to.
type ending int

const (
	unknownEnding ending = iota
	whole
	cutShort
	filtered
	gaveUp
)

// endingOf knows the reasons of OpenAI, and those that servers and gateways pass on from other APIs.
func endingOf(reason string) ending {
	reason = strings.ToLower(reason)
	switch reason {
	case "", "stop", "tool_calls", "tool_call", "function_call", "tool_use", "end", "end_turn", "stop_sequence",
		"eos", "eos_token", "complete", "completed", "finished", "normal":
		return whole
	case "length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded", "continuation":
		return cutShort
	case "safety", "refusal", "sensitive", "recitation", "blocklist", "prohibited_content", "spii", "guardrail_intervened":
		return filtered
	case "error", "abort", "network_error", "insufficient_system_resource":
		return gaveUp
	}
	// Gemini adds its own reason to OpenAI's.
	switch {
	case strings.Contains(reason, "malformed_function_call"):
		return gaveUp
	case strings.HasPrefix(reason, "content_filter"):
		return filtered
	}
	return unknownEnding
}
