package document

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/aymanbagabas/go-udiff"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"fruxon/internal/base/jsontext"
)

// Rewrite is Encode over a file's old bytes: the comments of what stays, stay.
func Rewrite(name string, old []byte, content json.RawMessage) ([]byte, error) {
	before, err := Parse(name, old)
	if err != nil {
		return Encode(name, content)
	}
	text, _ := Text(name, old) // Parse has decoded it once.
	edited := patchJSON(text, jsontext.Diff(before.JSON, content))
	if IsYAML(name) {
		edited = patchYAML(text, content)
	}
	// An edit that goes through an alias can change more than it meant to.
	if after, err := Parse(name, edited); err == nil && jsontext.Equal(after.JSON, content) {
		return edited, nil
	}
	return Encode(name, content)
}

func patchJSON(text string, changes []jsontext.Change) []byte {
	// The parser wants a newline after a final // comment.
	value, err := hujson.Parse([]byte(text + "\n"))
	if err != nil || value.IsStandard() || value.Patch(jsontext.Of(changes)) != nil {
		return nil
	}
	value.Format()
	return value.Pack()
}

func patchYAML(text string, content json.RawMessage) []byte {
	var file yaml.Node
	wanted, err := yamlNode(content)
	if err != nil || yaml.Unmarshal([]byte(text), &file) != nil || len(file.Content) != 1 {
		return nil
	}
	file.Content[0] = merge(file.Content[0], wanted)
	encoded, _ := encodeYAML(&file) // The caller checks what comes out.
	return encoded
}

// merge returns wanted's content in old's comments, order and style.
func merge(old, wanted *yaml.Node) *yaml.Node {
	if old.Kind != wanted.Kind || old.Kind == yaml.ScalarNode && (old.Value != wanted.Value || old.ShortTag() != wanted.ShortTag()) {
		wanted.HeadComment, wanted.LineComment, wanted.FootComment = old.HeadComment, old.LineComment, old.FootComment
		return wanted
	}
	if old.Kind == yaml.SequenceNode {
		old.Content = mergeItems(old.Content, wanted.Content)
		return old
	}
	var kept []*yaml.Node
	unplaced := map[string]*yaml.Node{}
	for pair := range slices.Chunk(wanted.Content, 2) {
		unplaced[pair[0].Value] = pair[1]
	}
	for pair := range slices.Chunk(old.Content, 2) {
		if value := unplaced[pair[0].Value]; value != nil && pair[0].ShortTag() != "!!merge" {
			kept = append(kept, pair[0], merge(pair[1], value))
			delete(unplaced, pair[0].Value)
		}
	}
	for pair := range slices.Chunk(wanted.Content, 2) {
		if unplaced[pair[0].Value] != nil {
			kept = append(kept, pair...)
		}
	}
	old.Content = kept
	return old
}

// mergeItems pairs the unchanged items at the end first, so that adding or
// removing one does not move each later comment to its neighbour.
func mergeItems(old, wanted []*yaml.Node) []*yaml.Node {
	oldEnd, end := len(old), len(wanted)
	for oldEnd > 0 && end > 0 && sameValue(old[oldEnd-1], wanted[end-1]) {
		oldEnd, end = oldEnd-1, end-1
		wanted[end] = merge(old[oldEnd], wanted[end])
	}
	for i := range min(oldEnd, end) {
		wanted[i] = merge(old[i], wanted[i])
	}
	return wanted
}

func sameValue(a, b *yaml.Node) bool {
	var first, second any
	return a.Decode(&first) == nil && b.Decode(&second) == nil && reflect.DeepEqual(first, second)
}

// UnifiedDiff compares two documents as YAML, where a long prompt differs by its lines.
func UnifiedDiff(fromName, toName string, from, to json.RawMessage) string {
	layOut := func(content json.RawMessage) string {
		sorted, err := jsontext.Decode(content)
		if err != nil {
			return ""
		}
		text, _ := Encode(".yaml", jsontext.Of(sorted)) // Valid JSON always encodes.
		return string(text)
	}
	return udiff.Unified(fromName, toName, layOut(from), layOut(to))
}
