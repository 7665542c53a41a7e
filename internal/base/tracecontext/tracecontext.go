// Package tracecontext reads and writes W3C Trace Context, by which one program's spans become children of another's.
package tracecontext

import (
	"context"
	"encoding/hex"
	"fmt"
	"net/http"
	"strings"
)

// longestState is the most of a tracestate that the standard asks to have passed on.
const longestState = 512

// Parent is the span under which some work belongs. The zero value is none.
type Parent struct {
	Trace   [16]byte
	Span    [8]byte
	Sampled bool
	State   string
}

// Parse gives none for a traceparent that is not well formed, as the standard asks.
func Parse(traceparent, tracestate string) Parent {
	if traceparent == "" {
		return Parent{}
	}
	fields := strings.Split(strings.TrimSpace(traceparent), "-")
	var parent Parent
	var version, flags [1]byte
	if len(fields) < 4 || !decode(version[:], fields[0]) || !decode(flags[:], fields[3]) {
		return Parent{}
	}
	// A later version may add fields.
	if version[0] == 0xff || version[0] == 0 && len(fields) > 4 {
		return Parent{}
	}
	if !decode(parent.Trace[:], fields[1]) || !decode(parent.Span[:], fields[2]) || !parent.Valid() {
		return Parent{}
	}
	parent.Sampled = flags[0]&1 == 1
	if len(tracestate) <= longestState && !strings.ContainsFunc(tracestate, func(r rune) bool { return r < ' ' || r > '~' }) {
		parent.State = strings.TrimSpace(tracestate)
	}
	return parent
}

func decode(into []byte, digits string) bool {
	if len(digits) != 2*len(into) || digits != strings.ToLower(digits) {
		return false
	}
	_, err := hex.Decode(into, []byte(digits))
	return err == nil
}

// Valid reports whether there is a parent.
func (p Parent) Valid() bool { return p.Trace != [16]byte{} && p.Span != [8]byte{} }

// String is the traceparent, or empty for none.
func (p Parent) String() string {
	if !p.Valid() {
		return ""
	}
	flags := 0
	if p.Sampled {
		flags = 1
	}
	return fmt.Sprintf("00-%x-%x-%02x", p.Trace, p.Span, flags)
}

// Fields gives what to send under each name, as headers or in MCP's _meta.
func (p Parent) Fields(yield func(name, value string) bool) {
	if p.Valid() && yield("traceparent", p.String()) && p.State != "" {
		yield("tracestate", p.State)
	}
}

type key struct{}

// With replaces the parent that ctx carries, also with none.
func With(ctx context.Context, parent Parent) context.Context {
	if From(ctx) == parent {
		return ctx
	}
	return context.WithValue(ctx, key{}, parent)
}

// From returns the parent that ctx carries.
func From(ctx context.Context) Parent {
	parent, _ := ctx.Value(key{}).(Parent)
	return parent
}

// Joining gives each request's context the parent that its headers name.
func Joining(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if traceparent := request.Header.Get("Traceparent"); traceparent != "" {
			parent := Parse(traceparent, strings.Join(request.Header.Values("Tracestate"), ","))
			request = request.WithContext(With(request.Context(), parent))
		}
		next.ServeHTTP(w, request)
	})
}
