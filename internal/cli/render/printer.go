// Package render turns a command's result into text for people, or into JSON.
package render

import (
	"fmt"
	"io"
	"reflect"
	"strings"

	"charm.land/lipgloss/v2"
	"charm.land/lipgloss/v2/table"
)

// Printer writes for people. Whatever it is given is shown as text: only Styled
// values can carry terminal escapes.
type Printer struct {
	out    io.Writer
	colour bool
}

// NewPrinter writes to out, which must remember its own write errors.
func NewPrinter(out io.Writer, colour bool) *Printer {
	return &Printer{out: out, colour: colour}
}

// Styled is text that has been made safe, and perhaps coloured.
type Styled string

// Print formats as fmt does. The format is trusted and the arguments are not.
func (p *Printer) Print(format string, args ...any) {
	safe := make([]any, len(args))
	for i, arg := range args {
		safe[i] = arg
		switch reflect.ValueOf(arg).Kind() {
		case reflect.String, reflect.Slice, reflect.Array, reflect.Map, reflect.Struct, reflect.Pointer:
			safe[i] = cell(arg)
		}
	}
	fmt.Fprintf(p.out, format, safe...)
}

// Line is Print with a newline.
func (p *Printer) Line(format string, args ...any) {
	p.Print(format+"\n", args...)
}

func cell(value any) string {
	switch value := value.(type) {
	case Styled:
		return string(value)
	case []string:
		return Safe(strings.Join(value, ", "))
	}
	if raw := reflect.ValueOf(value); raw.Kind() == reflect.Slice && raw.Type().Elem().Kind() == reflect.Uint8 {
		return Safe(string(raw.Bytes()))
	}
	return Safe(fmt.Sprint(value))
}

// Row is the cells of one table line.
type Row []any

// Table prints rows in aligned columns under a header.
func (p *Printer) Table(header []string, rows []Row) {
	if len(rows) == 0 {
		p.Line("%s", p.Dim("None."))
		return
	}
	titles := make(Row, len(header))
	for i, title := range header {
		titles[i] = p.Bold(strings.ToUpper(title))
	}
	p.columns(append([]Row{titles}, rows...))
}

// Fields prints label and value pairs, leaving out those with no value.
func (p *Printer) Fields(pairs ...any) {
	var rows []Row
	for i := 0; i+1 < len(pairs); i += 2 {
		if cell(pairs[i+1]) != "" {
			rows = append(rows, Row{p.Dim(cell(pairs[i])), pairs[i+1]})
		}
	}
	p.columns(rows)
}

func (p *Printer) columns(rows []Row) {
	padded := lipgloss.NewStyle().PaddingRight(2)
	layout := table.New().StyleFunc(func(int, int) lipgloss.Style { return padded }).
		BorderTop(false).BorderBottom(false).BorderLeft(false).BorderRight(false).BorderColumn(false)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, value := range row {
			cells[i] = cell(value)
		}
		layout.Row(cells...)
	}
	for line := range strings.Lines(layout.String()) {
		fmt.Fprintln(p.out, strings.TrimRight(line, " \n"))
	}
}

func (p *Printer) style(style lipgloss.Style, text string) Styled {
	if !p.colour || text == "" {
		return Styled(Safe(text))
	}
	return Styled(style.Render(Safe(text)))
}

func (p *Printer) Bold(text string) Styled { return p.style(lipgloss.NewStyle().Bold(true), text) }
func (p *Printer) Dim(text string) Styled  { return p.style(lipgloss.NewStyle().Faint(true), text) }

func (p *Printer) Good(text string) Styled {
	return p.style(lipgloss.NewStyle().Foreground(lipgloss.Green), text)
}

func (p *Printer) Warn(text string) Styled {
	return p.style(lipgloss.NewStyle().Foreground(lipgloss.Yellow), text)
}

func (p *Printer) Bad(text string) Styled {
	return p.style(lipgloss.NewStyle().Foreground(lipgloss.Red), text)
}
