// Package template fills {{name}} placeholders in prompts. It makes one pass,
// so a value that holds braces stays text.
package template

import (
	"strings"
	"unicode"
)

// openingBraces stands for two braces that open no placeholder.
const openingBraces = `{{"{{"}}`

// Literal returns the template that expands to text.
func Literal(text string) string {
	if len(Names(text)) == 0 && !strings.Contains(text, openingBraces) {
		return text
	}
	return strings.ReplaceAll(text, "{{", openingBraces)
}

// Expand replaces each placeholder with value(name), where name is as written
// between the braces. Braces around anything but a name are literal.
func Expand(text string, value func(name string) string) string {
	var out strings.Builder
	for {
		closing := strings.Index(text, "}}")
		if closing < 0 {
			out.WriteString(text)
			return out.String()
		}
		opening := strings.LastIndex(text[:closing], "{{")
		if name := strings.TrimSpace(text[min(opening+2, closing):closing]); strings.HasSuffix(text[:closing+2], openingBraces) {
			out.WriteString(text[:closing+2-len(openingBraces)] + "{{")
		} else if opening >= 0 && IsName(name) {
			out.WriteString(text[:opening])
			out.WriteString(value(name))
		} else {
			out.WriteString(text[:closing+2])
		}
		text = text[closing+2:]
	}
}

// Names lists the placeholders in text, each once.
func Names(text string) []string {
	var names []string
	seen := map[string]bool{}
	Expand(text, func(name string) string {
		if !seen[name] {
			seen[name], names = true, append(names, name)
		}
		return ""
	})
	return names
}

// Parameter gives the parameter that a placeholder names.
func Parameter(name string) string { return strings.TrimPrefix(name, "param.") }

// IsName reports whether text can stand in a placeholder.
func IsName(text string) bool {
	for i, r := range text {
		inner := unicode.IsDigit(r) || unicode.IsMark(r) || r == '.' || r == '-'
		if !unicode.IsLetter(r) && r != '_' && (i == 0 || !inner) {
			return false
		}
	}
	return text != ""
}

// Calls lists the placeholders that call a tool, as {{web_search('x')}} and {{a | b()}} do on the hosted service.
// Expand leaves them as text. Braces that are written as openingBraces open none.
func Calls(text string) []string {
	var calls []string
	for _, after := range strings.Split(strings.ReplaceAll(text, openingBraces, ""), "{{")[1:] {
		inside, _, closed := strings.Cut(after, "}}")
		inside = strings.TrimSpace(inside)
		callee, _, opens := strings.Cut(inside, "(")
		isCall := closed && opens && strings.HasSuffix(inside, ")")
		for name := range strings.SplitSeq(callee, "|") {
			isCall = isCall && IsName(strings.TrimSpace(name))
		}
		if isCall {
			calls = append(calls, inside)
		}
	}
	return calls
}
