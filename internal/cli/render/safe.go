package render

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Safe spells out the characters that a terminal would obey.
func Safe(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, drivesTerminal) {
		return text
	}
	return string(defuse([]byte(strings.ReplaceAll(text, "\r\n", "\n")), false))
}

// drivesTerminal covers control characters, and the bidirectional embeddings,
// overrides and isolates, which reorder what follows them.
func drivesTerminal(r rune) bool {
	return unicode.IsControl(r) && r != '\n' && r != '\t' || r >= 0x202a && r <= 0x202e || r >= 0x2066 && r <= 0x2069
}

// Guard returns a writer through which nothing can drive a terminal, except,
// with colour, a Printer's own styles. JSON comes through with the same meaning.
func Guard(out io.Writer, colour bool) io.Writer { return guard{out, colour} }

type guard struct {
	out    io.Writer
	colour bool
}

func (g guard) Write(data []byte) (int, error) {
	if _, err := g.out.Write(defuse(data, g.colour)); err != nil {
		return 0, err
	}
	return len(data), nil
}

// defuse returns data itself if it is harmless.
func defuse(data []byte, colour bool) []byte {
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
		case drivesTerminal(r) && (!colour || !startsWithStyle(data[at:])):
			safe, copied = fmt.Appendf(append(safe, data[copied:at]...), `\u%04x`, r), at+size
		}
		at += size
	}
	if safe == nil {
		return data
	}
	return append(safe, data[copied:]...)
}

func startsWithStyle(data []byte) bool {
	for _, style := range []string{"\x1b[m", "\x1b[0m", "\x1b[1m", "\x1b[2m", "\x1b[31m", "\x1b[32m", "\x1b[33m"} {
		if bytes.HasPrefix(data, []byte(style)) {
			return true
		}
	}
	return false
}
