package main

import (
	"encoding/json"
	"strings"
	"testing"
)

// tableOf generates a table in which every provider has these models.
func tableOf(t *testing.T, models string) (string, error) {
	t.Helper()
	var listed []model
	if err := json.Unmarshal([]byte(models), &listed); err != nil {
		t.Fatal(err)
	}
	data := dataSet{Models: map[string][]model{}}
	for _, part := range parts {
		data.Models[part.provider] = listed
	}
	source, err := table(data, "2026-01-02")
	return strings.Join(strings.Fields(string(source)), " "), err
}

func TestWhatAModelBecomes(t *testing.T) {
	for name, test := range map[string]struct{ fields, want string }{
		"a tier on some rates, and searches": {
			`"prices": [{"prices": {"input_mtok": {"base": 1, "tiers": [{"start": 7, "price": 2}]}, "output_mtok": {"base": 3},
				"web_searches_kcount": {"base": 10}}}]`,
			`{base: listed{1, 0, 0, 3}, above: 7, long: listed{2, 0, 0, 3}, search: 0.01}`},
		"the peak hour, then a dearer day": {
			`"prices": [{"prices": {"input_mtok": {"base": 1}}},
				{"constraint": {"start_date": "2027-01-01"}, "prices": {"input_mtok": {"base": 5}}},
				{"constraint": {"start_time": "01:00:00"}, "prices": {"input_mtok": {"base": 2}}},
				{"constraint": {"start_time": "09:00:00"}, "prices": {"input_mtok": {"base": 0.5}}}]`,
			`[]row{ {base: listed{2, 0, 0, 0}}, {base: listed{5, 0, 0, 0}, from: "2027-01-01"}, }`},
		"no price by the token": {`"prices": [{"prices": {"audio_hours": {"base": 1}}}]`, `var openAI = []entry{ {model: "gemini-x", window: 9}, }`},
		"only names that are spelled out": {
			`"match": {"or_": [{"equals": "gemini-x"}, {"equals": "a"}, {"starts_with": "b"}, {"starts_with": "c-"}, {"regex": "d"}]}`,
			`aliases: []string{"a", "b"}}`},
	} {
		got, err := tableOf(t, `[{"id": "gemini-x", "context_window": 9, `+test.fields+`}]`)
		if err != nil || !strings.Contains(got, test.want) {
			t.Errorf("%s: want %s in %s (%v)", name, test.want, got, err)
		}
	}
}

func TestWhatTheTableCannotHoldIsRefused(t *testing.T) {
	for want, models := range map[string]string{
		"no models": `[]`,
		"tiers at 5 and 9": `[{"id": "gemini-x", "prices": [{"prices":
			{"input_mtok": {"base": 1, "tiers": [{"start": 5, "price": 2}, {"start": 9, "price": 3}]}}}]}]`,
	} {
		if _, err := tableOf(t, models); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
