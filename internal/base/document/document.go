package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/suggest"
	"fruxon/internal/exitcode"
)

// Document is a file's content as plain JSON, with the line of each value.
type Document struct {
	Name string
	JSON json.RawMessage
	root position
}

// position is the line of a value, and of each value in it by key or index.
type position struct {
	line   int
	blank  bool // A YAML key with nothing after it.
	inside map[string]*position
}

func (p *position) add(step string, line int) *position {
	if p.inside == nil {
		p.inside = map[string]*position{}
	}
	p.inside[step] = &position{line: line}
	return p.inside[step]
}

// Load reads and parses a file.
func Load(path string) (*Document, error) {
	data, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse reads JSON or YAML: by the name's extension, else by the first character.
func Parse(name string, data []byte) (*Document, error) {
	if len(data) > MaxBytes {
		return nil, tooLarge(name)
	}
	text, err := Text(name, data)
	if err != nil {
		return nil, err
	}
	d := &Document{Name: name}
	content := strings.Trim(text, " \t\r\n")
	switch {
	case content == "":
		return nil, d.empty()
	case strings.EqualFold(filepath.Ext(name), ".toml") && content[0] != '{':
		return nil, d.fault("syntax_error", 1, "this is TOML, and only JSON or YAML is read here").
			WithHint("Write it as YAML. For the MCP servers in a config.toml, use fruxon tools import.")
	case IsYAML(name) || !strings.EqualFold(filepath.Ext(name), ".json") && !strings.ContainsAny(content[:1], "{[/"):
		err = d.readYAML(text)
	default:
		err = d.readJSON(text)
	}
	if err != nil {
		return nil, err
	}
	return d, nil
}

// IsYAML reports whether a file's name says YAML.
func IsYAML(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".yaml" || extension == ".yml"
}

// Line returns the line of the value at a JSON pointer or, if that value is
// missing, of its nearest parent.
func (d *Document) Line(pointer string) int {
	at, _ := d.nearest(pointer)
	return at.line
}

// Blank reports whether a key was left with no value. YAML reads that as null, which its writer may not have meant.
func (d *Document) Blank(pointer string) bool {
	at, exact := d.nearest(pointer)
	return exact && at.blank
}

func (d *Document) nearest(pointer string) (at *position, exact bool) {
	at = &d.root
	for _, step := range strings.Split(pointer, "/")[1:] {
		next := at.inside[strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")]
		if next == nil {
			return at, false
		}
		at = next
	}
	return at, true
}

// Object returns the document's keys, or fails if it is some other kind of value.
func (d *Document) Object() (jsontext.Object, error) {
	var object jsontext.Object
	if json.Unmarshal(d.JSON, &object) != nil {
		return nil, d.fault("wrong_type", d.Line(""), "expected an object of keys and values").WithHint(`Write {"key": "value"}, or key: value in YAML.`)
	}
	return object, nil
}

// Decode fills the struct that target points to, and refuses keys that it lacks.
func (d *Document) Decode(target any) error {
	object, err := d.Object()
	if err != nil {
		return err
	}
	known := slices.Sorted(maps.Keys(jsontext.Fields(reflect.TypeOf(target).Elem())))
	for _, member := range object {
		if !slices.Contains(known, member.Key) {
			return d.fault("unknown_key", d.Line(jsontext.Pointer("", member.Key)), "unknown key %q", member.Key).
				WithHint("%sThe keys here: %s.", suggest.Sentence(member.Key, known), strings.Join(known, ", "))
		}
	}
	err = json.Unmarshal(d.JSON, target)
	var mismatch *json.UnmarshalTypeError
	if errors.As(err, &mismatch) {
		line := d.Line("/" + strings.ReplaceAll(mismatch.Field, ".", "/"))
		return d.fault("wrong_type", line, "%s cannot be of type %s", mismatch.Field, mismatch.Value).WithHint("--schema shows what the file holds.")
	}
	return err
}

// Place is where in a file something is wrong.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (d *Document) fault(reason string, line int, format string, args ...any) *exitcode.Error {
	return exitcode.New(exitcode.Validation, reason, "%s, line %d: %s.", d.Name, line, fmt.Sprintf(format, args...)).
		WithDetails([]Place{{d.Name, line}})
}

func (d *Document) empty() error {
	return exitcode.New(exitcode.Validation, "file_empty", "%s is empty.", d.Name).WithHint("It must hold JSON or YAML.")
}

func (d *Document) duplicate(key string, line, firstLine int) error {
	return d.fault("duplicate_key", line, "the key %q is already set on line %d", key, firstLine).WithHint("Keep one of the two.")
}

func (d *Document) beyond(excess *jsontext.Excess) error {
	return d.fault(excess.Reason, excess.Line, "it holds %s", excess.Problem).WithHint("Flatten the document, or put bulk data in one string.")
}
