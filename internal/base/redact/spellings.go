package redact

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/base/jsontext"
)

// shortestFragment keeps a piece of base64 from matching ordinary text.
const shortestFragment = 8

// unescaped is the punctuation that each common URL encoder leaves as it is.
var unescaped = []string{
	"-._~",                 // Go's QueryEscape, Python's quote_plus, curl
	"-._~/",                // Python's quote
	"-._*",                 // URLSearchParams, Java
	"-._~!'()*",            // encodeURIComponent
	"-._!()*",              // .NET
	"-._~$&+=:@",           // Go's PathEscape
	"-._~!#$&'()*+,/:;=?@", // encodeURI
}

// Spellings gives the ways in which programs repeat a secret by accident: as it is, JSON-escaped, URL-escaped and in base64, longest first.
func Spellings(secret string) []string {
	quoted := string(jsontext.Of(secret))
	quoted = quoted[1 : len(quoted)-1]
	all := append(Base64(secret), secret, quoted, strings.ReplaceAll(quoted, "/", `\/`))
	for _, kept := range unescaped {
		for _, format := range []string{"%%%02X", "%%%02x"} {
			escaped := percent(secret, kept, format)
			all = append(all, escaped, strings.ReplaceAll(escaped, "%20", "+"))
		}
	}
	return longestFirst(all)
}

// Base64 gives a secret in base64, alone or within something longer such as user:secret, longest first.
func Base64(secret string) (all []string) {
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		all = append(all, encoding.EncodeToString([]byte(secret)))
		for before := range 3 {
			// The first and last digits may hold bits of its neighbours.
			shifted := append(make([]byte, before), secret...)
			digits, first, end := encoding.EncodeToString(shifted), (before*8+5)/6, len(shifted)*8/6
			if end-first >= shortestFragment {
				all = append(all, digits[first:], digits[first:end])
			}
		}
	}
	return longestFirst(all)
}

func percent(text, kept, format string) string {
	var escaped strings.Builder
	for _, b := range []byte(text) {
		if 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || strings.IndexByte(kept, b) >= 0 {
			escaped.WriteByte(b)
		} else {
			fmt.Fprintf(&escaped, format, b)
		}
	}
	return escaped.String()
}

func longestFirst(all []string) []string {
	slices.Sort(all)
	all = slices.Compact(all)
	slices.SortStableFunc(all, func(a, b string) int { return len(b) - len(a) })
	return all
}
