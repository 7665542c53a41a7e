package redact

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// Document masks a text that may be JSON, in which any character may be escaped. JSON stays valid.
func (m *Masker) Document(text string) string {
	if len(m.known.Load().spellings) > 0 && strings.Contains(text, `\`) && json.Valid([]byte(text)) {
		return string(m.JSON(json.RawMessage(text)))
	}
	return m.Text(text)
}

// AnyEscaping is Text for what a web server says, which may escape each character of a
// secret in a way of its own. It is much slower, so it is for a text of bounded length.
func (m *Masker) AnyEscaping(text string) string {
	if !strings.ContainsAny(text, `%\&+`) {
		return m.Text(text)
	}
	for _, secret := range m.known.Load().secrets {
		for _, value := range append(Base64(secret.Value), secret.Value) {
			pattern, err := regexp.Compile(anyEscaping(value))
			if err == nil {
				text = pattern.ReplaceAllLiteralString(text, secret.Label)
			} else { // The value is too long for a pattern.
				text = strings.ReplaceAll(text, value, secret.Label)
			}
		}
	}
	return m.Text(text)
}

// anyEscaping is a pattern for a value with each character as it is, or escaped for a URL, JSON or HTML.
func anyEscaping(value string) string {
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
