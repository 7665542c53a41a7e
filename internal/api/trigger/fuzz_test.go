package trigger

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
)

// FuzzSchedule wants any schedule that is accepted to fire soon, and to skip no firing.
func FuzzSchedule(f *testing.F) {
	f.Add(`{"scheduleFrequency":"MONTHLY","scheduleDayOfMonth":"last","scheduleHour":2,"timezone":"Pacific/Apia"}`, uint32(1325200000))
	f.Add(`{"scheduleFrequency":"WEEKLY","scheduleDay":"Sunday","scheduleHour":"2","scheduleMinute":30,"timezone":"Australia/Lord_Howe"}`, uint32(1790000000))
	f.Add(`{"scheduleFrequency":"INTERVAL","intervalValue":366,"intervalUnit":"DAYS"}`, uint32(4000000000))
	f.Fuzz(func(t *testing.T, text string, seconds uint32) {
		var given api.TriggerSchedule
		var report lint.Report
		if json.Unmarshal([]byte(text), &given) != nil {
			return
		}
		s := ParseSchedule(given, &report)
		if len(report.Errors) > 0 {
			return
		}
		s.Anchor = time.Unix(0, 0)
		after := time.Unix(int64(seconds), 0)
		next := s.Next(after)
		if !next.After(after) || next.Sub(after) > longestInterval || !s.Next(next.Add(-time.Second)).Equal(next) {
			t.Errorf("%s fires at %s after %s", text, next, after)
		}
	})
}

// FuzzFilter wants each condition that is accepted to be the opposite of its negation, on any payload.
func FuzzFilter(f *testing.F) {
	f.Add(`{"path":"payload.a[0][\"b.c\"]","operator":"EQUALS","value":1.0}`, `{"a":[{"b.c":"1"}]}`)
	f.Add(`{"path":"payload","operator":"IN","values":[null,"a",1e9999]}`, `"A"`)
	f.Add(`{"path":"payload.a","operator":"CONTAINS","value":{}}`, `{"a":[null,{}]}`)
	f.Add(`{"path":"trigger.now","operator":"MATCHES","value":"^0+"}`, ``)
	f.Add(`{"path":"payload","operator":"LESS_THAN","value":"2026-01-01T00:00:00Z"}`, `7`)
	f.Fuzz(func(t *testing.T, text, payload string) {
		var condition api.FilterCondition
		var report lint.Report
		if json.Unmarshal([]byte(text), &condition) != nil {
			return
		}
		if checkCondition(&report, "", condition); len(report.Errors) > 0 {
			return
		}
		passes := func(match string, conditions ...api.FilterCondition) bool {
			passed, _ := Passes(&api.TriggerFilter{Match: match, Conditions: conditions}, Event{Payload: json.RawMessage(payload)})
			return passed
		}
		opposite := condition
		if opposite.Operator = strings.Replace(condition.Operator, "NOT_", "", 1); opposite.Operator == condition.Operator {
			opposite.Operator = "NOT_" + condition.Operator
		}
		if passes("ALL", condition, opposite) || !passes("ANY", condition, opposite) {
			t.Errorf("%s agrees with its negation on %s", text, payload)
		}
	})
}
