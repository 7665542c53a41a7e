// Package runinput is the one way in which commands take a run's parameters.
package runinput

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
)

// Options is embedded in a command's input. A later source overrides an earlier one.
type Options struct {
	Params string   `flag:"params" value:"FILE" help:"A JSON or YAML file that holds an object of parameters. It is read first."`
	Stdin  bool     `flag:"stdin" help:"Read such an object from standard input, after --params."`
	Pairs  []string `flag:"param,p" value:"KEY=VALUE" help:"One parameter, converted by its declared type. Also KEY=@FILE (the file's text, or for an ASSET the file itself; @- is standard input, @@ a plain @) and KEY:=JSON. Repeat a key to build a STRING_ARRAY."`
}

// Editing adds the editor to Options.
type Editing struct {
	Options
	Edit []string `flag:"edit,e" value:"[KEY]" help:"Write a parameter's value in your editor: KEY, or the first one that is missing."`
}

// EditGuard describes the question that --edit is.
var EditGuard = command.Guard{When: "--edit is given", Bypass: "-p key=value or --params FILE"}

const editBypass = "Pass the value with -p key=value, -p key=@FILE or --params FILE."

// CheckGuard fails at once if --edit has nobody to edit.
func (o Editing) CheckGuard(c *command.Call) (err error) {
	if o.Edit != nil {
		_, err = c.Editor(editBypass)
	}
	return err
}

// Read gathers the values, then opens the editor if it was asked for.
func (o Editing) Read(c *command.Call, declared []api.Parameter) (api.Values, error) {
	values, err := o.Options.Read(c, declared)
	if err != nil || o.Edit == nil {
		return values, err
	}
	edit, err := c.Editor(editBypass)
	if err != nil {
		return nil, err
	}
	for _, key := range o.Edit {
		if key == "" {
			if key = firstMissing(values, declared); key == "" {
				return nil, exitcode.New(exitcode.Validation, "invalid_flag_value", "The agent has no parameter to edit.").WithHint("Leave out --edit.")
			}
		}
		text, err := edit(jsontext.Text(values[key]))
		if err != nil {
			return nil, err
		}
		values[key] = lint.Convert(kindOf(key, declared), text)
	}
	return values, nil
}

func firstMissing(values api.Values, declared []api.Parameter) string {
	if len(declared) == 0 {
		return ""
	}
	at := slices.IndexFunc(declared, func(p api.Parameter) bool { return p.Required && values[p.Name] == nil })
	return declared[max(at, 0)].Name
}

func kindOf(key string, declared []api.Parameter) api.ParameterType {
	if at := slices.IndexFunc(declared, func(p api.Parameter) bool { return p.Name == key }); at >= 0 {
		return declared[at].Kind()
	}
	return api.String
}

// Read gathers the values. Whether they suit the agent is for the lint to say.
func (o Options) Read(c *command.Call, declared []api.Parameter) (api.Values, error) {
	r := &reader{call: c, declared: declared, values: api.Values{}, lists: map[string][]json.RawMessage{}}
	if o.Params != "" {
		if err := r.object(o.Params); err != nil {
			return nil, err
		}
	}
	if o.Stdin {
		if err := r.object("-"); err != nil {
			return nil, err
		}
	}
	for _, pair := range o.Pairs {
		if err := r.pair(pair); err != nil {
			return nil, err
		}
	}
	for key, value := range r.values {
		if value == nil {
			r.values[key] = jsontext.Of(r.lists[key])
		}
	}
	return r.values, nil
}

type reader struct {
	call     *command.Call
	declared []api.Parameter
	values   api.Values
	lists    map[string][]json.RawMessage // What -p has given so far for each STRING_ARRAY.
}

func (r *reader) object(path string) error {
	source, err := r.call.ReadDocument(path)
	if err != nil {
		return err
	}
	object, err := source.Object()
	for _, member := range object {
		r.values[member.Key] = member.Value
	}
	return err
}

func (r *reader) pair(word string) error {
	parsed, err := ParsePair(word)
	switch {
	case err != nil:
		return err
	case parsed.Key == "":
		return r.object(parsed.File)
	case parsed.IsJSON && parsed.File != "":
		source, err := r.call.ReadDocument(parsed.File)
		if err == nil {
			r.values[parsed.Key] = source.JSON
		}
		return err
	case parsed.IsJSON:
		r.values[parsed.Key] = json.RawMessage(parsed.Text)
		return checkExtent(parsed.Key, parsed.Text)
	case parsed.File != "" && kindOf(parsed.Key, r.declared) == api.Asset:
		file, err := readAttachment(r.call, parsed.File)
		r.values[parsed.Key] = jsontext.Of(file)
		return err
	case parsed.File != "":
		name, data, err := r.call.ReadFile(parsed.File)
		if exitcode.HasReason(err, exitcode.ReasonFileNotFound) {
			return exitcode.From(err).WithHint("Check the path. For a value that begins with @, write %s=@@….", parsed.Key)
		} else if err != nil {
			return err
		}
		if parsed.Text, err = document.Text(name, data); err != nil {
			return err
		}
	}
	return r.set(parsed.Key, parsed.Text)
}

func checkExtent(key, text string) error {
	if excess := jsontext.FileExtent.Check([]byte(text)); excess != nil {
		return exitcode.New(exitcode.Validation, excess.Reason, "The value of %s holds %s.", key, excess.Problem).WithHint("Flatten it, or declare the parameter as a STRING.")
	}
	return nil
}

func (r *reader) set(key, text string) error {
	kind := kindOf(key, r.declared)
	if kind != api.String && json.Valid([]byte(text)) {
		if err := checkExtent(key, text); err != nil {
			return err
		}
	}
	value := lint.Convert(kind, text)
	var items []json.RawMessage
	if kind == api.StringArray && json.Unmarshal(value, &items) == nil && len(items) > 0 {
		r.lists[key] = append(r.lists[key], items...)
		value = nil // Read joins the list, once.
	}
	r.values[key] = value
	return nil
}

// Pair is one -p. With no Key, File holds an object of parameters.
type Pair struct {
	Key, Text, File string
	IsJSON          bool
}

// ParsePair splits at the first equals sign, so a value may hold any others.
func ParsePair(word string) (Pair, error) {
	invalid := func(format string, args ...any) (Pair, error) {
		return Pair{}, exitcode.New(exitcode.Validation, "invalid_flag_value", format, args...).WithHint("Write -p key=value, -p key=@FILE or -p key:=JSON.")
	}
	if !utf8.ValidString(word) {
		return invalid("A -p is not UTF-8 text.")
	}
	key, value, assigned := strings.Cut(word, "=")
	if file, named := strings.CutPrefix(word, "@"); named && !assigned && file != "" {
		return Pair{File: file}, nil
	}
	var pair Pair
	pair.Key, pair.IsJSON = strings.CutSuffix(key, ":")
	// A word with no key is not repeated: it may be a secret's value.
	if pair.Key = strings.TrimSpace(pair.Key); !assigned || pair.Key == "" {
		return invalid("A -p has no key= before its value.")
	}
	switch {
	case strings.HasPrefix(value, "@@"):
		pair.Text = value[1:]
	case strings.HasPrefix(value, "@") && len(value) > 1:
		pair.File = value[1:]
	default:
		pair.Text = value
	}
	if pair.IsJSON && pair.File == "" && !json.Valid([]byte(pair.Text)) {
		return invalid("The value of %s:= is not JSON.", pair.Key)
	}
	return pair, nil
}
