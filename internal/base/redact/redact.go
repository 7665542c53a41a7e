// Package redact hides secrets in data that leaves: frames, traces, recordings, reports, logs and errors.
package redact

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Shortest keeps a value such as "1" from blotting out ordinary text.
const Shortest = 4

// Secret is a value to hide, and what is shown in its place.
type Secret struct {
	Label string `json:"label"`
	Value string `json:"value"`
}

// Masker hides secrets in each of their Spellings. It is safe for concurrent use.
type Masker struct {
	known atomic.Pointer[knownSecrets]

	mutex     sync.Mutex
	followers []*Masker
}

// knownSecrets never changes once it is made.
type knownSecrets struct {
	secrets   []Secret // Longest first, so that a secret that holds another is masked whole.
	spellings []string // Longest first.
	replacer  *strings.Replacer
}

// New returns a masker of those secrets that have at least Shortest bytes.
func New(secrets ...Secret) *Masker {
	m := &Masker{}
	m.known.Store(know(secrets))
	return m
}

// Add hides more secrets from now on, such as a token that was renewed.
func (m *Masker) Add(secrets ...Secret) {
	for {
		before := m.known.Load()
		fresh := slices.DeleteFunc(slices.Clone(secrets), func(secret Secret) bool { return slices.Contains(before.secrets, secret) })
		if m.known.CompareAndSwap(before, know(slices.Concat(before.secrets, fresh))) {
			break
		}
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, follower := range m.followers {
		follower.Add(secrets...)
	}
}

// Follow also hides what leader does, and what leader learns until stop is called. A leader must follow nobody.
func (m *Masker) Follow(leader *Masker) (stop func()) {
	leader.mutex.Lock()
	defer leader.mutex.Unlock()
	leader.followers = append(leader.followers, m)
	if known := leader.known.Load().secrets; len(known) > 0 {
		m.Add(known...)
	}
	return func() {
		leader.mutex.Lock()
		defer leader.mutex.Unlock()
		leader.followers = slices.DeleteFunc(leader.followers, func(other *Masker) bool { return other == m })
	}
}

func know(secrets []Secret) *knownSecrets {
	k, labels := &knownSecrets{}, map[string]string{}
	for _, secret := range secrets {
		if len(secret.Value) < Shortest {
			continue
		}
		k.secrets = append(k.secrets, secret)
		for _, spelling := range Spellings(secret.Value) {
			k.spellings, labels[spelling] = append(k.spellings, spelling), secret.Label
		}
	}
	slices.SortStableFunc(k.secrets, func(a, b Secret) int { return len(b.Value) - len(a.Value) })
	k.spellings = longestFirst(k.spellings)
	var pairs []string
	for _, spelling := range k.spellings {
		pairs = append(pairs, spelling, labels[spelling])
	}
	k.replacer = strings.NewReplacer(pairs...)
	return k
}

// Text masks a whole text.
func (m *Masker) Text(text string) string {
	if len(m.known.Load().spellings) == 0 {
		return text
	}
	return m.known.Load().replacer.Replace(text)
}

// Stream masks a text that arrives in pieces. It is for one goroutine at a time.
type Stream struct {
	masker *Masker
	tail   string // What may be the start of a secret.
}

// Stream begins a text.
func (m *Masker) Stream() *Stream { return &Stream{masker: m} }

// Next masks a piece, and holds back an end that may become a secret.
func (s *Stream) Next(piece string) string {
	spellings := s.masker.known.Load().spellings
	if len(spellings) == 0 {
		return piece
	}
	text, cut := s.tail+piece, 0
	for cut < len(text) {
		// Spellings are longest first, so a whole secret waits if it may yet become a longer one.
		rest := text[cut:]
		at := slices.IndexFunc(spellings, func(spelling string) bool {
			return strings.HasPrefix(spelling, rest) || strings.HasPrefix(rest, spelling)
		})
		if at < 0 {
			cut++
		} else if len(spellings[at]) <= len(rest) {
			cut += len(spellings[at])
		} else {
			break
		}
	}
	s.tail = text[cut:]
	return s.masker.Text(text[:cut])
}

// Flush gives up what Next held back.
func (s *Stream) Flush() string {
	tail := s.tail
	s.tail = ""
	return s.masker.Text(tail)
}
