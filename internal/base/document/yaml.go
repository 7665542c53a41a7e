package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"fruxon/internal/base/jsontext"
)

// maxAliasValues bounds what aliases may expand to, which can be exponential.
const maxAliasValues = 100_000

// yamlReader turns YAML nodes into JSON, keeping key order and every digit.
type yamlReader struct {
	*Document
	out     []byte
	aliased int
}

func (d *Document) readYAML(text string) error {
	if excess := countMarks(text); excess != nil {
		return d.beyond(excess)
	}
	first, second, err := decodeYAML(text)
	switch {
	case err != nil && strings.Contains(err.Error(), "exceeded max depth"):
		line, _ := explainYAML(text, err)
		return d.beyond(jsontext.FileExtent.TooDeep(line))
	case err != nil:
		line, problem := explainYAML(text, err)
		hint := "Indent with spaces, and quote text that starts with {{ or holds a colon and a space. Between braces or brackets, also quote text with a comma or a question mark."
		// Text copied from a web page has these, and no editor shows them.
		if before, _, found := strings.Cut(text, "\u00a0"); found {
			hint += fmt.Sprintf(" Line %d holds a no-break space, which YAML does not take for a space.", strings.Count(before, "\n")+1)
		}
		return d.fault("syntax_error", line, "invalid YAML: %s", problem).WithHint("%s", hint)
	case first.IsZero():
		return d.empty()
	case !second.IsZero() && second.Content[0].ShortTag() != "!!null":
		return d.fault("syntax_error", second.Line, "a second YAML document starts here").WithHint("Keep one document in a file.")
	}
	reader := &yamlReader{Document: d}
	d.root.line = first.Content[0].Line
	err = reader.value(first.Content[0], &d.root, 0, false)
	d.JSON = reader.out
	return err
}

// countMarks bounds the values before the library builds them all. Each needs
// one of these marks; only the parser could tell those that stand inside text.
func countMarks(text string) *jsontext.Excess {
	marks := 0
	for at := range len(text) {
		switch text[at] {
		case '-', '?', ':':
			if next := at + 1; next < len(text) && text[next] > ' ' && text[next] < utf8.RuneSelf {
				continue
			}
		case ',', '[', '{':
		default:
			continue
		}
		if marks++; marks > jsontext.FileExtent.Values {
			return jsontext.FileExtent.TooMany(strings.Count(text[:at], "\n") + 1)
		}
	}
	return nil
}

// decodeYAML reads up to two documents. One that is absent is zero.
func decodeYAML(text string) (first, second yaml.Node, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err = decoder.Decode(&first); err == nil {
		err = decoder.Decode(&second)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return first, second, err
}

// explainYAML finds the line at fault as the first with which the same error
// appears. The library often names the line before the enclosing block, or none.
func explainYAML(text string, fault error) (line int, problem string) {
	const longestSearched = 256 << 10
	line, problem = 1, strings.TrimPrefix(fault.Error(), "yaml: ")
	if _, err := fmt.Sscanf(problem, "line %d:", &line); err == nil {
		_, problem, _ = strings.Cut(problem, ": ")
	}
	if len(text) > longestSearched {
		return line, problem
	}
	lines := slices.Collect(strings.Lines(text))
	return 1 + sort.Search(len(lines)-1, func(last int) bool {
		_, _, err := decodeYAML(strings.Join(lines[:last+1], ""))
		return err != nil && err.Error() == fault.Error()
	}), problem
}

func (r *yamlReader) value(node *yaml.Node, at *position, depth int, viaAlias bool) error {
	if depth >= jsontext.FileExtent.Depth && (node.Kind == yaml.MappingNode || node.Kind == yaml.SequenceNode) {
		return r.beyond(jsontext.FileExtent.TooDeep(node.Line))
	}
	if viaAlias {
		if r.aliased++; r.aliased > maxAliasValues || len(r.out) > 2*MaxBytes {
			return r.tooManyAliases(node.Line)
		}
	}
	switch node.Kind {
	case yaml.AliasNode:
		return r.value(node.Alias, at, depth, true)
	case yaml.MappingNode:
		return r.mapping(node, at, depth, viaAlias)
	case yaml.SequenceNode:
		r.out = append(r.out, '[')
		for i, item := range node.Content {
			if i > 0 {
				r.out = append(r.out, ',')
			}
			child := at.add(strconv.Itoa(i), item.Line)
			if err := r.value(item, child, depth+1, viaAlias); err != nil {
				return err
			}
		}
		r.out = append(r.out, ']')
		return nil
	}
	at.blank = node.Value == "" && node.ShortTag() == "!!null"
	r.out = append(r.out, scalar(node)...)
	return nil
}

func (r *yamlReader) tooManyAliases(line int) error {
	return r.fault("too_many_aliases", line, "aliases expand to more than %d values or %d MiB", maxAliasValues, 2*MaxBytes>>20).WithHint("Use fewer aliases.")
}

type yamlPair struct {
	key, value *yaml.Node
	merged     bool
}

func (r *yamlReader) mapping(node *yaml.Node, at *position, depth int, viaAlias bool) error {
	pairs, err := r.pairs(node, depth)
	if err != nil {
		return err
	}
	r.out = append(r.out, '{')
	for i, pair := range pairs {
		if i > 0 {
			r.out = append(r.out, ',')
		}
		child := at.add(pair.key.Value, pair.key.Line)
		r.out = append(append(r.out, jsontext.Of(pair.key.Value)...), ':')
		if err := r.value(pair.value, child, depth+1, viaAlias || pair.merged); err != nil {
			return err
		}
	}
	r.out = append(r.out, '}')
	return nil
}

// pairs lists a mapping's own keys, then those that << merges in.
func (r *yamlReader) pairs(node *yaml.Node, depth int) ([]yamlPair, error) {
	if depth > jsontext.FileExtent.Depth {
		return nil, r.beyond(jsontext.FileExtent.TooDeep(node.Line))
	}
	var pairs []yamlPair
	var sources []*yaml.Node
	seen := map[string]int{}
	for entry := range slices.Chunk(node.Content, 2) {
		key, value := entry[0], entry[1]
		switch first, repeated := seen[key.Value]; {
		case key.Kind != yaml.ScalarNode:
			return nil, r.fault("syntax_error", key.Line, "YAML reads this as a key that is not text").WithHint(`Quote text that starts with {{, as in "{{param.name}}".`)
		case repeated:
			return nil, r.duplicate(key.Value, key.Line, first)
		case key.ShortTag() != "!!merge":
			pairs = append(pairs, yamlPair{key: key, value: value})
		case value.Kind == yaml.SequenceNode:
			sources = value.Content
		default:
			sources = []*yaml.Node{value}
		}
		seen[key.Value] = key.Line
	}
	for _, source := range sources {
		if source.Kind == yaml.AliasNode {
			source = source.Alias
		}
		if source.Kind != yaml.MappingNode {
			return nil, r.fault("syntax_error", source.Line, "<< can merge only mappings").WithHint("Point it at keys and values.")
		}
		if r.aliased += 1 + len(source.Content); r.aliased > maxAliasValues {
			return nil, r.tooManyAliases(node.Line)
		}
		inherited, err := r.pairs(source, depth+1)
		if err != nil {
			return nil, err
		}
		for _, pair := range inherited {
			if _, overridden := seen[pair.key.Value]; !overridden {
				seen[pair.key.Value], pair.merged = pair.key.Line, true
				pairs = append(pairs, pair)
			}
		}
	}
	return pairs, nil
}

// scalar keeps as text whatever JSON would not read as a number, so that 007,
// 1_000 and dates arrive as they were typed.
func scalar(node *yaml.Node) json.RawMessage {
	switch tag := node.ShortTag(); {
	case tag == "!!null":
		return json.RawMessage("null")
	case tag == "!!bool":
		return jsontext.Of(strings.EqualFold(node.Value, "true"))
	// The library tags a bare number as text when it is too large for a float64.
	case (tag == "!!int" || tag == "!!float" || node.Style == 0) && isNumber(node.Value):
		return json.RawMessage(node.Value)
	}
	return jsontext.Of(node.Value)
}

func isNumber(text string) bool {
	return strings.Trim(text, "+-.0123456789eE") == "" && json.Valid([]byte(text))
}
