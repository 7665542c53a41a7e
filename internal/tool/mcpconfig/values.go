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
	reference = lazy.Regexp(`\$\{[^}]*\}|\{(?:env|file):[^}]*\}`)
	// Gemini needs no braces. A password may hold a $, so this is only for a name that follows a scheme.
	bareReference  = lazy.Regexp(`^\w+ \$[A-Z_][A-Z0-9_]+$`)
	wholeReference = lazy.Regexp(`^(?:\$\{(?:env:)?|\{env:)(\w+)\}$|^\$([A-Z_][A-Z_]+)$|^\$\{input:[^}]*\}$`)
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
		case reference().MatchString(text) || bareReference().MatchString(text):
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

// expandPath also reads a leading ~ as the home folder.
func expandPath(path, folder string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		path = "${HOME}" + path[1:]
	}
	return expandFolders(path, folder)
}

// expandFolders fills in the references that name a folder, and so no secret.
func expandFolders(text, folder string) string {
	pairs := []string{
		"${workspaceFolder}", folder, "${CLAUDE_PROJECT_DIR}", folder, "${workspaceRoot}", folder, "${workspacePath}", folder,
		"${CLAUDE_PLUGIN_ROOT}", folder, "${extensionPath}", folder,
		"${/}", string(os.PathSeparator), "${pathSeparator}", string(os.PathSeparator),
	}
	if home, err := os.UserHomeDir(); err == nil {
		pairs = append(pairs, "${userHome}", home, "${HOME}", home, "${env:HOME}", home, "{env:HOME}", home)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
