package executions

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

type listInput struct {
	Agent    string   `arg:"agent" help:"The agent's id."`
	Statuses []string `flag:"status,s" choices:"IN_PROGRESS,WAITING_FOR_ASYNC,COMPLETED,FAILED,CANCELLED,REJECTED" help:"Only runs with this status."`
	Origin   *string  `flag:"origin,O" choices:"PRODUCTION,TEST" help:"PRODUCTION if left out. Draft runs are TEST, and only you see yours."`
	Since    string   `flag:"since" value:"TIME" help:"Only runs that started then or later: ISO 8601 (UTC unless it says otherwise), Unix ms, or an age such as 2h or 7d."`
	Until    string   `flag:"until" value:"TIME" help:"Only runs that started then or earlier. A bare date is the start of that day."`
	Revision *int     `flag:"revision,r" min:"0" help:"Only runs of this revision."`
	Session  string   `flag:"session" value:"ID" help:"Only runs of this session."`
	paging.Options
}

func listCommand() command.Command {
	return command.Spec[listInput, []api.Record]{
		Path: "agents executions list", Summary: "List an agent's runs, newest first.", Effect: command.Read,
		Examples: []command.Example{
			{Command: "fruxon agents executions list assistant --origin TEST -n 5", Description: "Find your latest draft runs"},
			{Command: "fruxon agents executions list assistant --status FAILED --since 7d", Description: "Find this week's production failures"},
		},
		Run: list,
		IDs: command.Each(func(record api.Record) string { return record.ID }),
		Text: func(p *render.Printer, records []api.Record) {
			p.Table([]string{"id", "status", "started", "took", "cost", "reason"}, command.Each(func(r api.Record) render.Row {
				return render.Row{r.ID, styledStatus(p, r.Status), render.Time(r.StartTime), took(r), render.Cost(r.TotalCost, r.CostUnknown), r.Reason}
			})(records))
		},
	}
}

func list(c *command.Call, in listInput) ([]api.Record, error) {
	query, err := in.query(time.Now())
	if err != nil {
		return nil, err
	}
	records, err := paging.List(c, in.Options, api.ListRecords, func(page api.Paging) api.RecordQuery {
		query.Paging = page
		return query
	})
	if err == nil && len(records) == 0 && in.Origin == nil {
		c.Notice(command.Notice{Reason: "production_only", Message: "Only PRODUCTION runs were searched.", Hint: "Draft runs are under --origin TEST."})
	}
	return command.Each(withDuration)(records), err
}

func (in listInput) query(now time.Time) (query api.RecordQuery, err error) {
	query = api.RecordQuery{Agent: in.Agent, SessionID: in.Session, Statuses: command.Each(func(word string) api.RunStatus { return api.RunStatus(word) })(in.Statuses)}
	if in.Origin != nil {
		query.Origin = api.Origin(*in.Origin)
	}
	if in.Revision != nil {
		query.Revisions = []int64{int64(*in.Revision)}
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
