package dataset

import (
	"encoding/csv"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
)

// row is a line that is not empty, without the empty cells at its end.
type row struct {
	line  int
	width int // With those cells.
	cells []string
}

// table is a file as one separator divides it.
type table struct {
	rows   []row
	header int  // An index into rows.
	named  bool // The header has an expected column, so it is not a guess.
	broken *fault
}

func readTable(text string) ([]api.Sample, *fault) {
	separators := ",;\t"
	if declared := regexp.MustCompile(`(?i)^"?sep=(.)"?[,;\t ]*\n`).FindStringSubmatch(text); declared != nil {
		separators, text = declared[1], text[len(declared[0])-1:]
	}
	if excess := countCells(text, separators); excess != nil {
		return nil, beyond(excess)
	}
	var best table
	tied := false
	for i, separator := range separators {
		if candidate := split(text, separator); i == 0 || candidate.fit() > best.fit() {
			best, tied = candidate, false
		} else if candidate.fit() == best.fit() && best.fit() > 0 {
			tied = true
		}
	}
	switch {
	case tied:
		return nil, faultAt(best.rows[best.header].line, "the header has more than one kind of separator, so put a line such as sep=; first")
	case best.broken != nil || len(best.rows) == 0:
		return nil, best.broken
	}
	return best.samples()
}

// countCells bounds the cells before any is built. It counts the separators within quotes too.
func countCells(text, separators string) *jsontext.Excess {
	cells, line := 0, 1
	for _, r := range text {
		if r == '\n' {
			line++
		} else if !strings.ContainsRune(separators, r) {
			continue
		}
		if cells++; cells > jsontext.FileExtent.Values {
			return jsontext.FileExtent.TooMany(line)
		}
	}
	return nil
}

// fit says how well the separator explains the header. Of two that find one,
// the earlier is right, as a cell may hold anything.
func (t table) fit() int {
	switch {
	case len(t.rows) == 0 || t.rows[t.header].width < 2:
		return 0
	case t.named:
		return math.MaxInt - t.rows[t.header].line
	}
	return 1
}

func split(text string, separator rune) (t table) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	for {
		cells, err := reader.Read()
		if broken := new(csv.ParseError); errors.As(err, &broken) {
			t.broken = faultAt(broken.StartLine, "a quote is out of place or never closed")
			return t
		} else if errors.Is(err, io.EOF) {
			return t
		} else if err != nil {
			return table{broken: faultAt(1, "%q cannot be a separator", separator)}
		}
		next := row{width: len(cells)}
		next.line, _ = reader.FieldPos(0)
		for i, cell := range cells {
			if cells[i] = strings.TrimSpace(cell); cells[i] != "" {
				next.cells = cells[:i+1]
			}
		}
		if !t.named && len(next.cells) > 1 && slices.ContainsFunc(next.cells, func(cell string) bool { return strings.EqualFold(cell, expectedName) }) {
			t.header, t.named = len(t.rows), true
		}
		if next.cells != nil {
			t.rows = append(t.rows, next)
		}
	}
}

// columnName turns a heading such as "User Query" into user_query, and leaves orderId alone.
func columnName(heading string) string {
	name := strings.Join(strings.Fields(heading), "_")
	if strings.IndexFunc(name, unicode.IsUpper) == 0 || name != heading || strings.EqualFold(name, expectedName) {
		return strings.ToLower(name)
	}
	return name
}

func (t table) columns() (names []string, _ *fault) {
	header := t.rows[t.header]
	for _, above := range t.rows[:t.header] {
		if len(slices.DeleteFunc(slices.Clone(above.cells), func(cell string) bool { return cell == "" })) >= len(header.cells) {
			return nil, faultAt(above.line, "this is too wide for a title, yet the header seems to be line %d", header.line)
		}
	}
	taken := map[string]bool{}
	for _, heading := range header.cells {
		name := columnName(heading)
		if strings.ContainsFunc(name, func(r rune) bool {
			return !unicode.In(r, unicode.L, unicode.M, unicode.N) && !strings.ContainsRune("_-.", r)
		}) {
			return nil, faultAt(header.line, "%q is not a parameter's name, so the header is missing or oddly separated", heading)
		}
		if name != "" && taken[strings.ToLower(name)] {
			return nil, faultAt(header.line, "two columns are named %q", name)
		}
		names, taken[strings.ToLower(name)] = append(names, name), true
	}
	return names, nil
}

func (t table) samples() (samples []api.Sample, _ *fault) {
	names, failed := t.columns()
	if failed != nil {
		return nil, failed
	}
	header := t.rows[t.header]
	for _, next := range t.rows[t.header+1:] {
		switch {
		case len(samples) > api.MaxSamples:
			return samples, nil
		case slices.Equal(next.cells, header.cells):
			return nil, faultAt(next.line, "the header appears again")
		case next.width < len(names):
			return nil, faultAt(next.line, "the row has %d of the %d cells that the header on line %d names", next.width, len(names), header.line)
		}
		sample := api.Sample{Parameters: api.Values{}}
		for i, cell := range next.cells {
			switch {
			case cell == "":
			case i >= len(names) || names[i] == "":
				return nil, faultAt(next.line, "column %d has a value, but no name in the header on line %d", i+1, header.line)
			case names[i] == expectedName:
				sample.Expected = jsontext.Of(cell)
			default:
				sample.Parameters[names[i]] = jsontext.Of(cell)
			}
		}
		if len(sample.Parameters) == 0 {
			return nil, faultAt(next.line, "the sample has no input")
		}
		samples = append(samples, sample)
	}
	return samples, nil
}
