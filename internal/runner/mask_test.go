package runner

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"fruxon/internal/api"
	"fruxon/internal/jsontext"
)

func TestASecretIsMaskedHoweverItIsSplit(t *testing.T) {
	// Few letters make secrets that begin, end and hold one another, or spell a part of their label.
	secrets := rapid.SliceOfN(rapid.OneOf(rapid.StringMatching(`[xy]{4,7}`), rapid.SampledFrom([]string{"secret", `x"yé`, "]xyx"})), 1, 3)
	pieces := rapid.SliceOfN(rapid.OneOf(rapid.StringMatching(`[xy ]{0,5}`), rapid.SampledFrom([]string{"sec", "ret", `x\"`, `x"`, "yé"})), 1, 20)
	for seed := range 2000 {
		body, values := api.Body{}, api.Values{}
		for i, secret := range secrets.Example(seed) {
			name := string(rune('a' + i))
			body.ParametersMetadata, values[name] = append(body.ParametersMetadata, api.Parameter{Name: name, Secret: true}), jsontext.Of(secret)
		}
		m, deltas := newMasker(body, values), pieces.Example(seed)
		var shown strings.Builder
		for _, delta := range deltas {
			shown.WriteString(m.stream(delta))
		}
		shown.WriteString(m.held())
		if whole := m.replacer.Replace(strings.Join(deltas, "")); shown.String() != whole {
			t.Fatalf("with the secrets %s, %q showed as %q, and in one piece as %q", values, deltas, &shown, whole)
		}
	}
}
