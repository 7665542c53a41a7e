package command

import (
	"reflect"
	"slices"
	"strings"
	"time"
)

// param is one argument or option of a command.
type param struct {
	name, short         string
	help, fallback      string
	placeholder, min    string
	choices             []string
	kind                reflect.Type // Without any pointer.
	index               []int        // Where it goes in the input struct; nil for the layer's own.
	required, negatable bool
}

func (p param) isSwitch() bool   { return p.kind.Kind() == reflect.Bool }
func (p param) repeatable() bool { return p.kind.Kind() == reflect.Slice }

// valueIsOptional reports whether the option may stand alone. Before the
// command's first argument it always does, or it would swallow that.
func (p param) valueIsOptional() bool { return strings.HasPrefix(p.placeholder, "[") }

// names lists an option's spellings.
func (p param) names() []string {
	names := []string{"--" + p.name}
	if p.short != "" {
		names = append(names, "-"+p.short)
	}
	if p.negatable {
		names = append(names, "--no-"+p.name)
	}
	return names
}

func (p param) typeName() string {
	switch {
	case p.choices != nil:
		return "choice"
	case p.kind == reflect.TypeFor[time.Duration]():
		return "duration"
	case p.isSwitch():
		return "bool"
	case p.kind.Kind() == reflect.Int, p.kind == reflect.TypeFor[[]int]():
		return "int"
	case p.kind.Kind() == reflect.Float64:
		return "float"
	}
	return "str"
}

// globals are the options that every command takes, before or after its path.
type globals struct {
	Output    string `flag:"output,o" choices:"text,json,id,table" help:"The default is json in agent mode, else text. table means text."`
	Workspace string `flag:"workspace,w" value:"NAME" help:"The workspace to use, in place of FRUXON_WORKSPACE or the default."`
	BaseURL   string `flag:"base-url" value:"URL" help:"The workspace's API address, in place of FRUXON_BASE_URL."`
	JQ        string `flag:"jq" value:"EXPR" help:"Filter the JSON output, or each frame, with a jq expression. Strings print bare."`
	Fields    string `flag:"fields" value:"A,B" help:"Keep only these keys of the JSON output."`
	Debug     bool   `flag:"debug" help:"Log each request and response on stderr, with secrets masked. Also FRUXON_DEBUG=1."`
	Help      bool   `flag:"help,h" help:"Show help."`
	Version   bool   `flag:"version,V" help:"Show the version, commit and platform."`
}

func globalOptions() []param {
	_, options := paramsOf(reflect.TypeFor[globals]())
	return options
}

// params returns the command's own parameters and those that the layer adds.
func (d *declaration) params() (arguments, options []param) {
	if d.group {
		return nil, nil
	}
	arguments, options = paramsOf(d.input)
	boolean := reflect.TypeFor[bool]()
	if d.guard != nil && strings.Contains(d.guard.Bypass, "--yes") {
		options = append(options, param{name: "yes", short: "y", kind: boolean, help: "Go ahead without asking."})
	}
	if d.body != nil {
		options = append(options, param{name: "schema", kind: boolean, help: "Print the JSON Schema of the file, and do nothing else."})
	}
	return arguments, options
}

func paramsOf(input reflect.Type) (arguments, options []param) {
	for _, field := range reflect.VisibleFields(input) {
		tag := field.Tag
		p := param{
			help: tag.Get("help"), fallback: tag.Get("default"), placeholder: tag.Get("value"), min: tag.Get("min"),
			kind: field.Type, index: field.Index, negatable: tag.Get("negatable") != "",
		}
		if p.kind.Kind() == reflect.Pointer {
			p.kind = p.kind.Elem()
		}
		if choices := tag.Get("choices"); choices != "" {
			p.choices = strings.Split(choices, ",")
		}
		if name := tag.Get("arg"); name != "" {
			p.name, p.required = name, tag.Get("optional") == ""
			arguments = append(arguments, p)
		} else if name := tag.Get("flag"); name != "" {
			p.name, p.short, _ = strings.Cut(name, ",")
			p.required = tag.Get("required") != ""
			options = append(options, p)
		}
	}
	return arguments, options
}

func findOption(options []param, spelling string) (param, bool) {
	at := slices.IndexFunc(options, func(p param) bool { return slices.Contains(p.names(), spelling) })
	if at < 0 {
		return param{}, false
	}
	return options[at], true
}

// synopsis is the path with its arguments and required options.
func (d *declaration) synopsis() string {
	words := []string{d.path}
	arguments, options := d.params()
	for _, argument := range arguments {
		word := argument.name
		if argument.repeatable() {
			word += "..."
		}
		if argument.required {
			words = append(words, "<"+word+">")
		} else {
			words = append(words, "["+word+"]")
		}
	}
	for _, option := range options {
		if option.required {
			words = append(words, "--"+option.name+" "+option.valueName())
		}
	}
	return strings.Join(words, " ")
}

func (p param) valueName() string {
	switch {
	case p.placeholder != "":
		return p.placeholder
	case p.choices != nil:
		return strings.Join(p.choices, "|")
	case p.typeName() == "int", p.typeName() == "float":
		return "N"
	}
	return strings.ToUpper(p.name)
}
