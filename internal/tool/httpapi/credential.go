package httpapi

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/spelling"
)

// shortestMasked keeps a value such as "1" from blotting out ordinary text.
const shortestMasked = 4

// Credential is a secret, and the one origin that may receive it.
type Credential struct {
	Method api.AuthMethod
	Value  string
	Origin string
}

func (c *Credential) sign(request *http.Request) error {
	if c == nil {
		return nil
	}
	if origin := originOf(request.URL); origin != c.Origin {
		return fmt.Errorf("the config's credential is bound to %s, and this tool calls %s", c.Origin, origin)
	}
	settings := c.Method.AuthSettings
	value := settings.ValuePrefix + c.Value
	switch place := settings.Parameters; {
	case c.Method.Type == api.BearerAuth:
		request.Header.Set(cmp.Or(place.HeaderName, "Authorization"), cmp.Or(settings.Scheme, "Bearer")+" "+value)
	case place.QueryName != "":
		query := request.URL.Query()
		query.Set(place.QueryName, value)
		request.URL.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	default:
		request.Header.Set(place.HeaderName, strings.TrimSpace(settings.Scheme+" "+value))
	}
	return nil
}

// mask replaces each secret with its name. Servers escape any character in any
// of several ways when they repeat a value, so each is matched in all of them.
func mask(text string, secrets map[string]string) string {
	var names []string
	for name, value := range secrets {
		if len(value) >= shortestMasked {
			names = append(names, name)
		}
	}
	// Longest first, so that a secret that holds another is masked whole.
	slices.SortFunc(names, func(a, b string) int { return len(secrets[b]) - len(secrets[a]) })
	for _, name := range names {
		label := "[secret " + name + "]"
		for _, value := range append(spelling.Base64(secrets[name]), secrets[name]) {
			text = strings.ReplaceAll(text, value, label)
			if pattern, err := regexp.Compile(spellings(value)); err == nil && strings.ContainsAny(text, `%\&+`) {
				text = pattern.ReplaceAllLiteralString(text, label)
			}
		}
	}
	return text
}

func spellings(value string) string {
	named := map[rune]string{' ': `|\+`, '&': "|&amp;", '<': "|&lt;", '>': "|&gt;", '"': "|&quot;"}
	var pattern strings.Builder
	for _, r := range value {
		percent, backslashes := "", ""
		for _, b := range []byte(string(r)) {
			percent += fmt.Sprintf("%%(?:25)*%02x", b)
		}
		if strings.ContainsRune(`"\/`, r) {
			backslashes = `\\*`
		}
		fmt.Fprintf(&pattern, `(?:(?i:%s|\\+u%04x|&#x%x;)|&#%d;%s|%s%s)`, percent, r, r, r, named[r], backslashes, regexp.QuoteMeta(string(r)))
	}
	return pattern.String()
}
