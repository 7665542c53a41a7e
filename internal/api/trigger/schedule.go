package trigger

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // For machines with no zone files. Nothing is read until a zone is asked for.

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
)

// Schedule is a checked api.TriggerSchedule.
type Schedule struct {
	// Anchor is an instant from which an interval is counted.
	Anchor time.Time

	frequency                  string
	every                      time.Duration
	zone                       *time.Location
	weekday, day, hour, minute int
}

const longestInterval = 366 * 24 * time.Hour

// ParseSchedule reads a schedule, and adds its faults to report.
func ParseSchedule(given api.TriggerSchedule, report *lint.Report) Schedule {
	s := Schedule{frequency: given.ScheduleFrequency, zone: Zone(given.Timezone)}
	if s.zone == nil {
		report.Fail("invalid_timezone", "/timezone", "There is no time zone "+strconv.Quote(given.Timezone)+".", "Use an IANA name, such as Europe/Paris.")
	}
	if choose(report, "/scheduleFrequency", s.frequency, "DAILY", "WEEKLY", "MONTHLY", "INTERVAL") < 0 {
		return s
	}
	uses := func(field string, isSet bool, frequencies ...string) bool {
		used := slices.Contains(frequencies, s.frequency)
		if isSet && !used {
			report.Fail("unused_field", "/"+field, field+" has no meaning when scheduleFrequency is "+s.frequency+".", "Leave it out; in an update, set it to null.")
		}
		return used
	}
	within := func(field, text string, least, most int) int {
		value, err := strconv.Atoi(text)
		if err != nil || value < least || value > most {
			report.Fail("invalid_schedule", "/"+field, field+" must be from "+strconv.Itoa(least)+" to "+strconv.Itoa(most)+".", "Set it to a whole number in that range.")
		}
		return value
	}
	if uses("scheduleHour", given.ScheduleHour != "", "DAILY", "WEEKLY", "MONTHLY") {
		s.hour = within("scheduleHour", string(given.ScheduleHour), 0, 23)
	}
	if uses("scheduleMinute", given.ScheduleMinute != "", "DAILY", "WEEKLY", "MONTHLY") {
		s.minute = within("scheduleMinute", string(cmp.Or(given.ScheduleMinute, "0")), 0, 59)
	}
	if uses("scheduleDay", given.ScheduleDay != "", "WEEKLY") {
		s.weekday = choose(report, "/scheduleDay", strings.ToLower(given.ScheduleDay), "sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
	}
	if s.day = 31; uses("scheduleDayOfMonth", given.ScheduleDayOfMonth != "", "MONTHLY") && given.ScheduleDayOfMonth != "last" {
		s.day = within("scheduleDayOfMonth", strings.TrimPrefix(string(given.ScheduleDayOfMonth), "_"), 1, 31)
	}
	unit := time.Minute
	if uses("intervalUnit", given.IntervalUnit != "", "INTERVAL") {
		unit = []time.Duration{time.Minute, time.Hour, 24 * time.Hour}[max(0, choose(report, "/intervalUnit", given.IntervalUnit, "MINUTES", "HOURS", "DAYS"))]
	}
	if uses("intervalValue", given.IntervalValue != 0, "INTERVAL") {
		s.every = unit * time.Duration(within("intervalValue", strconv.Itoa(given.IntervalValue), 1, int(longestInterval/unit)))
	}
	return s
}

// Zone is the named time zone, UTC for no name, or nil if it is unknown.
func Zone(name string) *time.Location {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" { // Replicas need not agree on Local.
		return nil
	}
	return zone
}

// Next is the first instant of the schedule that is later than after.
func (s Schedule) Next(after time.Time) time.Time {
	if s.every > 0 {
		if after.Before(s.Anchor) {
			return s.Anchor
		}
		return s.Anchor.Add(after.Sub(s.Anchor).Truncate(s.every) + s.every)
	}
	// Readings of the local clock are held in UTC, where every day has 24 hours.
	year, month, day := after.In(s.zone).Date()
	for reading := time.Date(year, month, day, s.hour, s.minute, 0, 0, time.UTC); ; reading = reading.AddDate(0, 0, 1) {
		if !s.fallsOn(reading) {
			continue
		}
		if instant := firstReached(reading, s.zone); instant.After(after) {
			return instant
		}
	}
}

func (s Schedule) fallsOn(date time.Time) bool {
	switch s.frequency {
	case "WEEKLY":
		return int(date.Weekday()) == s.weekday
	case "MONTHLY":
		return date.Day() == min(s.day, date.AddDate(0, 1, -date.Day()).Day())
	}
	return true
}

// firstReached is when a zone's clocks first show a reading, or jump past it.
func firstReached(reading time.Time, zone *time.Location) time.Time {
	for from := reading.Add(-24 * time.Hour).In(zone); ; {
		_, offset := from.Zone()
		_, end := from.ZoneBounds()
		instant := reading.Add(-time.Duration(offset) * time.Second)
		if instant.Before(from) {
			return from.UTC()
		}
		// Past a zone's table of changes, ZoneBounds can give a leap year's last day no length.
		if !end.IsZero() && !end.After(from) {
			end = from.Add(24 * time.Hour)
		}
		if end.IsZero() || instant.Before(end) {
			return instant
		}
		from = end
	}
}
