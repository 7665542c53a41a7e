package provider_test

import (
	"encoding/json"
	"strings"
	"testing"

	"fruxon/internal/model"
	"fruxon/internal/model/provider"
)

func TestRefusedSettings(t *testing.T) {
	const cold, off, budget = `{"temperature":0}`, `{"reasoningEffort":"none"}`, `{"thinkingBudget":2000}`
	for _, c := range []struct{ provider, model, settings, want string }{
		{"anthropic", "claude-opus-5-6", `{"reasoningEffort":"xhigh"}`, ""},
		{"anthropic", "claude-opus-5-6", `{"temperature":2,"reasoningEffort":"none","thinkingBudget":9}`,
			"temperature reasoningEffort thinkingBudget"},
		{"anthropic", "claude-opus-4-7", cold, "temperature"},
		{"anthropic", "claude-opus-4-10", cold, "temperature"},
		{"anthropic", "Claude-Sonnet-7-20280101", cold, "temperature"},
		{"anthropic", "us.anthropic.claude-opus-5-6-v1:0", cold, "temperature"},
		{"openrouter", "anthropic/claude-opus-4.7:nitro", cold, "temperature"},
		{"anthropic", "claude-opus-4-6", cold, ""},
		{"anthropic", "claude-opus-4-20250514", cold, ""},
		{"anthropic", "anthropic.claude-3-7-sonnet-20250219-v1:0", cold, ""},
		{"anthropic", "our-alias", cold, ""},
		{"ollama", "claude-opus-5-6", cold, ""},
		{"anthropic", "claude-fable-5", off, "reasoningEffort"},
		{"anthropic", "claude-opus-5-5", off, "reasoningEffort"},
		{"anthropic", "claude-sonnet-5-6", off, "reasoningEffort"},
		{"anthropic", "claude-sonnet-5-5", off, ""},
		{"anthropic", "claude-opus-5", off, ""},
		{"anthropic", "claude-haiku-5-5", off, ""},
		{"anthropic", "claude-sonnet-5", budget, "thinkingBudget"},
		{"openrouter", "anthropic/claude-sonnet-5", budget, ""},
		{"anthropic", "claude-haiku-4-5", budget, ""},
		{"anthropic", "claude-haiku-4-5", `{"thinkingBudget":2000,"maxTokens":2000}`, "thinkingBudget"},
		{"anthropic", "claude-haiku-4-5", `{"thinkingBudget":1023,"temperature":0.5}`, "temperature thinkingBudget"},
		{"anthropic", "claude-haiku-4-5", `{"reasoningEffort":"low","temperature":1}`, "reasoningEffort"},
		{"anthropic", "claude-sonnet-4-6", `{"reasoningEffort":"xhigh","temperature":0}`, "temperature reasoningEffort"},
		{"openai", "gpt-6.2-astra", off, "reasoningEffort"},
		{"openai", "gpt-6.1-sol", off, "reasoningEffort"},
		{"openai", "gpt-6-sol", `{"reasoningEffort":"none","temperature":0}`, ""},
		{"openai", "gpt-6-sol", cold, "temperature"},
		{"openai", "gpt-5.4-mini", cold, ""},
		{"openai", "gpt-5-mini", `{"reasoningEffort":"minimal"}`, ""},
		{"openai", "gpt-4o", `{"reasoningEffort":"low","temperature":0}`, "reasoningEffort"},
		{"openai", "gpt-oss-20b", `{"reasoningEffort":"low","temperature":0}`, ""},
	} {
		var settings model.Settings
		if err := json.Unmarshal([]byte(c.settings), &settings); err != nil {
			t.Fatal(err)
		}
		var fields []string
		for _, refusal := range provider.RefusedSettings(c.provider, c.model, settings) {
			fields = append(fields, refusal.Field)
		}
		equal(t, c.model+" "+c.settings, strings.Join(fields, " "), c.want)
	}
}
