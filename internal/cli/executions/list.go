package executions

import (
	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

type listInput struct {
	Filters
	Calls          bool `flag:"calls" help:"Add each run's calls, as toolCalls: those of --tool, else the failed ones under --with-tool-errors, else all."`
	ResultNonempty bool `flag:"result-nonempty" help:"As --calls, and keep of the runs listed only those where a call of --tool gave something."`
	paging.Options
}

// Listed is a run in a list.
type Listed struct {
	api.Record
	ToolCalls []ToolCall `json:"toolCalls,omitempty"` // With --calls.
}

func listCommand() command.Command {
	return command.Spec[listInput, []Listed]{
		Path: "agents executions list", Summary: "List an agent's runs.", Effect: command.Read,
		Examples: []command.Example{
			{Command: "fruxon agents executions list assistant --origin TEST -n 5", Description: "Find your latest draft runs"},
			{Command: "fruxon agents executions list assistant --status FAILED --since 7d", Description: "Find this week's production failures"},
			{Command: "fruxon agents executions list assistant --origin TEST --with-tool-errors", Description: "Find runs in which a tool failed"},
		},
		Run: list,
		IDs: command.Each(func(record Listed) string { return record.ID }),
		Text: func(p *render.Printer, records []Listed) {
			p.Table([]string{"id", "status", "started", "by", "took", "cost", "reason"}, command.Each(func(r Listed) render.Row {
				return render.Row{
					r.ID, styledStatus(p, r.Status), render.Time(r.StartTime), r.StartedBy, duration(r.DurationMs),
					render.Cost(r.TotalCost, r.CostUnknown), r.Reason,
				}
			})(records))
			printCalls(p, records)
		},
	}
}

func list(c *command.Call, in listInput) ([]Listed, error) {
	if in.ResultNonempty && len(in.Tools) == 0 {
		return nil, exitcode.New(exitcode.Validation, "invalid_flag_value", "--result-nonempty needs --tool.").
			WithHint("Name the function whose results to check.")
	}
	query, err := in.query(c)
	if err != nil {
		return nil, err
	}
	records, err := paging.List(c, in.Options, api.ListRecords, func(page api.Paging) api.RecordQuery {
		query.Paging = page
		return query
	})
	if err != nil {
		return nil, err
	}
	if len(records) == 0 {
		in.explainNone(c)
	}
	runs := command.Each(func(record api.Record) Listed { return Listed{Record: withDuration(record)} })(records)
	if in.Calls || in.ResultNonempty {
		return withCalls(c, in, runs)
	}
	return runs, nil
}
