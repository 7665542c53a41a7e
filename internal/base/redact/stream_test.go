package redact

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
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
		var hidden []Secret
		for i, secret := range secrets.Example(seed) {
			hidden = append(hidden, Secret{Label: "[secret " + string(rune('a'+i)) + "]", Value: secret})
		}
		masker, deltas := New(hidden...), pieces.Example(seed)
		stream := masker.Stream()
		var shown strings.Builder
		for _, delta := range deltas {
			shown.WriteString(stream.Next(delta))
		}
		shown.WriteString(stream.Flush())
		if whole := masker.Text(strings.Join(deltas, "")); shown.String() != whole {
			t.Fatalf("with the secrets %s, %q showed as %q, and in one piece as %q", hidden, deltas, &shown, whole)
		}
	}
}

func TestASecretThatIsAddedIsMaskedBesideTheOthers(t *testing.T) {
	masker := New(Secret{Label: "[a]", Value: "first"})
	stream := masker.Stream()
	masker.Add(Secret{Label: "[b]", Value: "first-and-more"})
	if got := stream.Next("first, first-and") + stream.Next("-more") + stream.Flush(); got != "[a], [b]" {
		t.Errorf("got %q", got)
	}
}

func TestAFollowerLearnsItsLeadersSecretsUntilItStops(t *testing.T) {
	leader, follower := New(Secret{Label: "[1]", Value: "early"}), New(Secret{Label: "[own]", Value: "mine"})
	stop := follower.Follow(leader)
	leader.Add(Secret{Label: "[2]", Value: "renewed"})
	stop()
	leader.Add(Secret{Label: "[3]", Value: "late"})
	const text = "mine early renewed late"
	if got := follower.Text(text) + "; " + leader.Text(text); got != "[own] [1] [2] late; mine [1] [2] [3]" {
		t.Errorf("got %q", got)
	}
}
