package command

import (
	"io"
	"strings"

	"github.com/urfave/cli/v3"
)

const helpTemplate = `{{.Usage}}

Usage: {{.UsageText}}
{{- with .Description}}

{{wrap . 0}}{{end}}
{{- with .Commands}}

Commands:{{range .}}
  {{.Name}}{{"\t"}}{{.Usage}}{{end}}{{end}}
{{- range .Metadata.sections}}{{if .Rows}}

{{.Title}}:{{range .Rows}}
  {{.}}{{end}}{{end}}{{end}}
`

type helpSection struct {
	Title string
	Rows  []string
}

func (t tree) printHelp(out io.Writer, d *declaration) {
	page := &cli.Command{Usage: d.summary, Description: d.help, UsageText: "fruxon " + d.synopsis() + " [options]"}
	if d.group {
		page.UsageText = d.invocation() + " <command>"
	}
	for _, child := range t.children(d) {
		if !child.hidden {
			page.Commands = append(page.Commands, &cli.Command{Name: child.name(), Usage: child.summary})
		}
	}
	arguments, options := d.params()
	var argumentRows, exampleRows, guardRows []string
	for _, argument := range arguments {
		argumentRows = append(argumentRows, argument.name+"\t"+argument.help)
	}
	for _, example := range d.examples {
		exampleRows = append(exampleRows, "# "+example.Description, example.Command)
	}
	if d.guard != nil {
		guardRows = []string{"When: " + d.guard.When, "Bypass: " + d.guard.Bypass}
	}
	page.Metadata = map[string]any{"sections": []helpSection{
		{"Arguments", argumentRows},
		{"Options", optionRows(options)},
		{"Global options", optionRows(globalOptions())},
		{"Asks a person", guardRows},
		{"Examples", exampleRows},
	}}
	cli.HelpPrinterCustom(out, helpTemplate, page, map[string]any{"wrapAt": func() int { return 100 }})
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
