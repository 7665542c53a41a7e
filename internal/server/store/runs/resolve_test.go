package runs

import (
	"strings"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

func TestAShortIDStandsOnlyForARunThatTheCallerSees(t *testing.T) {
	const tail = "-0000-7000-8000-00000000000a"
	store := newStore(t)
	for _, run := range []past{
		{"0190aa00" + tail, "ann", "one", api.Test, api.Completed, 1, 10},
		{"0190abff" + tail, "ann", "one", api.Production, api.Failed, 1, 20},
		{"0190aa11" + tail, "bob", "one", api.Test, api.Failed, 1, 30},
		{"0190c000" + tail, "bob", "one", api.Production, api.Failed, 1, 40},
	} {
		run.addTo(store)
	}
	for _, c := range []struct {
		word  string
		admin bool
		want  string
	}{
		{"0190AA", false, "0190aa00" + tail},
		{"0190aa", true, "ambiguous_record"},
		{"0190aa1", false, "record_not_found"},
		{"0190abff-", false, "0190abff" + tail},
		{"0190c000" + tail, false, "0190c000" + tail},
		{"0190c000" + tail + "0", false, "record_not_found"},
		{"0190%", true, "record_not_found"},
		{"", true, "record_not_found"},
		{api.LastRun, true, "0190abff" + tail},
	} {
		who := ann
		who.Admin = c.admin
		key, err := store.Resolve(t.Context(), who, api.RecordRef{Agent: "bot", Record: c.word})
		got := key.Record
		if err != nil {
			got = exitcode.From(err).Reason
		}
		if got != c.want {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
	who := ann
	who.Admin = false
	_, err := store.Resolve(t.Context(), who, api.RecordRef{Agent: "bot", Record: "0190a"})
	if said := exitcode.From(err).Message; !strings.Contains(said, "0190aa00") || !strings.Contains(said, "0190abff") || strings.Contains(said, "0190aa11") {
		t.Errorf("it must name ann's two runs, and not bob's test: %s", said)
	}
}
