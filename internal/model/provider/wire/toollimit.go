package wire

import (
	"net/url"

	"fruxon/internal/exitcode"
)

// ReasonTooManyTools is the reason of a request that offers more functions than its provider takes.
const ReasonTooManyTools = "too_many_tools"

// OfferFewerTools is the next step for ReasonTooManyTools.
const OfferFewerTools = "Name only the functions that the agent needs in definition.tools, in place of whole servers in definition.mcpServers."

// openAIChatTools is the most functions in one request to OpenAI's Chat Completions.
const openAIChatTools = 128

// toolLimit is the most functions that one Chat Completions request may offer, or zero
// where no limit is known. The provider openai stands for any server, so there the host decides.
func toolLimit(providerID string, address *url.URL) int {
	switch {
	case AtVendor(address):
		return openAIChatTools
	case providerID == "deepseek", under(address, "api.deepseek.com", "api.groq.com"):
		return 128
	case providerID == "google", under(address, "generativelanguage.googleapis.com"):
		return 512
	}
	return 0
}

// CheckToolCount refuses a Chat Completions request that is known to offer too many functions.
func (s Service) CheckToolCount(count int) error {
	limit := toolLimit(s.ID, s.BaseURL)
	if limit == 0 || count <= limit {
		return nil
	}
	return exitcode.New(exitcode.Validation, ReasonTooManyTools, "The agent offers %d functions, and %s takes at most %d.", count, s.Name, limit).
		WithHint(OfferFewerTools)
}

func (f fault) tooManyTools() bool {
	return f.mentions("'tools': array too long", "'tools' : maximum number of items", "'tools': maximum number of items",
		"function declarations can be specified", "too many tools", "maximum tools limit", "maximum number of tools")
}
