// Package jsontext is encoding/json with the two settings that the product
// needs everywhere: numbers keep every digit, and <, > and & stay readable.
package jsontext

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"
	"sync"
)

// Marshal encodes value on one line.
func Marshal(value any) (json.RawMessage, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), nil
}

// Of encodes a value that cannot fail to encode, such as a string or plain struct.
func Of(value any) json.RawMessage {
	encoded, err := Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}

// Indent lays valid JSON out for people, with a final newline.
func Indent(data json.RawMessage) []byte {
	var out bytes.Buffer
	if json.Indent(&out, bytes.TrimSpace(data), "", "  ") != nil {
		return data
	}
	return append(out.Bytes(), '\n')
}

// Decode reads exactly one JSON value, with numbers as json.Number.
func Decode(data []byte) (any, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the JSON value")
	}
	return value, nil
}

// Equal compares two documents, whatever their spacing and key order.
func Equal(a, b []byte) bool {
	first, errA := Decode(a)
	second, errB := Decode(b)
	return errA == nil && errB == nil && reflect.DeepEqual(first, second)
}

// Text is the value of a JSON string, or the JSON itself for any other value.
func Text(data json.RawMessage) string {
	var text string
	if json.Unmarshal(data, &text) == nil {
		return text
	}
	return string(data)
}

// Kind names the type of a decoded value as JSON Schema does.
func Kind(value any) string {
	switch value := value.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case string:
		return "string"
	case json.Number:
		if strings.ContainsAny(string(value), ".eE") {
			return "number"
		}
		return "integer"
	case []any:
		return "array"
	}
	return "object"
}

var fieldsByType sync.Map

// Fields maps the JSON keys of a struct type, embedded ones too, to their types. The map is shared.
func Fields(structType reflect.Type) map[string]reflect.Type {
	if known, found := fieldsByType.Load(structType); found {
		return known.(map[string]reflect.Type)
	}
	fields := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(structType) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && name != "-" {
			fields[name] = field.Type
		}
	}
	fieldsByType.Store(structType, fields)
	return fields
}

// MapStrings changes every string value of a valid document, and leaves its keys,
// numbers and order as they are.
func MapStrings(data json.RawMessage, change func(string) string) json.RawMessage {
	var changed json.RawMessage
	for {
		opening := bytes.IndexByte(data, '"')
		if opening < 0 {
			return append(changed, data...)
		}
		end := min(closingQuote(data, opening)+1, len(data))
		literal, rest := data[opening:end], data[end:]
		if isKey := bytes.HasPrefix(bytes.TrimLeft(rest, " \t\r\n"), []byte(":")); !isKey {
			literal = Of(change(Text(literal)))
		}
		changed, data = append(append(changed, data[:opening]...), literal...), rest
	}
}

// MapLiterals changes every string, key and number of a valid document. change gets and returns JSON.
func MapLiterals(data json.RawMessage, change func(literal []byte) []byte) json.RawMessage {
	var changed json.RawMessage
	for {
		start := bytes.IndexAny(data, `"-0123456789`)
		if start < 0 {
			return append(changed, data...)
		}
		end := len(data) - len(bytes.TrimLeft(data[start:], "+-.0123456789eE"))
		if data[start] == '"' {
			end = min(closingQuote(data, start)+1, len(data))
		}
		changed = append(append(changed, data[:start]...), change(data[start:end])...)
		data = data[end:]
	}
}

// closingQuote finds the end of a string, or else gives at least len(data).
func closingQuote(data []byte, opening int) int {
	at := opening + 1
	for ; at < len(data) && data[at] != '"'; at++ {
		if data[at] == '\\' {
			at++
		}
	}
	return at
}
