package render

import (
	"io"

	"fruxon/internal/base/plaintext"
)

// Safe spells out the characters that a terminal would obey.
func Safe(text string) string { return plaintext.Safe(text) }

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

// ownStyles are the sequences that a Printer writes.
var ownStyles = []string{"\x1b[m", "\x1b[0m", "\x1b[1m", "\x1b[2m", "\x1b[31m", "\x1b[32m", "\x1b[33m"}

func defuse(data []byte, colour bool) []byte {
	if colour {
		return plaintext.Defuse(data, ownStyles)
	}
	return plaintext.Defuse(data, nil)
}
