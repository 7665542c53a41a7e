package mcp

import (
	"encoding/base64"
	"encoding/json"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// Since the revision 2026-07-28, a schema may ask with x-mcp-header that an argument be repeated in a header.
// The SDK does that only for functions whose list it has decoded, and verbatimConnection keeps the list from it.

const (
	paramHeaderPrefix        = "Mcp-Param-"
	encodedStart, encodedEnd = "=?base64?", "?="
	largestExactInteger      = 1<<53 - 1
)

type paramHeadersKey struct{}

type headerSchema struct {
	Type       json.RawMessage         `json:"type"`
	Header     json.RawMessage         `json:"x-mcp-header"`
	Properties map[string]headerSchema `json:"properties"`
}

func headerSchemaOf(inputSchema json.RawMessage) (schema headerSchema) {
	_ = json.Unmarshal(inputSchema, &schema) // A property whose schema is `true` asks for no header.
	return schema
}

func (s headerSchema) name() (name string) {
	_ = json.Unmarshal(s.Header, &name)
	return name
}

// valid reports whether each header has a legal name of its own, and a type that a header can carry.
func (s headerSchema) valid(seen map[string]bool) bool {
	illegal := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) }
	for _, property := range s.Properties {
		if name := strings.ToLower(property.name()); property.Header != nil {
			if name == "" || seen[name] || strings.ContainsFunc(property.name(), illegal) || !property.primitive() {
				return false
			}
			seen[name] = true
		}
		if !property.valid(seen) {
			return false
		}
	}
	return true
}

func (s headerSchema) primitive() bool {
	types := make([]string, 1)
	if json.Unmarshal(s.Type, &types[0]) != nil && json.Unmarshal(s.Type, &types) != nil {
		return false
	}
	types = slices.DeleteFunc(types, func(name string) bool { return name == "null" })
	return len(types) == 1 && slices.Contains([]string{"string", "integer", "boolean"}, types[0])
}

// mirror adds the headers for an object's members.
func (s headerSchema) mirror(object json.RawMessage, headers http.Header) {
	var members map[string]json.RawMessage
	if len(s.Properties) == 0 || json.Unmarshal(object, &members) != nil {
		return
	}
	for key, property := range s.Properties {
		property.mirror(members[key], headers)
		if property.Header == nil {
			continue
		}
		if value, present := headerValue(members[key]); present {
			headers.Set(paramHeaderPrefix+property.name(), value)
		}
	}
}

func headerValue(argument json.RawMessage) (text string, present bool) {
	var value any
	_ = json.Unmarshal(argument, &value) // One that is absent is as null.
	switch value := value.(type) {
	case bool:
		return strconv.FormatBool(value), true
	case float64:
		return strconv.FormatInt(int64(value), 10), value == math.Trunc(value) && math.Abs(value) <= largestExactInteger
	case string:
		unsafe := strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }) || strings.TrimSpace(value) != value
		if unsafe || strings.HasPrefix(value, encodedStart) && strings.HasSuffix(value, encodedEnd) {
			return encodedStart + base64.StdEncoding.EncodeToString([]byte(value)) + encodedEnd, true
		}
		return value, true
	}
	return "", false
}
