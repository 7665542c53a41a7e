package schemacheck_test

import (
	"cmp"
	"encoding/json"
	"testing"

	"fruxon/internal/base/schemacheck"
)

func TestRespell(t *testing.T) {
	schema, err := schemacheck.Compile(json.RawMessage(`{"type":"object","properties":{
		"text":{"type":"string"}, "count":{"type":"integer"}, "price":{"type":"number"}, "on":{"type":"boolean"},
		"note":{"type":["string","null"]}, "size":{"enum":[1,2]}, "code":{"type":["string","integer"],"maxLength":1},
		"ids":{"type":"array","items":{"type":"integer"}}, "pair":{"prefixItems":[{"type":"string"},{"type":"boolean"}]},
		"box":{"$ref":"#/$defs/box"}, "maybe":{"anyOf":[{"$ref":"#/$defs/box"},{"type":"null"}]},
		"limits":{"additionalProperties":{"type":"integer"}},
		"either":{"anyOf":[{"properties":{"a":{"type":"integer"},"b":{"type":"integer"}}},{"properties":{"a":{"type":"string"},"b":{"type":"string"}}}]}
	},"$defs":{"box":{"type":"object","required":["w"],"properties":{"w":{"type":"integer"},"in":{"$ref":"#/$defs/box"}}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	const unchanged = ""
	for given, want := range map[string]string{
		`{"text":"<a>","count":null,"note":null}`:     `{"text":"<a>","note":null}`,
		`{"price":"1.10","count":"9007199254740993"}`: `{"price":1.10,"count":9007199254740993}`,
		`{"on":"True","size":"2","text":12.50}`:       `{"on":true,"size":2,"text":"12.50"}`,
		`{"ids":"[1, \"2\"]","pair":[1,"false"]}`:     `{"ids":[1,2],"pair":["1",false]}`,
		`{"box":"{\"w\":\"1\",\"in\":null}"}`:         `{"box":{"w":1}}`,
		`{"maybe":{"in":{"w":"2"},"w":1}}`:            `{"maybe":{"in":{"w":2},"w":1}}`,
		`{"limits":{"a":"1"},"text":"7"}`:             `{"limits":{"a":1},"text":"7"}`,

		`{ "text": "7", "note": "null" }`: unchanged,
		`{"count":"007"}`:                 unchanged,
		`{"count":"7.5"}`:                 unchanged,
		`{"count":""}`:                    unchanged,
		`{"price":"1,000"}`:               unchanged,
		`{"price":"1e999999"}`:            unchanged,
		`{"on":1}`:                        unchanged,
		`{"on":"yes","count":"7"}`:        unchanged,
		`{"text":1e3}`:                    unchanged,
		`{"code":"77"}`:                   unchanged,
		`{"ids":7}`:                       unchanged,
		`{"ids":[1,null]}`:                unchanged,
		`{"box":{"w":null}}`:              unchanged,
		`{"limits":{"a":null}}`:           unchanged,
		`{"either":{"a":"1","b":2}}`:      unchanged,
		`{"count":1,"count":null}`:        unchanged,
	} {
		if got := string(schema.Respell(json.RawMessage(given))); got != cmp.Or(want, given) {
			t.Errorf("%s became %s, want %s", given, got, cmp.Or(want, given))
		}
	}
}
