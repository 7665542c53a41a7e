package toolbox

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"sync"

	"fruxon/internal/base/spelling"
)

// Masking a short value would garble ordinary text, so the less sure it is
// that a value is secret, the longer it must be.
const (
	shortestStoredSecret   = 4
	shortestDeclaredSecret = 6  // A declared variable may be a setting, such as "true".
	shortestOwnCredential  = 12 // Local model servers take a placeholder, such as "ollama".
)

// masker replaces known secret values in what servers say. It stops accidents:
// a server that wants to leak a value can encode it in some other way.
type masker struct {
	mutex    sync.Mutex
	patterns []secretPattern
	replacer *strings.Replacer
}

type secretPattern struct {
	text, label string
}

// newMasker starts with our own keys, which a tool may come across in a file.
func newMasker() *masker {
	m := &masker{}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); isOwnCredential(name) {
			m.learn(name, value, shortestOwnCredential)
		}
	}
	return m
}

func (m *masker) learn(name, value string, shortest int) {
	trimmed := strings.TrimSpace(value)
	if len(trimmed) < shortest {
		return
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, written := range append(spelling.Of(trimmed), spelling.Base64(value)...) {
		m.patterns = append(m.patterns, secretPattern{written, "[secret " + name + "]"})
	}
	// Longest first, so that a secret that begins with another is masked whole.
	slices.SortStableFunc(m.patterns, func(a, b secretPattern) int { return len(b.text) - len(a.text) })
	var pairs []string
	for _, pattern := range m.patterns {
		pairs = append(pairs, pattern.text, pattern.label)
	}
	m.replacer = strings.NewReplacer(pairs...)
}

func (m *masker) current() *strings.Replacer {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.replacer
}

func (m *masker) text(text string) string {
	replacer := m.current()
	if replacer == nil {
		return text
	}
	// Many servers answer with JSON as text, in which any character may be escaped.
	if strings.Contains(text, `\`) && json.Valid([]byte(text)) {
		return string(m.json(json.RawMessage(text)))
	}
	return replacer.Replace(text)
}

// json masks the strings and numbers of a valid document, and keeps every other byte.
func (m *masker) json(document json.RawMessage) json.RawMessage {
	replacer := m.current()
	if replacer == nil {
		return document
	}
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	var masked json.RawMessage
	copied := 0
	for {
		start := int(decoder.InputOffset())
		token, err := decoder.Token()
		if err != nil {
			return append(masked, document[copied:]...)
		}
		var plain string
		switch value := token.(type) {
		case string:
			plain = value
		case json.Number:
			plain = value.String()
		}
		if hidden := replacer.Replace(plain); hidden != plain {
			start = len(document) - len(bytes.TrimLeft(document[start:], ",: \t\r\n"))
			masked = append(append(masked, document[copied:start]...), quote(hidden)...)
			copied = int(decoder.InputOffset())
		}
	}
}

// quote writes a JSON string as most servers do, without escaping HTML.
func quote(text string) []byte {
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return bytes.TrimSpace(quoted.Bytes())
}
