package jsontext

import (
	"encoding/json"
	"testing"

	"github.com/tailscale/hujson"
	"pgregory.net/rapid"
)

// documents draws on few keys and values, so that two documents have much in common.
func documents(depth int) *rapid.Generator[any] {
	leaf := rapid.SampledFrom([]any{nil, true, "", "a", json.Number("9007199254740992"), json.Number("9007199254740993")})
	if depth == 0 {
		return leaf
	}
	inner, key := documents(depth-1), rapid.SampledFrom([]string{"a", "", "0", "-", "a/b", "~1"})
	return rapid.OneOf(leaf, rapid.SliceOfN(inner, 0, 4).AsAny(), rapid.MapOfN(key, inner, 0, 4).AsAny())
}

func TestApplyingADiffGivesTheTarget(t *testing.T) {
	generator := rapid.SliceOfN(documents(3), 1, 4)
	for seed := range 2000 {
		from, to := Of(generator.Example(2*seed)), Of(generator.Example(2*seed+1))
		patch := Of(Diff(from, to))
		value, err := hujson.Parse([]byte(string(from)))
		if err == nil {
			err = value.Patch(patch)
		}
		if err != nil || !Equal(value.Pack(), to) {
			t.Fatalf("%s patched with %s is %s, want %s (%v)", from, patch, value.Pack(), to, err)
		}
	}
}

func TestADiffNamesOnlyWhatChanged(t *testing.T) {
	for _, c := range [][3]string{
		{`{"a":1,"b":[]}`, `{ "b": [], "a": 1 }`, `[]`},
		{`{"a":{"b/~":1,"c":2}}`, `{"a":{"b/~":null,"c":2}}`, `[{"op":"replace","path":"/a/b~1~0","value":null}]`},
		{`{"a":null}`, `{"b":null}`, `[{"op":"remove","path":"/a"},{"op":"add","path":"/b","value":null}]`},
		{`[1,2,3]`, `[1,3]`, `[{"op":"remove","path":"/1"}]`},
		{`[1,2]`, `[0,1,2]`, `[{"op":"add","path":"/0","value":0}]`},
		{`{}`, `[]`, `[{"op":"replace","path":"","value":[]}]`},
	} {
		if got := Of(Diff([]byte(c[0]), []byte(c[1]))); string(got) != c[2] {
			t.Errorf("from %s to %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}
