package executions

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
)

// Filters choose the runs that list shows and stats adds up.
type Filters struct {
	Agent     string   `arg:"agent" help:"The agent's id."`
	Statuses  []string `flag:"status,s" choices:"IN_PROGRESS,WAITING_FOR_ASYNC,COMPLETED,FAILED,CANCELLED,REJECTED" help:"Only runs with this status."`
	Origin    *string  `flag:"origin,O" choices:"PRODUCTION,TEST" help:"PRODUCTION if left out. Draft runs are TEST: you see your own, and an admin sees everyone's."`
	Since     string   `flag:"since" value:"TIME" help:"Only runs that started then or later: ISO 8601 (UTC unless it says otherwise), Unix ms, or an age such as 2h or 7d."`
	Until     string   `flag:"until" value:"TIME" help:"Only runs that started then or earlier. A bare date is the start of that day."`
	Revisions []int    `flag:"revision,r" min:"0" help:"Only runs of this revision."`
	Session   string   `flag:"session" value:"ID" help:"Only runs of this session."`

	Tools          []string `flag:"tool,t" value:"NAME" help:"Only runs that called this function: tool__name, tool.name, or its name alone."`
	WithToolErrors bool     `flag:"with-tool-errors" help:"Only runs in which a call failed; with --tool, a call of that function."`
	HasToolCalls   bool     `flag:"has-tool-calls" help:"Only runs that called a tool."`
	MinDurationMs  *int     `flag:"min-duration-ms" min:"0" help:"Only runs that have ended, and took at least this long."`
	MaxDurationMs  *int     `flag:"max-duration-ms" min:"0" help:"Only runs that have ended, and took at most this long."`
	Query          string   `flag:"query,q" value:"TEXT" help:"Only runs whose message, parameters or reply hold this text, in any letter case."`
	Participants   []string `flag:"participant" value:"ID" help:"Only runs that talked to this participant."`
	TriggerTypes   []string `flag:"trigger-type" value:"TYPE" help:"Only runs started by API, TEST, SCHEDULER or WEBHOOK. A hosted workspace has more types."`
	TriggerID      string   `flag:"trigger-id" value:"ID" help:"Only runs that this trigger started."`
	RunTypes       []string `flag:"run-type" choices:"ROOT,CONSULT,SUB_TASK" help:"CONSULT is a run that another agent asked for. SUB_TASK is hosted only."`
	Environment    string   `flag:"environment" value:"SLUG" help:"Only runs of this environment. Hosted only."`
}

// explainNone says why nothing may have matched.
func (in Filters) explainNone(c *command.Call) {
	if in.Origin == nil {
		c.Notice(command.Notice{Reason: "production_only", Message: "Only PRODUCTION runs were searched.", Hint: "Draft runs are under --origin TEST."})
	} else if len(in.Tools) > 0 {
		hint := "Without --tool, fruxon agents executions stats names the functions that were called."
		c.Notice(command.Notice{Reason: "no_such_calls", Message: "No run matched.", Hint: hint})
	}
}

func (in Filters) runFilters(c *command.Call) (api.RunFilters, error) {
	filters := api.RunFilters{
		Tools: command.Each(api.DottedKey)(in.Tools), WithToolErrors: in.WithToolErrors, HasToolCalls: in.HasToolCalls, Text: in.Query,
		Participants: in.Participants, TriggerTypes: command.Each(strings.ToUpper)(in.TriggerTypes), TriggerID: in.TriggerID,
		RunTypes: in.RunTypes, Environment: in.Environment,
	}
	if in.MinDurationMs != nil {
		filters.MinDurationMs = new(int64(*in.MinDurationMs))
	}
	if in.MaxDurationMs != nil {
		filters.MaxDurationMs = new(int64(*in.MaxDurationMs))
	}
	// The hosted service knows only keys, and would find nothing.
	isDisplayName := func(tool string) bool {
		integration, _, _ := strings.Cut(tool, ".")
		return strings.Contains(tool, " ") || integration != strings.ToLower(integration)
	}
	if !slices.ContainsFunc(filters.Tools, isDisplayName) {
		return filters, nil
	}
	workspace, err := c.Client()
	if err != nil {
		return filters, err
	}
	return filters, workspace.RequireEngine(c.Ctx, "--tool with a display name in place of integration.tool")
}

func (in Filters) query(c *command.Call) (query api.RecordQuery, err error) {
	now := time.Now()
	query = api.RecordQuery{
		Agent: in.Agent, SessionID: in.Session,
		Statuses: command.Each(func(word string) api.RunStatus { return api.RunStatus(word) })(in.Statuses),
	}
	if query.RunFilters, err = in.runFilters(c); err != nil {
		return query, err
	}
	if in.Origin != nil {
		query.Origin = api.Origin(*in.Origin)
	}
	for _, revision := range in.Revisions {
		query.Revisions = append(query.Revisions, int64(revision))
	}
	if in.Since != "" {
		if query.Since, err = parseTime("--since", in.Since, now); err != nil {
			return query, err
		}
	}
	if in.Until == "" {
		return query, nil
	}
	until, err := parseTime("--until", in.Until, now)
	if query.Until = &until; err == nil && until < query.Since {
		err = exitcode.New(exitcode.Validation, "invalid_flag_value", "--until is before --since.").WithHint("Swap the two.")
	}
	return query, err
}

func parseTime(flag, word string, now time.Time) (int64, error) {
	invalid := exitcode.New(exitcode.Validation, "invalid_flag_value", "%q is not a valid value for %s.", word, flag).
		WithHint("Write 2026-06-01, 2026-06-01T08:30:00Z, Unix milliseconds, or an age such as 90m or 7d.")
	spelt := strings.ToUpper(strings.Replace(strings.TrimSpace(word), " ", "T", 1))
	layouts := []string{time.DateOnly, "20060102"}
	for _, clock := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04", "20060102T150405"} {
		layouts = slices.Concat(layouts, []string{clock, clock + "Z07:00", clock + "Z0700", clock + "Z07"})
	}
	for _, layout := range layouts {
		if at, err := time.Parse(layout, spelt); err == nil {
			return at.UnixMilli(), nil
		}
	}
	if number, err := strconv.ParseInt(spelt, 10, 64); err == nil {
		const earliestMs = 100_000_000_000 // 1973: anything less is seconds, or a year.
		if number != 0 && number < earliestMs {
			return 0, invalid.WithHint("That is too small to be Unix milliseconds. If it is seconds, write %s.", fmt.Sprint(number, "000"))
		}
		return number, nil
	}
	span, inDays := strings.CutSuffix(word, "d")
	if inDays {
		span += "h"
	}
	age, err := time.ParseDuration(span)
	if err != nil || age < 0 {
		return 0, invalid
	}
	if inDays {
		return now.UnixMilli() - 24*age.Milliseconds(), nil
	}
	return now.Add(-age).UnixMilli(), nil
}
