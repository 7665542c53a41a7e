package redact

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"fruxon/internal/base/jsontext"
)

// JSON masks the strings, keys and numbers of a document. A number that holds a secret becomes a string.
func (m *Masker) JSON(data json.RawMessage) json.RawMessage {
	if len(m.known.Load().spellings) == 0 || data == nil {
		return data
	}
	return jsontext.MapLiterals(data, func(literal []byte) []byte {
		text := jsontext.Text(literal)
		masked := m.Text(text)
		// As a number, a PIN loses its leading zeros.
		for zeros := 1; literal[0] != '"' && masked == text && zeros <= Shortest; zeros++ {
			if padded := strings.Repeat("0", zeros) + text; slices.Contains(m.known.Load().spellings, padded) {
				masked = m.Text(padded)
			}
		}
		if masked == text {
			return literal
		}
		return jsontext.Of(masked)
	})
}

// Value returns a copy of a value with its strings and raw JSON masked. Numbers in
// typed fields are our own counts and times, and stay.
func Value[T any](m *Masker, value T) T {
	if len(m.known.Load().spellings) > 0 {
		m.mask(reflect.ValueOf(&value).Elem())
	}
	return value
}

// mask changes v, and copies whatever v refers to before it changes that.
func (m *Masker) mask(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for i := range v.NumField() {
			m.mask(v.Field(i))
		}
	case !v.CanSet(), v.IsZero():
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		v.SetBytes(m.JSON(v.Bytes()))
	case kind == reflect.String:
		v.SetString(m.Text(v.String()))
	case kind == reflect.Pointer:
		v.Set(m.maskedCopy(v.Elem()).Addr())
	case kind == reflect.Interface:
		v.Set(m.maskedCopy(v.Elem()))
	case kind == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := range v.Len() {
			m.mask(v.Index(i))
		}
	case kind == reflect.Map:
		copied := reflect.MakeMap(v.Type())
		for key, element := range v.Seq2() {
			copied.SetMapIndex(key, m.maskedCopy(element))
		}
		v.Set(copied)
	}
}

func (m *Masker) maskedCopy(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	m.mask(copied)
	return copied
}
