package content

import (
	"encoding/json"
	"testing"
)

func TestAllowsStrict(t *testing.T) {
	for property, want := range map[string]bool{
		`{"type":"string","format":"date"}`:           true,
		`{"anyOf":[{"$ref":"#"},{"type":"null"}]}`:    true,
		`{"type":"array","items":{"type":"integer"}}`: true,
		`{"type":"array"}`:                            false,
		`{"type":"string","format":"uri"}`:            false,
		`{"type":"string","not":{"const":""}}`:        false,
		`{}`:                                          false,
		`{"type":["object","null"],"properties":{}}`:  false,
		`{"type":"object","properties":{"b":{"type":"string"}},"additionalProperties":false}`: false,
	} {
		schema := `{"type":"object","properties":{"a":` + property + `},"required":["a"],"additionalProperties":false}`
		if got := AllowsStrict(json.RawMessage(schema)); got != want {
			t.Errorf("%s: got %v", property, got)
		}
	}
}
