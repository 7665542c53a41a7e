// Package executions holds the commands on runs that have started.
package executions

import (
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/runview"
	"fruxon/internal/cli/render"
)

// Commands returns the agents executions group.
func Commands() []command.Command {
	return []command.Command{
		command.Group{Path: "agents executions", Summary: "Find, explain, follow and stop runs."},
		listCommand(), statsCommand(), getCommand(), traceCommand(), resultCommand(), treeCommand(), diffCommand(),
		waitCommand(), resumeCommand(), cancelCommand(), deleteCommand(), pruneCommand(), eraseCommand(),
	}
}

type recordInput struct {
	Agent  string `arg:"agent" help:"The agent's id."`
	Record string `arg:"record-id" help:"The run's record_id, a unique prefix of it, or last."`
}

func (in recordInput) resolve(c *command.Call) (api.RecordRef, error) {
	return runview.Resolve(c, in.Agent, in.Record)
}

func getCommand() command.Command {
	return command.Spec[recordInput, api.Record]{
		Path: "agents executions get", Summary: "Show a run's status and cost.", Effect: command.Read,
		Examples: []command.Example{{Command: `fruxon agents executions get assistant "$RECORD"`, Description: "See how a run ended"}},
		Run:      get, Text: printRecord,
		IDs: func(record api.Record) []string { return []string{record.ID} },
	}
}

func get(c *command.Call, in recordInput) (api.Record, error) {
	ref, err := in.resolve(c)
	if err != nil {
		return api.Record{}, err
	}
	record, err := command.Do(c, api.GetRecord, ref)
	return withDuration(record), err
}

// withDuration fills in what the hosted service leaves to its clients.
func withDuration(record api.Record) api.Record {
	if record.DurationMs == nil && record.EndTime != nil && *record.EndTime > 0 {
		record.DurationMs = new(*record.EndTime - record.StartTime)
	}
	return record
}

func duration(ms *int64) string {
	if ms == nil {
		return ""
	}
	return render.Duration(*ms)
}

func tokens(in, out int64) string { return fmt.Sprintf("%d in, %d out", in, out) }

func styledStatus(p *render.Printer, status api.RunStatus) render.Styled {
	switch status {
	case api.Completed:
		return p.Good(string(status))
	case api.Failed, api.Rejected:
		return p.Bad(string(status))
	}
	return p.Warn(string(status))
}

func printRecord(p *render.Printer, record api.Record) {
	fields := []any{
		"Record", record.ID, "Agent", fmt.Sprintf("%s, revision %d", record.AgentID, record.AgentRevision), "Status", styledStatus(p, record.Status),
		"Origin", record.Origin, "Session", record.SessionID, "Started", render.Time(record.StartTime),
		"Took", duration(record.DurationMs), "Model", record.Model, "Body", record.BodySource,
		"Tokens", tokens(record.InputTokens, record.OutputTokens), "Cost", render.Cost(record.TotalCost, record.CostUnknown),
		"Tool errors", record.ToolErrors, "Missing tools", record.MissingTools,
	}
	if record.UserID != "" {
		fields = append(fields, "End user", record.UserID)
	}
	if failure := record.Error; failure != nil {
		fields = append(fields, "Error", failure.Reason+": "+failure.Message, "Next", failure.Hint)
	}
	p.Fields(fields...)
}
