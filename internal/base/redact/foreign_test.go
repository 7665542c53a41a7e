package redact

import (
	"encoding/json"
	"testing"
)

func TestMaskingKeepsJSONValidAndExact(t *testing.T) {
	m := New(Secret{"[secret PIN]", "424242"}, Secret{"[secret KEY]", "pä/ss word"}, Secret{"[secret LONG]", "pä/ss word too"})
	const document = `{"n": 9007199254740993, "pin" : 424242,"p\u00e4\/ss word":["pä/ss word too", "\u003c"]}`
	const want = `{"n": 9007199254740993, "pin" : "[secret PIN]","[secret KEY]":["[secret LONG]", "\u003c"]}`
	if got := string(m.JSON(json.RawMessage(document))); got != want {
		t.Errorf("got %s", got)
	}
	if got := m.Document(document); got != want {
		t.Errorf("as text, got %s", got)
	}
	if got := m.Document("?key=p%C3%A4%2Fss+word NDI0MjQy"); got != "?key=[secret KEY] [secret PIN]" {
		t.Errorf("encoded, got %s", got)
	}
	if got := m.Document("p%C3%A4/ss%20word, Basic dTpww6Qvc3Mgd29yZA=="); got != "[secret KEY], Basic dTp[secret KEY]==" {
		t.Errorf("as Python's quote and basic authentication write it, got %s", got)
	}
}

func TestAnyEscapingFindsAMixOfEscapes(t *testing.T) {
	m := New(Secret{"[key]", `a/b "c"&d`})
	for _, text := range []string{`a/b "c"&d`, `a%252Fb+&quot;c&#34;&amp;d`, `\u0061\\/b%20\"c&#X22;\U0026d`} {
		if got := m.AnyEscaping(text); got != "[key]" {
			t.Errorf("%s became %s", text, got)
		}
	}
}
