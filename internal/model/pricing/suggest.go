package pricing

import (
	"path"
	"slices"
	"strings"
	"time"
)

// otherWork holds the words that mark, in a name, a model that an agent cannot chat with.
var otherWork = []string{
	"embed", "embedding", "embeddings", "moderation", "decision", "computer", "robotics",
	"audio", "live", "lyria", "realtime", "transcribe", "tts", "whisper",
	"banana", "dall", "genie", "image", "imagen", "omni", "sora", "veo",
}

// withdrawn lists, by the UTC day from which that holds, the models that their vendor does not
// serve. It is kept by hand, as the data set marks few of them. A name is a pattern of path.Match.
var withdrawn = []struct {
	from   string
	models []string
}{
	{"", []string{
		"claude-2", "claude-3-*", "claude-v1", "claude-opus-4-[01]", "claude-sonnet-4-[05]",
		"deepseek-chat", "deepseek-reasoner", "deepseek-v3*", "deepseek-v4-flash",
		"gemini-1.*", "gemini-*-1.5*", "gemini-pro", "gemini-2.5-flash", "gemini-2.5-pro", "gemini-4-argon",
		"ada", "babbage*", "curie", "davinci*", "text-davinci-*", "chatgpt-4o-latest", "codex-mini", "o[134]", "o[134]-*",
		"gpt-3.5*", "gpt-4", "gpt-4-*", "gpt-4.1-nano", "gpt-4.5-preview", "gpt-4o-2024-05-13", "gpt-4o:extended",
		"gpt-5", "gpt-5-mini", "gpt-5-nano", "gpt-5-pro", "gpt-5.1-codex-mini", "gpt-5.3",
	}},
	{"2027-01-14", []string{"gpt-4.1*", "gpt-4o*"}},
	{"2027-01-22", []string{"claude-opus-4-5"}},
	{"2027-02-01", []string{"gpt-5.5-cyber-preview"}},
	{"2027-04-01", []string{"gpt-5.1", "gpt-5.3-codex", "gpt-5.4-nano"}},
	{"2027-05-07", []string{"gemini-3.1-flash-lite"}},
}

// notOnOffer holds the table's names that stand for a family, or for weights that others host.
var notOnOffer = []string{"ft:*", "*.ft-", "gpt-oss-*", "*-maas", "gemma-2-*"}

// Suits reports whether a model is worth suggesting for an agent at a time: it is not
// retired, and not made for embeddings, audio or images. Its price does not depend on this.
func Suits(provider, model string, at time.Time) bool {
	words := strings.FieldsFunc(strings.ToLower(model), func(r rune) bool { return r < 'a' || r > 'z' })
	if slices.ContainsFunc(words, func(word string) bool { return slices.Contains(otherWork, word) }) {
		return false
	}
	entry, day := find(provider, model), at.UTC().Format(time.DateOnly)
	for _, group := range withdrawn {
		if group.from <= day && matchesAny(group.models, entry.model) {
			return false
		}
	}
	return !entry.deprecated
}

// Models lists the models of a provider that the table prices, and that suit an agent at a time.
func Models(provider string, at time.Time) []string {
	var names []string
	for _, entry := range entriesOf(provider) {
		if len(entry.prices) > 0 && !matchesAny(notOnOffer, entry.model) && Suits(provider, entry.model, at) {
			names = append(names, entry.model)
		}
	}
	return names
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, err := path.Match(pattern, name)
		return err == nil && matches
	})
}
