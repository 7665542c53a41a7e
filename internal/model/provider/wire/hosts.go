package wire

import (
	"net/url"
	"slices"
	"strings"
)

// under reports whether an address's host is one of domains, or lies below one.
func under(address *url.URL, domains ...string) bool {
	host := "." + strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")
	return slices.ContainsFunc(domains, func(domain string) bool { return strings.HasSuffix(host, "."+domain) })
}

// AtOpenAI reports whether an address is OpenAI's own.
func AtOpenAI(address *url.URL) bool { return under(address, "api.openai.com") }

// AtAzureOpenAI reports whether an address is one at which Azure serves OpenAI's APIs.
func AtAzureOpenAI(address *url.URL) bool {
	return under(address, "openai.azure.com", "services.ai.azure.com", "cognitiveservices.azure.com", "api.cognitive.microsoft.com",
		"openai.azure.us", "cognitiveservices.azure.us", "openai.azure.cn", "cognitiveservices.azure.cn")
}

// AtVendor reports whether an address is OpenAI's or Azure's own.
func AtVendor(address *url.URL) bool { return AtOpenAI(address) || AtAzureOpenAI(address) }
