package command

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"fruxon/internal/cli/render"
)

const helpWidth = 100

// printHelp uses no template, as text/template makes the linker keep every method of every type: 3 MB.
func (t tree) printHelp(out io.Writer, d *declaration) {
	page := tabwriter.NewWriter(out, 1, 8, 2, ' ', 0)
	defer page.Flush()
	section := func(title string, rows []string) {
		if len(rows) > 0 {
			fmt.Fprintf(page, "\n%s:\n  %s\n", title, strings.Join(rows, "\n  "))
		}
	}
	usage := "fruxon " + d.synopsis() + " [options]"
	if d.group {
		usage = d.invocation() + " <command>"
	}
	fmt.Fprintf(page, "%s\n\nUsage: %s\n", d.summary, usage)
	if d.help != "" {
		fmt.Fprintf(page, "\n%s\n", render.Wrap(d.help, helpWidth))
	}
	for _, shown := range append(t.children(d), d) {
		if shown.contents != nil {
			fmt.Fprintf(page, "\n%s\n", render.Wrap(shown.contents(), helpWidth))
		}
	}
	var argumentRows, exampleRows []string
	arguments, options := d.params()
	for _, argument := range arguments {
		argumentRows = append(argumentRows, argument.name+"\t"+argument.help)
	}
	for _, example := range d.examples {
		exampleRows = append(exampleRows, "# "+example.Description, example.Command)
	}
	for _, listed := range t.commandSections(d) {
		section(listed.title, listed.rows)
	}
	section("Arguments", argumentRows)
	section("Options", optionRows(options))
	if d.path == "" {
		section("Global options", optionRows(globalOptions()))
	} else {
		// A driver reads several pages, and has no use for the same rows on each.
		section("Global options, which fruxon --help explains", []string{optionNames(globalOptions())})
	}
	if d.guard != nil {
		section("Asks a person", []string{"When: " + d.guard.When, "Bypass: " + d.guard.Bypass})
	}
	section("Examples", exampleRows)
}

func optionNames(options []param) string {
	var names []string
	for _, option := range options {
		names = append(names, "--"+option.name)
	}
	return strings.Join(names, ", ")
}

func optionRows(options []param) []string {
	var rows []string
	for _, option := range options {
		label := strings.Join(option.names(), ", ")
		if !option.isSwitch() {
			label += " " + option.valueName()
		}
		usage := option.help
		if option.negatable {
			usage += " Turn it off with --no-" + option.name + "."
		}
		if option.fallback != "" {
			usage += " Default: " + option.fallback + "."
		}
		rows = append(rows, label+"\t"+usage)
	}
	return rows
}
