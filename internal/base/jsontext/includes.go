package jsontext

import (
	"encoding/json"
	"math/big"
)

// Includes reports whether whole has all that part has. Objects may have more
// keys; lists must match item by item; numbers are compared by their exact value.
func Includes(whole, part json.RawMessage) bool {
	have, errWhole := Decode(whole)
	want, errPart := Decode(part)
	return errWhole == nil && errPart == nil && includes(have, want)
}

func includes(whole, part any) bool {
	switch part := part.(type) {
	case map[string]any:
		object, matches := whole.(map[string]any)
		for key, wanted := range part {
			value, present := object[key]
			matches = matches && present && includes(value, wanted)
		}
		return matches
	case []any:
		list, matches := whole.([]any)
		matches = matches && len(list) == len(part)
		for i := 0; matches && i < len(part); i++ {
			matches = includes(list[i], part[i])
		}
		return matches
	case json.Number:
		const bits = 512
		number, _ := whole.(json.Number)
		a, okA := new(big.Float).SetPrec(bits).SetString(string(number))
		b, okB := new(big.Float).SetPrec(bits).SetString(string(part))
		return number == part || okA && okB && a.Cmp(b) == 0
	}
	return Kind(whole) == Kind(part) && whole == part
}
