// Package delimited reads the rows of CSV and TSV text, as spreadsheets save it.
package delimited

import (
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"strings"

	"fruxon/internal/base/lazy"
)

var declaration = lazy.Regexp(`(?i)^"?sep=(.)"?[,;\t ]*\n`)

// Separators returns the characters that may divide the cells, the likeliest
// first, and the text with any first line such as sep=; left blank.
func Separators(text string) (separators, rest string) {
	if declared := declaration().FindStringSubmatch(text); declared != nil {
		return declared[1], text[len(declared[0])-1:]
	}
	return ",;\t", text
}

// Row is a line that is not empty, without the empty cells at its end.
type Row struct {
	Line  int
	Width int // With those cells.
	Cells []string
}

// Format says how to read a text.
type Format struct {
	Separator rune
	// LooseQuotes takes a quote that is out of place as text.
	LooseQuotes bool
}

// Rows yields each row with its cells trimmed, and ends at the first error,
// which is a *csv.ParseError unless the separator cannot be one.
func (f Format) Rows(text string) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.LazyQuotes = f.Separator, f.LooseQuotes
		reader.FieldsPerRecord, reader.TrimLeadingSpace = -1, f.Separator != '\t'
		for {
			cells, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			if err != nil {
				yield(Row{}, err)
				return
			}
			row := Row{Width: len(cells)}
			row.Line, _ = reader.FieldPos(0)
			for i, cell := range cells {
				if cells[i] = strings.TrimSpace(cell); cells[i] != "" {
					row.Cells = cells[:i+1]
				}
			}
			if row.Cells != nil && !yield(row, nil) {
				return
			}
		}
	}
}
