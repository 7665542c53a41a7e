package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"fruxon/internal/jsontext"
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
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var first, second yaml.Node
	err := decoder.Decode(&first)
	if errors.Is(err, io.EOF) {
		return d.empty()
	}
	if err == nil {
		if err = decoder.Decode(&second); err == nil && second.Content[0].ShortTag() != "!!null" {
			return d.fault("syntax_error", second.Line, "a second YAML document starts here").WithHint("Keep one document in a file.")
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		line, problem := 1, strings.TrimPrefix(err.Error(), "yaml: ")
		if _, err := fmt.Sscanf(problem, "line %d:", &line); err == nil {
			_, problem, _ = strings.Cut(problem, ": ")
		}
		return d.fault("syntax_error", line, "invalid YAML: %s", problem).
			WithHint("Indent with spaces, and quote text that starts with {{ or holds a colon and a space.")
	}
	reader := &yamlReader{Document: d}
	d.lines[""] = first.Content[0].Line
	err = reader.value(first.Content[0], "", 0, false)
	d.JSON = reader.out
	return err
}

func (r *yamlReader) value(node *yaml.Node, pointer string, depth int, viaAlias bool) error {
	if depth > MaxDepth {
		return r.tooDeep(node.Line)
	}
	if viaAlias {
		if r.aliased++; r.aliased > maxAliasValues || len(r.out) > 2*MaxBytes {
			return r.tooManyAliases(node.Line)
		}
	}
	switch node.Kind {
	case yaml.AliasNode:
		return r.value(node.Alias, pointer, depth+1, true)
	case yaml.MappingNode:
		return r.mapping(node, pointer, depth, viaAlias)
	case yaml.SequenceNode:
		r.out = append(r.out, '[')
		for i, item := range node.Content {
			if i > 0 {
				r.out = append(r.out, ',')
			}
			child := Pointer(pointer, i)
			r.lines[child] = item.Line
			if err := r.value(item, child, depth+1, viaAlias); err != nil {
				return err
			}
		}
		r.out = append(r.out, ']')
		return nil
	}
	r.out = append(r.out, scalar(node)...)
	return nil
}

func (r *yamlReader) tooManyAliases(line int) error {
	return r.fault("too_many_aliases", line, "aliases expand to more than %d values or %d MB", maxAliasValues, 2*MaxBytes>>20).WithHint("Use fewer aliases.")
}

type yamlPair struct {
	key, value *yaml.Node
	merged     bool
}

func (r *yamlReader) mapping(node *yaml.Node, pointer string, depth int, viaAlias bool) error {
	pairs, err := r.pairs(node, depth)
	if err != nil {
		return err
	}
	r.out = append(r.out, '{')
	for i, pair := range pairs {
		if i > 0 {
			r.out = append(r.out, ',')
		}
		child := Pointer(pointer, pair.key.Value)
		r.lines[child] = pair.key.Line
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
	if depth > MaxDepth {
		return nil, r.tooDeep(node.Line)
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
	switch node.ShortTag() {
	case "!!null":
		return json.RawMessage("null")
	case "!!bool":
		return jsontext.Of(strings.EqualFold(node.Value, "true"))
	case "!!int", "!!float":
		if json.Valid([]byte(node.Value)) {
			return json.RawMessage(node.Value)
		}
	}
	return jsontext.Of(node.Value)
}

// Encode lays JSON out as a file of that name would hold it: YAML or indented JSON.
func Encode(name string, content json.RawMessage) ([]byte, error) {
	if !IsYAML(name) {
		return jsontext.Indent(content), nil
	}
	node, err := yamlNode(content)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err = errors.Join(encoder.Encode(node), encoder.Close())
	return out.Bytes(), err
}

func yamlNode(content json.RawMessage) (*yaml.Node, error) {
	node := &yaml.Node{Kind: yaml.SequenceNode}
	var children []json.RawMessage
	var err error
	switch content = bytes.TrimSpace(content); content[0] {
	case '{':
		var object jsontext.Object
		node.Kind, err = yaml.MappingNode, json.Unmarshal(content, &object)
		for _, member := range object {
			children = append(children, jsontext.Of(member.Key), member.Value)
		}
	case '[':
		err = json.Unmarshal(content, &children)
	case '"':
		text := jsontext.Text(content)
		node = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
		// The library's block style does not bring leading white space back whole.
		if text == "<<" || text != strings.TrimLeft(text, " \t\r\n\u0085\u2028\u2029") {
			node.Style = yaml.DoubleQuotedStyle
		}
	default:
		node = &yaml.Node{Kind: yaml.ScalarNode, Value: string(content)}
	}
	for _, child := range children {
		childNode, err := yamlNode(child)
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, childNode)
	}
	return node, err
}
