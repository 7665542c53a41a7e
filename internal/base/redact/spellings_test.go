package redact

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
	"testing"
)

const secret = "zq9 SECRET/a+b=7~é!*"

func TestEachCommonURLEncoderIsKnown(t *testing.T) {
	for encoder, written := range map[string]string{
		"QueryEscape":        url.QueryEscape(secret),
		"PathEscape":         url.PathEscape(secret),
		"Python's quote":     "zq9%20SECRET/a%2Bb%3D7~%C3%A9%21%2A",
		"encodeURI":          "zq9%20SECRET/a+b=7~%C3%A9!*",
		"encodeURIComponent": "zq9%20SECRET%2Fa%2Bb%3D7~%C3%A9!*",
		"URLSearchParams":    "zq9+SECRET%2Fa%2Bb%3D7%7E%C3%A9%21*",
		"lower case":         "zq9+SECRET%2fa%2bb%3d7%7e%c3%a9!*",
	} {
		if !slices.Contains(Spellings(secret), written) {
			t.Errorf("%s writes %s", encoder, written)
		}
	}
}

func TestBase64IsKnownWhateverSurroundsIt(t *testing.T) {
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding} {
		for _, before := range []string{"", "u", "u:", "me:"} {
			for _, after := range []string{"", ":", "\n"} {
				written := encoding.EncodeToString([]byte(before + secret + after))
				if !slices.ContainsFunc(Spellings(secret), func(known string) bool { return strings.Contains(written, known) && len(known) >= len(secret)*8/6-1 }) {
					t.Errorf("between %q and %q, it is %s", before, after, written)
				}
			}
		}
	}
}

func TestAShortSecretHasNoFragments(t *testing.T) {
	if got := Spellings("4242"); !slices.Equal(got, []string{"NDI0Mg", "4242"}) {
		t.Errorf("got %q", got)
	}
}
