package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"fruxon/internal/base/jsontext"
)

// Encode lays JSON out as a file of that name would hold it: YAML or indented JSON.
func Encode(name string, content json.RawMessage) ([]byte, error) {
	if !IsYAML(name) {
		return jsontext.Indent(content), nil
	}
	node, err := yamlNode(content)
	if err != nil {
		return nil, err
	}
	return encodeYAML(node)
}

func encodeYAML(node *yaml.Node) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(node), encoder.Close())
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
		if text == "<<" || isNumber(text) || text != strings.TrimLeft(text, " \t\r\n\u0085\u2028\u2029") {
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
