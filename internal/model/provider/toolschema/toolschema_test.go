package toolschema

import (
	"fmt"
	"strings"
	"testing"

	"fruxon/internal/base/jsontext"
)

func wantAdapted(t *testing.T, dialect Dialect, schema, want string) {
	t.Helper()
	got, err := dialect.Adapt([]byte(schema))
	if err != nil || string(got) != want && !jsontext.Equal(got, []byte(want)) {
		t.Errorf("%s\n got %s, %v\nwant %s", schema, got, err, want)
	}
}

func withParameter(schema string) string {
	return `{"type":"object","properties":{"p":` + schema + `}}`
}

func TestAnAcceptableSchemaIsUnchanged(t *testing.T) {
	const schema = `{"type":"object","properties":{"z":{"$ref":"#/$defs/n"},"a":{"const":"<"}},"$defs":{"n":{"maximum":9007199254740993}},"additionalProperties":false}`
	if got, err := OpenAI.Adapt([]byte(schema)); err != nil || string(got) != schema {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestTheTopBecomesOneObject(t *testing.T) {
	for _, c := range [][2]string{
		{``, `{"type":"object","properties":{}}`},
		{`{"type":["object","null"],"properties":null,"required":null}`, `{"type":"object","properties":{}}`},
		{`{"$ref":"#/$defs/a","$defs":{"a":{"properties":{"x":{}}}}}`, `{"type":"object","properties":{"x":{}},"$defs":{"a":{"properties":{"x":{}}}}}`},
		{`{"allOf":[{"properties":{"a":{}},"required":["a"]},{"properties":{"b":{}},"required":["b"]}]}`,
			`{"type":"object","properties":{"a":{},"b":{}},"required":["a","b"]}`},
		{`{"properties":{"a":{},"b":{}},"anyOf":[{"required":["a"]},{"required":["b"]}]}`,
			`{"type":"object","properties":{"a":{},"b":{}},"description":"Give at least one of these sets: (a) or (b)."}`},
		{`{"oneOf":[{"type":"null"},{"properties":{"k":{"const":1},"a":{"type":"string"}},"required":["k","a"]},
			{"properties":{"k":{"const":2},"b":{"$ref":"#/oneOf/1/properties/a"}},"required":["k"]}]}`,
			`{"type":"object","properties":{"k":{"anyOf":[{"const":1},{"const":2}]},"a":{"type":"string"},"b":{"type":"string"}},"required":["k"],
			"description":"Give at least one of these sets: (k=1, a) or (k=2)."}`},
	} {
		wantAdapted(t, OpenAI, c[0], c[1])
		wantAdapted(t, Anthropic, c[0], c[1])
	}
}

func TestParametersAreRepaired(t *testing.T) {
	for _, c := range [][2]string{
		{`{"anyOf":[{"type":["string","array"]}]}`, `{"anyOf":[{"type":["string","array"],"items":{}}]}`},
		{`{"type":"array","items":[{"type":"object"}]}`, `{"type":"array","items":{},"prefixItems":[{"type":"object","properties":{}}]}`},
		{`{"required":true,"minimum":1,"exclusiveMinimum":true,"description":null}`, `{"minimum":1}`},
		{`{"$ref":"other.json","description":"d"}`, `{"description":"d"}`},
	} {
		wantAdapted(t, OpenAI, withParameter(c[0]), withParameter(c[1]))
	}
}

func TestGemini(t *testing.T) {
	for _, c := range [][2]string{
		{`{"type":["string","null"],"format":"uri"}`, `{"type":"string","nullable":true,"description":"(format: uri)"}`},
		{`{"type":["string","array"]}`, `{"anyOf":[{"type":"string"},{"type":"array","items":{"type":"string"}}]}`},
		{`{"oneOf":[{"type":"integer"},{"type":"null"}]}`, `{"type":"integer","nullable":true}`},
		{`{"const":"a"}`, `{"type":"string","enum":["a"]}`},
		{`{"type":"integer","enum":[1,2]}`, `{"type":"integer","description":"(one of: [1,2])"}`},
		{`{"type":"object","additionalProperties":{},"propertyNames":{},"required":["gone"]}`, `{"type":"object"}`},
		{`{"allOf":[{"properties":{"const":{"type":"string"}}}]}`, `{"type":"object","properties":{"const":{"type":"string"}}}`},
		{`{"type":"array","prefixItems":[{"type":"number"},{"type":"number"}]}`, `{"type":"array","items":{"type":"number"}}`},
	} {
		wantAdapted(t, Gemini, withParameter(c[0]), withParameter(c[1]))
	}
	wantAdapted(t, Gemini, `{"type":"object","properties":{}}`, "")
	wantAdapted(t, Gemini, `{"$schema":"s","properties":{"p":{"$ref":"#/$defs/t"}},"$defs":{"t":{"type":"object","properties":{"next":{"$ref":"#/$defs/t"}}}}}`,
		withParameter(`{"type":"object","properties":{"next":{"type":"object"}}}`))
}

func TestRefusals(t *testing.T) {
	doubling := `{"properties":{"p":{"$ref":"#/$defs/0"}},"$defs":{"20":{}`
	for i := range 20 {
		doubling += fmt.Sprintf(`,"%d":{"properties":{"a":{"$ref":"#/$defs/%d"},"b":{"$ref":"#/$defs/%[2]d"}}}`, i, i+1)
	}
	for _, c := range []struct {
		dialect       Dialect
		schema, words string
	}{
		{OpenAI, `[]`, "not a JSON object"},
		{OpenAI, `{"anyOf":[{"type":"string"},{"type":"number"}]}`, "does not describe an object"},
		{OpenAI, `{"$ref":"other.json"}`, "refers to other.json"},
		{OpenAI, `{"$ref":"#"}`, "too deep"},
		{Gemini, doubling + "}}", "too large"},
		{Anthropic, `{"properties":{"ids[0]x":{}}}`, `"ids[0]x"`},
	} {
		if _, err := c.dialect.Adapt([]byte(c.schema)); err == nil || !strings.Contains(err.Error(), c.words) {
			t.Errorf("%.60s: want %q, got %v", c.schema, c.words, err)
		}
	}
}
