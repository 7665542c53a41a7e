package trigger

import (
	"encoding/json"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
)

func schedule(t *testing.T, given api.TriggerSchedule) Schedule {
	t.Helper()
	var report lint.Report
	s := ParseSchedule(given, &report)
	if len(report.Errors) > 0 {
		t.Fatal(report.Errors)
	}
	return s
}

func TestNext(t *testing.T) {
	daily := func(hour api.Numeral) api.TriggerSchedule {
		return api.TriggerSchedule{ScheduleFrequency: "DAILY", ScheduleHour: hour, ScheduleMinute: "30", Timezone: "America/New_York"}
	}
	for name, c := range map[string]struct {
		given       api.TriggerSchedule
		after, want string
	}{
		"skipped":      {daily("2"), "2026-03-08T00:00:00Z", "2026-03-08T07:00:00Z"},
		"repeated":     {daily("1"), "2026-11-01T05:30:00Z", "2026-11-02T06:30:00Z"},
		"a leap year":  {daily("12"), "2040-12-31T00:00:00Z", "2040-12-31T17:30:00Z"},
		"last day":     {api.TriggerSchedule{ScheduleFrequency: "MONTHLY", ScheduleDayOfMonth: "last", ScheduleHour: "0"}, "2028-01-31T00:00:00Z", "2028-02-29T00:00:00Z"},
		"short month":  {api.TriggerSchedule{ScheduleFrequency: "MONTHLY", ScheduleDayOfMonth: "_30", ScheduleHour: "0"}, "2027-01-30T00:00:00Z", "2027-02-28T00:00:00Z"},
		"weekly":       {api.TriggerSchedule{ScheduleFrequency: "WEEKLY", ScheduleDay: "monday", ScheduleHour: "09"}, "2026-03-08T00:00:00Z", "2026-03-09T09:00:00Z"},
		"keeps a beat": {api.TriggerSchedule{ScheduleFrequency: "INTERVAL", IntervalValue: 15, IntervalUnit: "MINUTES"}, "2026-03-08T00:20:00Z", "2026-03-08T00:30:00Z"},
	} {
		s := schedule(t, c.given)
		s.Anchor = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
		after, _ := time.Parse(time.RFC3339, c.after)
		if got := s.Next(after).Format(time.RFC3339); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

// The oracle watches a clock minute by minute, and fires when it first reaches or passes each day's time.
func TestNextAgreesWithWatchingTheClock(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	zones := []string{"America/New_York", "Europe/London", "Australia/Lord_Howe", "America/Santiago", "America/Havana", "America/Nuuk", "Africa/Cairo", "Pacific/Chatham", "Antarctica/Troll"}
	for range 1000 {
		name, hour, minute := zones[random.IntN(len(zones))], (22+random.IntN(7))%24, 15*random.IntN(4)
		s := schedule(t, api.TriggerSchedule{ScheduleFrequency: "DAILY", ScheduleHour: api.Numeral(strconv.Itoa(hour)), ScheduleMinute: api.Numeral(strconv.Itoa(minute)), Timezone: name})
		_, change := time.Date(2024+random.IntN(12), time.Month(1+random.IntN(12)), 1, 0, 0, 0, 0, s.zone).ZoneBounds()
		dayReached := func(at time.Time) int64 {
			_, offset := at.In(s.zone).Zone()
			return (at.Unix() + int64(offset-hour*3600-minute*60)) / 86400
		}
		after := change.Add(time.Duration(random.IntN(48*60)-36*60) * time.Minute)
		want := change.Add(-48 * time.Hour)
		for reached := dayReached(want); !want.After(after) || dayReached(want) <= reached; want = want.Add(time.Minute) {
			reached = max(reached, dayReached(want))
		}
		if got := s.Next(after); !got.Equal(want) {
			t.Fatalf("%02d:%02d in %s after %s: got %s, want %s", hour, minute, name, after, got, want)
		}
	}
}

func TestOperators(t *testing.T) {
	event := Event{Payload: json.RawMessage(`{"n": 0.30000000000000001, "code": "1.0", "s": "Hello", "tags": ["ab"], "none": [], "a.b": "2026-01-01T00:00:00Z"}`)}
	for _, c := range []struct {
		path, operator, value string
		want                  bool
	}{
		{".n", "EQUALS", "0.3", false}, {".n", "GREATER_THAN", `"0.3"`, true}, {".n", "LESS_THAN", "1e0", true},
		{".code", "EQUALS", `"1"`, false}, {".code", "EQUALS", "1", true}, {".code", "LESS_THAN_OR_EQUAL", "1", true}, {".code", "GREATER_THAN", "1", false},
		{".s", "GREATER_THAN_OR_EQUAL", "1", false}, {".s", "STARTS_WITH", `"he"`, true}, {".s", "ENDS_WITH", `"he"`, false},
		{".s", "MATCHES", `"^h.*o$"`, true}, {".s", "IN", `"HELLO"`, true}, {".s", "NOT_IN", `"hello"`, false}, {".s", "CONTAINS", `"ell"`, true},
		{".tags", "CONTAINS", `"a"`, false}, {".tags[0]", "EQUALS", `"ab"`, true}, {".tags[1]", "EXISTS", "", false},
		{".none", "IS_EMPTY", "", true}, {".s", "IS_NOT_EMPTY", "", true}, {".gone", "NOT_EQUALS", "1", true}, {".gone", "LESS_THAN", "1", false},
		{`["a.b"]`, "LESS_THAN", `"2026-01-01T00:00:00-01:00"`, true},
	} {
		condition := api.FilterCondition{Path: "payload" + c.path, Operator: c.operator, Value: []byte(c.value), Values: []json.RawMessage{[]byte(c.value)}}
		never := api.FilterCondition{Path: "payload.s", Operator: "EQUALS", Value: []byte(`"hello"`), CaseSensitive: true}
		if got, _ := Passes(&api.TriggerFilter{Match: "ANY", Conditions: []api.FilterCondition{never, condition}}, event); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
