package pricing

import (
	"slices"
	"strings"
	"testing"
)

func TestTheTableIsWellFormed(t *testing.T) {
	for _, provider := range vendors {
		if names := Models(provider, day(t, Date)); len(names) == 0 || !slices.IsSorted(names) {
			t.Errorf("%s lists %v", provider, names)
		}
		for _, entry := range entriesOf(provider) {
			for i, row := range entry.prices {
				if err := (Prices{entry.model: row.price()}).Check(); err != nil {
					t.Error(err)
				}
				if i > 0 && row.from <= entry.prices[i-1].from {
					t.Errorf("the rows of %s are out of order", entry.model)
				}
			}
		}
	}
}

// A cap in dollars is refused on a model with no price, so losing one would break a user's runs.
func TestAModelThatHadAPriceKeepsOne(t *testing.T) {
	for provider, models := range map[string]string{
		"anthropic": `claude-fable-5 claude-fable-5-1 claude-fable-5-2 claude-haiku-4-5 claude-haiku-5-5 claude-mythos-5-2
			claude-opus-4-5 claude-opus-4-6 claude-opus-4-7 claude-opus-4-8 claude-opus-5 claude-opus-5-5 claude-sonnet-4-5
			claude-sonnet-4-6 claude-sonnet-5 claude-sonnet-5-5`,
		"deepseek": `deepseek-flash deepseek-v4-flash deepseek-v4-pro`,
		"google": `gemini-2.5-flash gemini-2.5-flash-lite gemini-3-flash-preview gemini-3.1-flash-lite gemini-3.1-pro-preview
			gemini-3.5-flash gemini-3.5-flash-lite gemini-3.6-flash gemini-3.7-flash gemini-3.8-flash gemini-4-argon
			gemini-4-carbon gemini-4-hydrogen gemini-4-neon`,
		"openai": `gpt-4.1 gpt-4.1-mini gpt-4.1-nano gpt-4o gpt-4o-2024-05-13 gpt-4o-mini gpt-5 gpt-5-mini gpt-5-nano gpt-5.1 gpt-5.2
			gpt-5.4 gpt-5.4-mini gpt-5.4-nano gpt-5.5 gpt-5.6 gpt-5.6-luna gpt-5.6-sol gpt-5.6-terra gpt-6-astra gpt-6-luna
			gpt-6-sol gpt-6.1-sol gpt-6.1-terra gpt-6.2-astra gpt-6.2-sol gpt-6.3-astra o3 o4-mini`,
	} {
		for model := range strings.FieldsSeq(models) {
			if price, found := Lookup(provider, model, day(t, Date)); !found || *price.Output == 0 {
				t.Errorf("%s has no price", model)
			}
		}
	}
}

func TestWindows(t *testing.T) {
	for _, test := range []struct {
		provider, model string
		want            int64
	}{
		{"anthropic", "claude-opus-5-6", 1_000_000},
		{"anthropic", "anthropic.claude-opus-5-6", 1_000_000},
		{"anthropic", "us.anthropic.claude-haiku-4-5-20251001-v1:0", 200_000},
		{"anthropic", "arn:aws:bedrock:us-east-1:1:inference-profile/global.anthropic.claude-opus-4-6-v1", 1_000_000},
		{"anthropic", "claude-haiku-4-5@20251001", 200_000},
		{"openai", "gpt-5.4-mini-2026-03-17", 400_000},
		{"openai", "openai.gpt-5.4", 1_050_000},
		{"openai", "GPT-4o", 128_000},
		{"openai", "gpt-35-turbo", 16_385},
		{"openai", "claude-haiku-4-5", 200_000},
		{"google", "models/gemini-3.1-pro-preview", 1_048_576},
		{"openrouter", "anthropic/claude-opus-5.6", 1_000_000},
		{"openrouter", "openai/gpt-4o:nitro", 128_000},
		{"openai", "gpt-5.5-mini", 0},
		{"openai", "", 0},
		{"ollama", "gpt-oss-20b", 0},
	} {
		if got, known := Window(test.provider, test.model); got != test.want || known != (test.want > 0) {
			t.Errorf("%s %s: got %d, %v, want %d", test.provider, test.model, got, known, test.want)
		}
	}
}

func TestWhatIsNotSuggestedKeepsItsPrice(t *testing.T) {
	for provider, models := range map[string][]string{
		"anthropic": {"claude-3-haiku", "claude-sonnet-4-5", "claude-opus-4-1-20250805"},
		"deepseek":  {"deepseek-chat"},
		"google":    {"gemini-2.0-flash", "gemini-embedding-001", "gemini-3.8-flash-tts", "gemini-3-pro-image-preview"},
		"openai":    {"gpt-3.5-turbo", "o3", "text-embedding-3-small", "gpt-audio", "gpt-image-1.5"},
	} {
		for _, model := range models {
			_, priced := Lookup(provider, model, day(t, Date))
			suggested := Suits(provider, model, day(t, Date)) || slices.Contains(Models(provider, day(t, Date)), model)
			if !priced || suggested {
				t.Errorf("%s: priced %v, suggested %v", model, priced, suggested)
			}
		}
	}
	if !Suits("openai", "gpt-4o", day(t, "2027-01-13")) || Suits("openai", "gpt-4o", day(t, "2027-01-14")) {
		t.Error("gpt-4o is not suggested up to the day of its retirement")
	}
	if !Suits("openai", "a-model-newer-than-the-table", day(t, Date)) {
		t.Error("an unknown model is hidden")
	}
}
