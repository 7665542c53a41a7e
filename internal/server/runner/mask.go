package runner

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/spelling"
	"fruxon/internal/exitcode"
)

// shortestMasked keeps a value such as "1" from blotting out ordinary text.
const shortestMasked = 4

// masker hides the values of secret parameters in all that is shown of a run.
// The journal keeps them, as a resumed run needs its real prompt.
type masker struct {
	values   []string
	replacer *strings.Replacer

	mu   sync.Mutex
	tail string // Streamed text that may be the start of a secret.
}

func newMasker(body api.Body, values api.Values) *masker {
	m := &masker{}
	names := map[string]string{}
	for _, parameter := range body.ParametersMetadata {
		if value := jsontext.Text(values[parameter.Name]); parameter.Secret && len(value) >= shortestMasked {
			// A tool may hand the value back encoded.
			for _, form := range spelling.Of(value) {
				m.values, names[form] = appendNew(m.values, form), parameter.Name
			}
		}
	}
	slices.SortFunc(m.values, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, value := range m.values {
		pairs = append(pairs, value, secretLabel(names[value]))
	}
	m.replacer = strings.NewReplacer(pairs...)
	return m
}

func secretLabel(name string) string { return "[secret " + name + "]" }

func (m *masker) json(data json.RawMessage) json.RawMessage {
	if len(m.values) == 0 {
		return data
	}
	return jsontext.MapStrings(data, m.replacer.Replace)
}

func (m *masker) event(data api.EventData) api.Event {
	event := api.NewEvent(data)
	event.Data = m.json(event.Data)
	return event
}

func (m *masker) failure(failure *exitcode.Error) *exitcode.Error {
	masked := *failure
	masked.Message = m.replacer.Replace(failure.Message)
	return &masked
}

// stream masks text that arrives in pieces, holding back what may become a secret.
func (m *masker) stream(delta string) string {
	if len(m.values) == 0 {
		return delta
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	text, cut := m.tail+delta, 0
	for cut < len(text) {
		// Values are longest first, so a whole secret waits if it may yet become a longer one.
		rest := text[cut:]
		at := slices.IndexFunc(m.values, func(value string) bool { return strings.HasPrefix(value, rest) || strings.HasPrefix(rest, value) })
		if at < 0 {
			cut++
		} else if len(m.values[at]) <= len(rest) {
			cut += len(m.values[at])
		} else {
			break
		}
	}
	m.tail = text[cut:]
	return m.replacer.Replace(text[:cut])
}

// held gives up the text that stream kept back.
func (m *masker) held() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	tail := m.tail
	m.tail = ""
	return m.replacer.Replace(tail)
}

func masked[T any](m *masker, value T) (T, error) {
	if len(m.values) == 0 {
		return value, nil
	}
	var safe T
	err := json.Unmarshal(m.json(jsontext.Of(value)), &safe)
	return safe, err
}

// hideSecrets replaces each secret parameter whole, however short it is.
func hideSecrets(body api.Body, values api.Values) api.Values {
	shown := api.Values{}
	for _, parameter := range body.ParametersMetadata {
		if value := values[parameter.Name]; value != nil && parameter.Secret {
			shown[parameter.Name] = jsontext.Of(secretLabel(parameter.Name))
		} else if value != nil {
			shown[parameter.Name] = value
		}
	}
	return shown
}
