// Package plaintext makes text from anywhere short, and harmless to show.
package plaintext

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Excerpt puts text on one line of at most limit characters.
func Excerpt(text string, limit int) string {
	var runes []rune
	for word := range strings.FieldsSeq(text) {
		if len(runes) > 0 {
			runes = append(runes, ' ')
		}
		for _, r := range word {
			if runes = append(runes, r); len(runes) > limit {
				return string(runes[:limit-1]) + "…"
			}
		}
	}
	return string(runes)
}

// Safe spells out the characters that a terminal would obey.
func Safe(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, drivesTerminal) {
		return text
	}
	return string(Defuse([]byte(strings.ReplaceAll(text, "\r\n", "\n")), nil))
}

// drivesTerminal covers control characters, and the bidirectional embeddings,
// overrides and isolates, which reorder what follows them.
func drivesTerminal(r rune) bool {
	return unicode.IsControl(r) && r != '\n' && r != '\t' || r >= 0x202a && r <= 0x202e || r >= 0x2066 && r <= 0x2069
}

// Defuse spells out what a terminal would obey, except where data goes on with one of
// the allowed sequences. It returns data itself if that is harmless.
func Defuse(data []byte, allowed []string) []byte {
	var safe []byte
	copied := 0
	for at := 0; at < len(data); {
		if c := data[at]; c >= ' ' && c <= '~' {
			at++
			continue
		}
		r, size := utf8.DecodeRune(data[at:])
		switch {
		case r == utf8.RuneError && size == 1: // A terminal may take a lone byte for a control.
			safe, copied = utf8.AppendRune(append(safe, data[copied:at]...), r), at+size
		case drivesTerminal(r) && !startsWithAny(data[at:], allowed):
			safe, copied = fmt.Appendf(append(safe, data[copied:at]...), `\u%04x`, r), at+size
		}
		at += size
	}
	if safe == nil {
		return data
	}
	return append(safe, data[copied:]...)
}

func startsWithAny(data []byte, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) })
}
