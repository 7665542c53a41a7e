package runner

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
)

func TestASecretIsMaskedHoweverItIsSplit(t *testing.T) {
	// These begin, end and overlap one another, or spell a part of their label.
	words := rapid.SampledFrom([]string{"xyxy", "xyxyzz", "yxyx", "zzxyxy", "xyzz", "secret", `x"yé`, `x\"yé`, "]xyx"})
	secrets := rapid.SliceOfN(words, 1, 4)
	pieces := rapid.Custom(func(t *rapid.T) (deltas []string) {
		text := []rune(strings.Join(rapid.SliceOfN(rapid.OneOf(words, rapid.StringMatching(`[xyz ]{1,3}`)), 2, 8).Draw(t, "text"), ""))
		for len(text) > 0 {
			n := rapid.IntRange(1, min(5, len(text))).Draw(t, "length")
			deltas, text = append(deltas, string(text[:n])), text[n:]
		}
		return deltas
	})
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
