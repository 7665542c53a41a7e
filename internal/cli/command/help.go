package command

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v3"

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
	var commandRows, argumentRows, exampleRows []string
	for _, child := range t.children(d) {
		if !child.hidden {
			commandRows = append(commandRows, child.name()+"\t"+child.summary)
		}
	}
	arguments, options := d.params()
	for _, argument := range arguments {
		argumentRows = append(argumentRows, argument.name+"\t"+argument.help)
	}
	for _, example := range d.examples {
		exampleRows = append(exampleRows, "# "+example.Description, example.Command)
	}
	section("Commands", commandRows)
	section("Arguments", argumentRows)
	section("Options", optionRows(options))
	section("Global options", optionRows(globalOptions()))
	if d.guard != nil {
		section("Asks a person", []string{"When: " + d.guard.When, "Bypass: " + d.guard.Bypass})
	}
	section("Examples", exampleRows)
}

func optionRows(options []param) []string {
	var rows []string
	for _, option := range options {
		label := strings.Join(option.names(), ", ")
		if !option.isSwitch() {
			label += " " + option.valueName()
		}
		rows = append(rows, label+"\t"+option.flag().(cli.DocGenerationFlag).GetUsage())
	}
	return rows
}
