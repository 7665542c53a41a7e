package pricing

import (
	"slices"
	"strings"
)

var vendors = []string{"anthropic", "deepseek", "google", "openai"}

// Window finds how many tokens a model's context holds. Unlike a price, that stays the
// same at a gateway or a cloud, so their spellings of a vendor's model are understood.
func Window(provider, model string) (tokens int64, known bool) {
	if entriesOf(provider) == nil {
		return 0, false // A local server chooses its own window, whatever the model could hold.
	}
	model = strings.ToLower(model)
	if window := find(provider, model).window; window > 0 {
		return window, true
	}
	name := vendorsName(model)
	for _, vendor := range vendors {
		if window := find(vendor, name).window; window > 0 {
			return window, true
		}
		// The data set has some windows only under OpenRouter's name for the model.
		if window := find("openrouter", vendor+"/"+name).window; window > 0 {
			return window, true
		}
	}
	withoutVariant, _, _ := strings.Cut(model, ":")
	window := find("openrouter", withoutVariant).window
	return window, window > 0
}

// vendorsName strips what other hosts put around a name, as in anthropic/NAME:nitro,
// us.anthropic.NAME-v1:0 and NAME@20251001.
func vendorsName(model string) string {
	name := model[strings.LastIndexByte(model, '/')+1:]
	name, _, _ = strings.Cut(name, ":")
	name, _, _ = strings.Cut(name, "@")
	words := strings.Split(name, ".")
	at := slices.IndexFunc(words, func(word string) bool { return slices.Contains(vendors, word) })
	if at < 0 {
		return name
	}
	name = strings.Join(words[at+1:], ".")
	return strings.TrimSuffix(strings.TrimSuffix(name, "-v1"), "-v2")
}
