package toolschema

import (
	"fmt"
	"strings"
	"testing"
)

func TestRecentSchemasAreKeptByDialectAndWithinTheLimit(t *testing.T) {
	var kept outcomes
	spaced := []byte(`{"type":"object","properties":{"a b":{"type":"string"}}}`)
	for range 2 {
		if kept.adapt(OpenAI, spaced).err != nil || kept.adapt(Anthropic, spaced).err == nil {
			t.Fatal("one dialect got the outcome of another")
		}
	}
	for i := range 8 {
		kept.keep(question{OpenAI, fmt.Sprint(i, strings.Repeat("x", mostRecentBytes/3))}, outcome{})
	}
	if len(kept.known) > 2 {
		t.Errorf("%d large schemas are kept", len(kept.known))
	}
}
