package toolschema_test

import (
	"strings"
	"testing"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/model/provider/toolschema"
)

func TestAnOutputSchemaIsClosedAndLoosened(t *testing.T) {
	for schema, want := range map[string]string{
		`{"$schema":"x","properties":{"n":{"type":"integer","minimum":1}},"required":["n"]}`: `{"type":"object",
			"additionalProperties":false,"properties":{"n":{"type":"integer","description":"{\"minimum\":1}"}},"required":["n"]}`,
		`{"type":"array","minItems":2,"items":{"$ref":"#/$defs/a"},"$defs":{"a":{"type":"string","format":"date"}}}`: `{"type":"array",
			"items":{"type":"string","format":"date"},"description":"{\"minItems\":2}"}`,
		`{"description":"D","oneOf":[{"const":null},{"allOf":[{"type":"string"}]}]}`: `{"description":"D",
			"anyOf":[{"const":null},{"type":"string"}]}`,
		`{"type":["string","null"],"enum":["a",null]}`: `{"enum":["a",null]}`,
		`{"properties":{"if":{"type":"null"}},"anyOf":[{"required":["if"]}]}`: `{"anyOf":[{"type":"object","additionalProperties":false,
			"properties":{"if":{"type":"null"}},"required":["if"]}]}`,
	} {
		if got, err := toolschema.ForClaudeOutput([]byte(schema)); err != nil || !jsontext.Equal(got, []byte(want)) {
			t.Errorf("%s:\n got %s, %v\nwant %s", schema, got, err, want)
		}
	}
}

func TestAnOutputSchemaThatClosingWouldSpoilHasNoForm(t *testing.T) {
	const a = `"properties":{"a":{"type":"string"}}`
	for schema, want := range map[string]string{
		`{"properties":{"data":{"type":"object"}}}`:     "not all named",
		`{` + a + `,"additionalProperties":true}`:       "not all named",
		`{` + a + `,"required":["b"]}`:                  "not all named",
		`{` + a + `,"minProperties":2}`:                 "not all named",
		`{` + a + `,"anyOf":[{"properties":{"b":{}}}]}`: "twice",
		`{` + a + `,"if":{},"then":{"required":["b"]}}`: "uses if",
		`{"properties":{"next":{"$ref":"#"}}}`:          "recursive",
		`{"type":"array"}`:                              "any type",
		`{"enum":[{"a":1}]}`:                            "enum",
	} {
		if got, err := toolschema.ForClaudeOutput([]byte(schema)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %s, %v; want %q", schema, got, err, want)
		}
	}
}
