package passages

import (
	"fruxon/internal/base/delimited"
)

// readTable makes each row a paragraph in which every cell has its column's name.
func readTable(name, text string, into *outline) error {
	separators, text := delimited.Separators(text)
	if extension(name) == ".tsv" && len(separators) > 1 {
		separators = "\t,;"
	}
	format, header := bestFormat(text, separators)
	for row, err := range format.Rows(text) {
		if err != nil {
			return leftOut("file_unreadable", "%s cannot be read as a table: %v.", name, err).WithHint("Save it as the type CSV UTF-8.")
		}
		if into.full() {
			break
		}
		if row.Line == header.Line {
			continue
		}
		named := row.Line > header.Line
		for i, cell := range row.Cells {
			if cell == "" {
				continue
			}
			if named && i < len(header.Cells) && header.Cells[i] != "" {
				into.write(header.Cells[i] + ": ")
			}
			into.write(cell + "\n")
		}
		into.write("\n")
	}
	return nil
}

// bestFormat chooses the separator under which the most of the first rows are as wide
// as the header. The header is the first row with two cells, as a title may be above it.
func bestFormat(text, separators string) (best delimited.Format, bestHeader delimited.Row) {
	const sampled = 20
	bestFit := -1
	for _, separator := range separators {
		format := delimited.Format{Separator: separator, LooseQuotes: true}
		var first, header delimited.Row
		seen, fit := 0, 0
		for row, err := range format.Rows(text) {
			if seen++; err != nil || seen > sampled {
				break
			}
			if seen == 1 {
				first = row
			}
			if header.Cells == nil && len(row.Cells) > 1 && seen <= 3 {
				header = row
			}
			if header.Cells != nil && row.Width == header.Width {
				fit++
			}
		}
		if header.Cells == nil {
			header = first
		}
		if fit > bestFit {
			best, bestHeader, bestFit = format, header, fit
		}
	}
	return best, bestHeader
}
