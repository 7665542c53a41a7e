package lint

import (
	"encoding/json"
	"strings"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
)

func TestConvert(t *testing.T) {
	const big = "123456789012345678901234567890"
	for kind, cases := range map[api.ParameterType]map[string]string{
		api.String:      {"007": `"007"`, " true ": `" true "`, "": `""`},
		api.OneOf:       {"1": `"1"`},
		api.Integer:     {" 42 ": "42", "+007": "7", big: big, "1.5": `"1.5"`, "0x10": `"0x10"`, "": `""`},
		api.Float:       {"1.10": "1.10", ".5": "0.5", big: big, "NaN": `"NaN"`, "+Inf": `"+Inf"`, "+1e999": `"+1e999"`},
		api.Boolean:     {"YES": "true", "0": "false", "maybe": `"maybe"`},
		api.StringArray: {`["a","b"]`: `["a","b"]`, "a,b": `["a,b"]`, "[a": `["[a"]`},
		api.JSON:        {`{"a":` + big + "}": `{"a":` + big + "}", "{a": `"{a"`},
	} {
		for text, want := range cases {
			if got := Convert(kind, text); string(got) != want {
				t.Errorf("%s %q gave %s, want %s", kind, text, got, want)
			}
		}
	}
}

func TestParameters(t *testing.T) {
	declared := []api.Parameter{
		{Name: "q", Required: true},
		{Name: "n", Type: api.Integer, IntegerRange: &api.Range{Min: "1", Max: "9007199254740992"}},
		{Name: "x", Type: api.Float, FloatRange: &api.Range{Min: "0", Max: "1"}},
		{Name: "pick", Type: api.OneOf, Options: []api.Option{{Value: "a"}}, Secret: true},
		{Name: "tags", Type: api.StringArray},
	}
	for given, want := range map[string]string{
		`{"q":"","n":9007199254740992,"x":1,"pick":"a","tags":[]}`: "",
		`{"q":null,"n":null}`:                                    "q:missing_required",
		`{"q":"","n":9007199254740993,"x":-1e-9}`:                "n:out_of_range x:out_of_range",
		`{"q":"","x":1e9999999999}`:                              "x:out_of_range",
		`{"qq":1,"q":1,"n":1.0,"pick":"hunter2","tags":["a",1]}`: "qq:unknown_parameter q:wrong_type n:wrong_type pick:invalid_option tags:wrong_type",
	} {
		var values api.Values
		if err := json.Unmarshal([]byte(given), &values); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, finding := range Parameters(values, declared) {
			got = append(got, finding.Parameter+":"+finding.Code)
			if strings.Contains(string(jsontext.Of(finding)), "hunter2") {
				t.Errorf("%+v shows a secret", finding)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", given, got, want)
		}
	}
}

func TestIDs(t *testing.T) {
	for id, want := range map[string]struct{ agent, session bool }{
		"a": {true, true}, "my-bot_2": {true, true}, strings.Repeat("a", 64): {true, true}, strings.Repeat("a", 65): {false, true},
		"": {false, true}, "2a": {false, true}, "_a": {false, true}, "aBc": {false, true}, "a/b": {false, true}, "é": {false, true},
		"a\x00b": {}, "a\n": {}, "a\xff": {}, strings.Repeat("a", 201): {},
	} {
		if agent, session := AgentID(id), SessionID(id); (agent == nil) != want.agent || (session == nil) != want.session {
			t.Errorf("%q: got %v and %v", id, agent, session)
		}
	}
}
