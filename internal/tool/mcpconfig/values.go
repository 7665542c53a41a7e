package mcpconfig

import (
	"encoding/json"
	"os"
	"strings"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/lazy"
)

// Value is a variable or header that a server is given.
type Value struct {
	Name string
	// Inline is the value, if the file holds all of it. It is never to be shown.
	Inline string
	// Refers is the variable that stands for the whole value, if one does.
	Refers string
	// Composed marks a value that has references among other text, or a default.
	Composed bool
}

var (
	reference      = lazy.Regexp(`\$\{[^}]*\}`)
	wholeReference = lazy.Regexp(`^\$\{(?:env:)?(\w+)\}$|^\$([A-Z_][A-Z_]+)$|^\$\{input:[^}]*\}$`)
)

func readValues(object jsontext.Object, folder string) ([]Value, error) {
	var values []Value
	for _, member := range object {
		text, isScalar := scalar(member.Value)
		if !isScalar && string(member.Value) != "null" {
			return nil, unsupported("A value in its env or headers is not text.").WithHint("Write each value as a string.")
		}
		text = expandFolders(text, folder)
		value := Value{Name: member.Key}
		switch whole := wholeReference().FindStringSubmatch(text); {
		case whole != nil:
			value.Refers = whole[1] + whole[2]
		case reference().MatchString(text):
			value.Composed = true
		default:
			value.Inline = text
		}
		values = append(values, value)
	}
	return values, nil
}

// scalar takes a number or boolean as it is written.
func scalar(raw json.RawMessage) (string, bool) {
	if len(raw) == 0 || strings.IndexByte("{[n", raw[0]) >= 0 {
		return "", false
	}
	return jsontext.Text(raw), true
}

// expandFolders fills in the references that name a folder, and so no secret.
func expandFolders(text, folder string) string {
	pairs := []string{"${workspaceFolder}", folder, "${CLAUDE_PROJECT_DIR}", folder}
	if home, err := os.UserHomeDir(); err == nil {
		pairs = append(pairs, "${userHome}", home, "${HOME}", home, "${env:HOME}", home)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
