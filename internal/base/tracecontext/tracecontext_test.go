package tracecontext

import (
	"strings"
	"testing"
)

func TestOnlyAWellFormedParentIsJoined(t *testing.T) {
	const trace, span = "0123456789abcdef0123456789abcdef", "00000000000000a1"
	const ids = trace + "-" + span
	for given, want := range map[string]string{
		"00-" + ids + "-01":                    "00-" + ids + "-01",
		" 00-" + ids + "-02\r\n":               "00-" + ids + "-00",
		"01-" + ids + "-03-more":               "00-" + ids + "-01",
		"00-" + ids + "-01-more":               "",
		"ff-" + ids + "-01":                    "",
		"00-" + ids:                            "",
		"00-" + strings.ToUpper(ids) + "-01":   "",
		"00-" + trace + "-0000000000000000-01": "",
		"00-" + ids + "0-01":                   "",
	} {
		if got := Parse(given, "").String(); got != want {
			t.Errorf("%q: got %q, want %q", given, got, want)
		}
	}
	for given, want := range map[string]string{"a=1,b=2": "a=1,b=2", "a=1\r\nb: 2": "", strings.Repeat("a", 513): ""} {
		if got := Parse("00-"+ids+"-01", given).State; got != want {
			t.Errorf("the state %q: got %q", given, got)
		}
	}
}
