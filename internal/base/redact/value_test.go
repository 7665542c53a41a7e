package redact

import (
	"encoding/json"
	"testing"

	"fruxon/internal/base/jsontext"
)

func TestASecretIsMaskedInEveryKindOfLiteral(t *testing.T) {
	m := New(Secret{"[pin]", "482913"}, Secret{"[code]", "0042"})
	for given, want := range map[string]string{
		`{"pin": 482913, "n": 7}`:      `{"pin": "[pin]", "n": 7}`,
		`[482913.0,-482913,true,null]`: `["[pin].0","-[pin]",true,null]`,
		`{"482913": "is 482913"}`:      `{"[pin]": "is [pin]"}`,
		`[42,142,0,9007199254740993]`:  `["[code]",142,0,9007199254740993]`,
	} {
		if got := m.JSON(json.RawMessage(given)); string(got) != want {
			t.Errorf("%s: got %s, want %s", given, got, want)
		}
	}
}

func TestAValueIsMaskedInACopy(t *testing.T) {
	type step struct {
		Took      int64
		Arguments json.RawMessage
		Said      *string
		Named     map[string]any
		Steps     []step
	}
	given := step{Took: 482913, Steps: []step{{Arguments: json.RawMessage("482913"), Said: new("482913"), Named: map[string]any{"a": "482913"}}}}
	before := string(jsontext.Of(given))
	got := string(jsontext.Of(Value(New(Secret{"[pin]", "482913"}), given)))
	const want = `{"Took":482913,"Arguments":null,"Said":null,"Named":null,"Steps":[{"Took":0,"Arguments":"[pin]","Said":"[pin]","Named":{"a":"[pin]"},"Steps":null}]}`
	if got != want || string(jsontext.Of(given)) != before {
		t.Errorf("got %s, and the original became %s", got, jsontext.Of(given))
	}
}
