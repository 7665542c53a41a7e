package main

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// span is a stretch of one row in one style.
type span struct {
	column int
	style  string // A key of styles, or "".
	text   []rune
}

// styles holds the SVG attributes for each parameter of ESC [ m that the session uses.
var styles = map[string]string{
	"1": `fill="#ffffff" font-weight="bold"`, "2": `fill="#8f98a3"`,
	"31": `fill="#ff7b72"`, "32": `fill="#56d364"`, "33": `fill="#e3b341"`, "34": `fill="#79c0ff"`,
}

var token = regexp.MustCompile(`\x1b\[(\d*)m|\r\n|(?s:.)`)

// layOut puts a terminal's input into rows. It refuses what it would not draw as a terminal does.
func layOut(received string, columns int) ([][]span, error) {
	var rows [][]span
	var row []span
	column, style := 0, ""
	endRow := func() { rows, row, column = append(rows, row), nil, 0 }
	for _, match := range token.FindAllStringSubmatch(received, -1) {
		switch first := []rune(match[0])[0]; {
		case match[0] == "\r\n":
			endRow()
		case strings.HasPrefix(match[0], "\x1b[") && (match[1] == "" || styles[match[1]] != ""):
			style = match[1]
		case unicode.IsControl(first):
			return nil, fmt.Errorf("cannot draw %q, in row %d", match[0], len(rows)+1)
		default:
			if column == columns {
				endRow()
			}
			if len(row) == 0 || row[len(row)-1].style != style {
				row = append(row, span{column: column, style: style})
			}
			row[len(row)-1].text = append(row[len(row)-1].text, first)
			column++
		}
	}
	if len(row) > 0 {
		endRow()
	}
	return rows, nil
}

// phrase is text with no space that a viewer would trim or merge.
var phrase = regexp.MustCompile(`\S+( \S+)*`)

// draw gives each phrase its place and length, so that columns line up in any viewer's font.
func draw(rows [][]span, columns int) []byte {
	const cellWidth, cellHeight, margin = 8.4, 20, 18
	width, height := 2*margin+cellWidth*float64(columns), 2*margin+cellHeight*len(rows)
	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%d" viewBox="0 0 %.0[1]f %[2]d" font-size="14" fill="#d1d7e0" font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace">
<rect width="100%%" height="100%%" rx="8" fill="#151a21"/>
`, width, height)
	for i, row := range rows {
		for _, s := range row {
			text := string(s.text)
			for _, at := range phrase.FindAllStringIndex(text, -1) {
				words, column := text[at[0]:at[1]], s.column+utf8.RuneCountInString(text[:at[0]])
				svg = fmt.Appendf(svg, `<text x="%.1f" y="%d" textLength="%.1f" %s>%s</text>`+"\n",
					margin+cellWidth*float64(column), margin+cellHeight*i+15, cellWidth*float64(utf8.RuneCountInString(words)), styles[s.style], html.EscapeString(words))
			}
		}
	}
	return append(svg, "</svg>\n"...)
}
