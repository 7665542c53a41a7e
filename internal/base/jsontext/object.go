package jsontext

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
)

// Object is a JSON object that keeps its key order, for editing documents whose
// other fields must come through untouched.
type Object []Member

// Member is one key of an Object.
type Member struct {
	Key   string
	Value json.RawMessage
}

// Get returns the value of key, or nil.
func (o Object) Get(key string) json.RawMessage {
	if at := o.index(key); at >= 0 {
		return o[at].Value
	}
	return nil
}

// With returns the object with key set, in its old place if it had one.
func (o Object) With(key string, value json.RawMessage) Object {
	changed := slices.Clone(o)
	if at := o.index(key); at >= 0 {
		changed[at].Value = value
		return changed
	}
	return append(changed, Member{key, value})
}

// Without returns the object less the given keys.
func (o Object) Without(keys ...string) Object {
	return slices.DeleteFunc(slices.Clone(o), func(m Member) bool { return slices.Contains(keys, m.Key) })
}

// byKey is Get for many keys.
func (o Object) byKey() map[string]json.RawMessage {
	values := make(map[string]json.RawMessage, len(o))
	for _, member := range slices.Backward(o) {
		values[member.Key] = member.Value
	}
	return values
}

func (o Object) index(key string) int {
	return slices.IndexFunc(o, func(m Member) bool { return m.Key == key })
}

func (o Object) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, member := range o {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, Of(member.Key)...), ':'), member.Value...)
	}
	return append(out, '}'), nil
}

func (o *Object) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if opening, err := decoder.Token(); err != nil || opening != json.Delim('{') {
		return errors.New("expected a JSON object")
	}
	*o = Object{}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		member := Member{Key: key.(string)}
		if err := decoder.Decode(&member.Value); err != nil {
			return err
		}
		*o = append(*o, member)
	}
	return nil
}
