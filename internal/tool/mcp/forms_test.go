package mcp

import (
	"encoding/json"
	"testing"

	"fruxon/internal/base/jsontext"
)

func TestAFormIsAcceptedOnlyIfItsDefaultsFillIt(t *testing.T) {
	const declined = `{"action":"decline"}`
	for asked, want := range map[string]string{
		`{"requestedSchema": {"properties": {"a": {"default": false}, "b": {}}, "required": ["a"]}}`: `{"action":"accept","content":{"a":false}}`,
		`{"requestedSchema": {"properties": {"a": {"default": 1}, "b": {}}, "required": ["b"]}}`:     declined,
		`{"message": "Delete everything?", "requestedSchema": {"properties": {}}}`:                   declined,
		`{"mode": "url"}`: declined,
	} {
		if got := string(jsontext.Of(answerForm(json.RawMessage(asked)))); got != want {
			t.Errorf("%s: got %s", asked, got)
		}
	}
}
