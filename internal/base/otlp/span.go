// Package otlp sends spans to an OpenTelemetry collector over HTTP. OpenTelemetry's SDK would add megabytes to the binary.
package otlp

// Kind is a span's kind, as the protocol numbers it.
type Kind int

const (
	Internal Kind = 1
	Client   Kind = 3
)

// statusError is the protocol's code for a span that failed.
const statusError = 2

// Span is one finished piece of work.
type Span struct {
	Trace      [16]byte
	ID, Parent [8]byte // A root's parent is zero.
	State      string
	Name       string
	Kind       Kind
	Start, End int64 // Unix milliseconds.
	Attributes []Attribute
	Failed     bool
	Message    string // Why it failed.
}

// Attribute has a string, an int64, a float64, a bool or a []string as its value.
type Attribute struct {
	Key   string
	Value any
}

// Text adds an attribute, unless it is empty.
func (s *Span) Text(key, value string) {
	if value != "" {
		s.Attributes = append(s.Attributes, Attribute{key, value})
	}
}

// Int adds an attribute.
func (s *Span) Int(key string, value int64) {
	s.Attributes = append(s.Attributes, Attribute{key, value})
}

// Float adds an attribute.
func (s *Span) Float(key string, value float64) {
	s.Attributes = append(s.Attributes, Attribute{key, value})
}

// Flag adds an attribute, if it is true.
func (s *Span) Flag(key string, value bool) {
	if value {
		s.Attributes = append(s.Attributes, Attribute{key, value})
	}
}

// List adds an attribute.
func (s *Span) List(key string, values ...string) {
	s.Attributes = append(s.Attributes, Attribute{key, values})
}

// Scope names what made the spans.
type Scope struct{ Name, Version, SchemaURL string }

// encoding is one of the protocol's two. Spans are encoded as they come, so that a queue of them has a known size.
type encoding interface {
	contentType() string
	span(Span) []byte
	request(resource []Attribute, scope Scope, spans [][]byte) []byte
	// rejected is how many spans a successful answer says that the collector did not take.
	rejected(answer []byte) int
}

func nanoseconds(milliseconds int64) uint64 { return uint64(milliseconds) * 1e6 }
