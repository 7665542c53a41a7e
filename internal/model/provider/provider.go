// Package provider lists the model providers, and connects to one by its id.
package provider

import (
	"slices"
	"strings"
)

// Scripted is the id of the provider that plays model.Settings.Script.
const Scripted = "scripted"

const (
	openAIID     = "openai"
	anthropicID  = "anthropic"
	openRouterID = "openrouter"
	ollamaID     = "ollama"
	googleID     = "google"
	deepSeekID   = "deepseek"
)

// Info describes a provider.
type Info struct {
	ID              string
	Name            string
	KeyVariable     string
	BaseURLVariable string
	DefaultBaseURL  string
	KeyOptional     bool
	BuiltInTools    []string // The tools that the provider runs itself.
}

// All lists every provider.
func All() []Info {
	return []Info{
		{ID: openAIID, Name: "OpenAI", KeyVariable: "OPENAI_API_KEY", BaseURLVariable: "OPENAI_BASE_URL",
			DefaultBaseURL: "https://api.openai.com/v1"},
		{ID: anthropicID, Name: "Anthropic", KeyVariable: "ANTHROPIC_API_KEY", BaseURLVariable: "ANTHROPIC_BASE_URL",
			DefaultBaseURL: "https://api.anthropic.com", BuiltInTools: []string{"web_search"}},
		{ID: openRouterID, Name: "OpenRouter", KeyVariable: "OPENROUTER_API_KEY", BaseURLVariable: "OPENROUTER_BASE_URL",
			DefaultBaseURL: "https://openrouter.ai/api/v1"},
		{ID: ollamaID, Name: "Ollama", KeyVariable: "OLLAMA_API_KEY", BaseURLVariable: "OLLAMA_BASE_URL",
			DefaultBaseURL: "http://localhost:11434/v1", KeyOptional: true},
		{ID: googleID, Name: "Google Gemini", KeyVariable: "GEMINI_API_KEY", BaseURLVariable: "GEMINI_BASE_URL",
			DefaultBaseURL: "https://generativelanguage.googleapis.com/v1beta/openai"},
		{ID: deepSeekID, Name: "DeepSeek", KeyVariable: "DEEPSEEK_API_KEY", BaseURLVariable: "DEEPSEEK_BASE_URL",
			DefaultBaseURL: "https://api.deepseek.com/v1"},
		{ID: Scripted, Name: "Scripted", KeyOptional: true},
	}
}

// Lookup finds a provider by its id.
func Lookup(id string) (Info, bool) {
	all := All()
	if at := slices.IndexFunc(all, func(info Info) bool { return info.ID == id }); at >= 0 {
		return all[at], true
	}
	return Info{}, false
}

// Endpoint is where a provider is reached. An empty BaseURL is its default.
type Endpoint struct {
	BaseURL string
	APIKey  string
}

// EndpointFromEnv reads the provider's own two variables and no others, so
// that one provider's key never travels to another's address.
func (i Info) EndpointFromEnv(getenv func(string) string) Endpoint {
	if i.ID == Scripted {
		return Endpoint{}
	}
	endpoint := Endpoint{BaseURL: strings.TrimSpace(getenv(i.BaseURLVariable)), APIKey: strings.TrimSpace(getenv(i.KeyVariable))}
	if endpoint.BaseURL == "" {
		endpoint.BaseURL = i.DefaultBaseURL
	}
	return endpoint
}
