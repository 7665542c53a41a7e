package dataset

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"fruxon/internal/api"
	"fruxon/internal/base/delimited"
	"fruxon/internal/base/jsontext"
)

// table is a file as one separator divides it.
type table struct {
	rows   []delimited.Row
	header int  // An index into rows.
	named  bool // The header has an expected column, so it is not a guess.
	broken *fault
}

func readTable(text string) ([]Row, *fault) {
	separators, text := delimited.Separators(text)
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
		return nil, faultAt(best.rows[best.header].Line, "the header has more than one kind of separator, so put a line such as sep=; first")
	case best.broken != nil || len(best.rows) == 0:
		return nil, best.broken
	}
	return best.records()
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
	case len(t.rows) == 0 || t.rows[t.header].Width < 2:
		return 0
	case t.named:
		return math.MaxInt - t.rows[t.header].Line
	}
	return 1
}

func split(text string, separator rune) (t table) {
	for next, err := range (delimited.Format{Separator: separator}).Rows(text) {
		if broken := new(csv.ParseError); errors.As(err, &broken) {
			t.broken = faultAt(broken.StartLine, "a quote is out of place or never closed")
			return t
		} else if err != nil {
			return table{broken: faultAt(1, "%q cannot be a separator", separator)}
		}
		if !t.named && len(next.Cells) > 1 && slices.ContainsFunc(next.Cells, isExpected) {
			t.header, t.named = len(t.rows), true
		}
		t.rows = append(t.rows, next)
	}
	return t
}

func isExpected(cell string) bool { return strings.EqualFold(cell, expectedName) }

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
		if len(slices.DeleteFunc(slices.Clone(above.Cells), func(cell string) bool { return cell == "" })) >= len(header.Cells) {
			return nil, faultAt(above.Line, "this is too wide for a title, yet the header seems to be line %d", header.Line)
		}
	}
	taken := map[string]bool{}
	for _, heading := range header.Cells {
		name := columnName(heading)
		if strings.ContainsFunc(name, func(r rune) bool {
			return !unicode.In(r, unicode.L, unicode.M, unicode.N) && !strings.ContainsRune("_-.", r)
		}) {
			return nil, faultAt(header.Line, "%q is not a parameter's name, so the header is missing or oddly separated", heading)
		}
		if name != "" && taken[strings.ToLower(name)] {
			return nil, faultAt(header.Line, "two columns are named %q", name)
		}
		names, taken[strings.ToLower(name)] = append(names, name), true
	}
	return names, nil
}

func (t table) records() (rows []Row, _ *fault) {
	names, failed := t.columns()
	if failed != nil {
		return nil, failed
	}
	header := t.rows[t.header]
	for _, next := range t.rows[t.header+1:] {
		switch {
		case len(rows) > api.MaxSamples:
			return rows, nil
		case slices.Equal(next.Cells, header.Cells):
			return nil, faultAt(next.Line, "the header appears again")
		case next.Width < len(names):
			return nil, faultAt(next.Line, "the row has %d of the %d cells that the header on line %d names", next.Width, len(names), header.Line)
		}
		row := Row{Line: next.Line, Fields: api.Values{}, cells: true}
		for _, name := range names {
			row.Fields[name] = jsontext.Of("")
		}
		delete(row.Fields, "")
		for i, cell := range next.Cells {
			switch {
			case cell == "":
			case i >= len(names) || names[i] == "":
				return nil, faultAt(next.Line, "column %d has a value, but no name in the header on line %d", i+1, header.Line)
			default:
				row.Fields[names[i]] = jsontext.Of(cell)
			}
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// sampleOfCells leaves out the empty ones.
func sampleOfCells(line int, cells api.Values) (api.Sample, *fault) {
	maps.DeleteFunc(cells, func(_ string, cell json.RawMessage) bool { return string(cell) == `""` })
	sample := api.Sample{Parameters: cells, Expected: cells[expectedName]}
	if delete(cells, expectedName); len(cells) == 0 {
		return sample, faultAt(line, "the sample has no input")
	}
	return sample, nil
}
