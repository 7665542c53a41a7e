package jsontext

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestEqual(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{`{"a":1,"b":"é"}`, ` { "b": "\u00e9", "a": 1 }`}: true,
		{"9007199254740992", "9007199254740993"}:          false,
		{"[1,2]", "[2,1]"}:                                false,
		{`{"a":null}`, "{}"}:                              false,
		{"{}", "{} {}"}:                                   false,
		{"{}", "{}}"}:                                     false,
		{"", ""}:                                          false,
	} {
		if Equal([]byte(pair[0]), []byte(pair[1])) != want {
			t.Errorf("%q: want %v", pair, want)
		}
	}
}

func TestEditingAnObjectLeavesTheRestAlone(t *testing.T) {
	const original = `{"z":12345678901234567890.10,"m":1,"<a>":{"y":1,"x":"&"},"gone":null}`
	var object Object
	if err := json.Unmarshal([]byte(original), &object); err != nil {
		t.Fatal(err)
	}
	edited := Of(object.With("m", Of(2)).With("new", Of("<")).Without("gone"))
	if string(edited) != `{"z":12345678901234567890.10,"m":2,"<a>":{"y":1,"x":"&"},"new":"<"}` || string(Of(object)) != original {
		t.Errorf("got %s, and the original is now %s", edited, Of(object))
	}
}

func TestMapStringsChangesOnlyStringValues(t *testing.T) {
	got := MapStrings([]byte(`{"z":"a","k":["\u0062",null,1e400,{"c":"c"},[],{}]}`), strings.ToUpper)
	if string(got) != `{"z":"A","k":["B",null,1e400,{"c":"C"},[],{}]}` {
		t.Errorf("got %s", got)
	}
}
