package evaluation

import (
	"testing"

	"fruxon/internal/api"
)

func TestBuiltInMetrics(t *testing.T) {
	const unscored = -1
	for _, c := range []struct {
		kind, reply, expected string
		want                  float64
	}{
		{"exact", " Yes\n", `"Yes"`, 1},
		{"exact", "yes", `"Yes"`, 0},
		{"exact", `{"a": 1}`, `{"a":1}`, 1},
		{"exact", "", ``, unscored},
		{"contains", "In PARIS.", `"paris"`, 1},
		{"contains", "Rome", `"paris"`, 0},
		{"contains", "Rome", `" "`, unscored},
		{"json", "```json\n{\"a\": 1, \"b\": 2}\n```", `"{\"a\": 1}"`, 1},
		{"json", `{"a": 2}`, `{"a": 1}`, 0},
		{"json", `prose`, `{"a": 1}`, 0},
		{"json", `{}`, `"prose"`, unscored},
	} {
		got, _, err := Service{}.score(t.Context(), api.Principal{}, api.Metric{Kind: c.kind}, "", "", c.reply, []byte(c.expected))
		if err != nil {
			got.Score = unscored
		}
		if got.Score != c.want {
			t.Errorf("%+v: got %g, %v", c, got.Score, err)
		}
	}
}
