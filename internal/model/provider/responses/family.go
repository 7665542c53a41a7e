package responses

import (
	"path"
	"strings"
)

// family is what a model's name tells of it. An Azure deployment or a local
// model can have any name, so a refusal has the last word: see concessions.
type family int

const (
	unknownFamily   family = iota
	plainFamily            // OpenAI's, and does not reason.
	reasoningFamily        // OpenAI's, and can reason.
)

func familyOf(modelID string) family {
	name := strings.ToLower(path.Base(modelID))
	switch {
	case numbered(name, "o"):
		return reasoningFamily
	case !numbered(name, "gpt-"):
		return unknownFamily
	case strings.HasPrefix(name, "gpt-3"), strings.HasPrefix(name, "gpt-4"), strings.Contains(name, "-chat"):
		return plainFamily
	}
	return reasoningFamily
}

// numbered reports whether name is prefix and then a digit.
func numbered(name, prefix string) bool {
	rest, found := strings.CutPrefix(name, prefix)
	return found && rest != "" && rest[0] >= '0' && rest[0] <= '9'
}
