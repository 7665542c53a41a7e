package jsontext

import (
	"strings"
	"testing"
)

// measure counts an empty list or object as if it held one value, as Check does.
func measure(value any) (extent Extent) {
	var inner []any
	switch value := value.(type) {
	case []any:
		inner = value
	case map[string]any:
		for _, item := range value {
			inner = append(inner, item)
		}
	default:
		return extent
	}
	for _, item := range inner {
		within := measure(item)
		extent.Depth, extent.Values = max(extent.Depth, within.Depth), extent.Values+within.Values
	}
	return Extent{extent.Depth + 1, extent.Values + max(len(inner), 1)}
}

func shout(value any) any {
	switch value := value.(type) {
	case string:
		return value + "!"
	case []any:
		for i := range value {
			value[i] = shout(value[i])
		}
	case map[string]any:
		for key := range value {
			value[key] = shout(value[key])
		}
	}
	return value
}

// FuzzScanning holds the two functions that read JSON by hand against the decoder.
func FuzzScanning(f *testing.F) {
	f.Add(`{"a\\" : ["[,\"", {"//": "/*"}, [], 1e999], "b": "x:"}`)
	f.Add(strings.Repeat("[", 20) + `"\u005b"` + strings.Repeat("]", 20))
	f.Fuzz(func(t *testing.T, text string) {
		value, err := Decode([]byte(text))
		if err != nil {
			Extent{2, 2}.Check([]byte(text))
			return
		}
		exact, data := measure(value), Of(value)
		if excess := exact.Check(data); excess != nil {
			t.Errorf("%s is within %+v, not %+v", data, exact, excess)
		}
		for reason, short := range map[string]Extent{"too_deep": {exact.Depth - 1, exact.Values}, "too_many_values": {exact.Depth, exact.Values - 1}} {
			if excess := short.Check(data); exact.Depth > 0 && (excess == nil || excess.Reason != reason) {
				t.Errorf("%s against %+v gave %+v", data, short, excess)
			}
		}
		if got := MapStrings([]byte(text), func(s string) string { return s + "!" }); !Equal(got, Of(shout(value))) {
			t.Errorf("%s became %s", text, got)
		}
	})
}
