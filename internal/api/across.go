package api

import (
	"slices"
	"strings"
	"time"

	"fruxon/internal/model"
)

// RunFilters narrow a RecordQuery by what each run did. A list matches any of its values.
type RunFilters struct {
	Participants   []string `query:"participantId"`
	Tools          []string `query:"tools"`
	WithToolErrors bool     `query:"withToolErrors"` // With Tools, one of those failed.
	HasToolCalls   bool     `query:"hasToolCalls"`
	TriggerTypes   []string `query:"triggerType"`
	TriggerID      string   `query:"triggerId"`
	RunTypes       []string `query:"runType"`
	Environment    string   `query:"environment"` // Hosted only.
	MinDurationMs  *int64   `query:"minDurationMs"`
	MaxDurationMs  *int64   `query:"maxDurationMs"`
	Text           string   `query:"query"`
}

// The types of run that our engine has.
const (
	RootRun    = "ROOT"
	ConsultRun = "CONSULT"
)

// RunType tells a run that another one asked for from the rest.
func (r Record) RunType() string {
	if r.Parent != nil {
		return ConsultRun
	}
	return RootRun
}

// DottedKey spells tool__name as the hosted service does.
func DottedKey(function string) string { return strings.Replace(function, "__", ".", 1) }

// IsAnyOf reports whether one of the words names the call's function: as tool__name, as tool.name, or by its name alone.
func (t ToolTrace) IsAnyOf(words []string) bool {
	names := []string{DottedKey(t.Tool.IntegrationID + "__" + t.Tool.ID), DottedKey(t.Tool.ID), t.DisplayName}
	return slices.ContainsFunc(words, func(word string) bool {
		word = DottedKey(strings.TrimSpace(word))
		return word != "" && slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, word) })
	})
}

// RunStats adds up the runs that match a RecordQuery. An advisor's run counts for its own agent.
type RunStats struct {
	AgentID  string            `json:"agentId"`
	Origin   Origin            `json:"origin"`
	Runs     int               `json:"runs"`
	ByStatus map[RunStatus]int `json:"byStatus"`
	ByReason map[string]int    `json:"byReason"` // Of the runs that did not complete.
	model.Usage
	model.Cost
	Times             // Of the runs that have ended, with any wait for a person.
	Tools []ToolStats `json:"tools"` // Those with the most failures first.
}

// Times describes some durations, by nearest rank. With none, the median and the percentile are null.
type Times struct {
	MedianMs *int64 `json:"medianMs"`
	P95Ms    *int64 `json:"p95Ms"`
	TotalMs  int64  `json:"totalMs"`
}

// ToolStats adds up the calls of one function.
type ToolStats struct {
	Name     string `json:"name"`  // As tool__name.
	Calls    int    `json:"calls"` // Without those whose approval was not given.
	Failures int    `json:"failures"`
	Times
	LastFailedRecord string `json:"lastFailedRecord,omitempty"` // The newest run in which it failed.
	LastError        string `json:"lastError,omitempty"`        // The start of its last failure in that run.
}

// ToolUsageQuery asks which functions an agent called between two times.
type ToolUsageQuery struct {
	Agent  string `path:"agent"`
	Origin Origin `query:"origin"`
	From   int64  `query:"from"`
	To     *int64 `query:"to"`
}

// ToolUsage is how the official client turns a function's display name into a filter.
type ToolUsage struct {
	Tools []UsedTool `json:"tools"`
}

// UsedTool is a function that was called.
type UsedTool struct {
	ToolKey     string `json:"toolKey"` // As tool.name.
	DisplayName string `json:"displayName"`
}

// RunTree is a run with all that it consulted, at any depth.
type RunTree struct {
	RootExecutionID string     `json:"rootExecutionId"`
	Nodes           []TreeNode `json:"nodes"` // Each run is followed by those under it.
	Totals          TreeTotals `json:"totals"`
}

// TreeNode is one run of a RunTree. Its end, duration and cost are null until it ends.
type TreeNode struct {
	ID                      string    `json:"id"`
	AgentID                 string    `json:"agentId"`
	ParentExecutionRecordID *string   `json:"parentExecutionRecordId"`
	ParentAsyncOperationID  *string   `json:"parentAsyncOperationId"` // On our engine, the id of the call that asked.
	Depth                   int       `json:"depth"`
	RunType                 string    `json:"runType"`
	Status                  RunStatus `json:"status"`
	StartTime               int64     `json:"startTime"`
	EndTime                 *int64    `json:"endTime"`
	DurationMs              *int64    `json:"durationMs"`
	TotalCost               *float64  `json:"totalCost"`
	CostUnknown             bool      `json:"costUnknown,omitempty"`
	CreditsCharged          int64     `json:"creditsCharged"` // Only a hosted run is charged any.
	Subject                 string    `json:"subject"`        // The start of its user message.
	Trigger                 Values    `json:"trigger"`        // Its type and id. A hosted run has more fields.
}

// TreeTotals adds up a RunTree.
type TreeTotals struct {
	Runs                 int     `json:"runs"`
	Failed               int     `json:"failed"`
	Cost                 float64 `json:"cost"` // With what open runs have spent so far.
	CostUnknown          bool    `json:"costUnknown,omitempty"`
	Credits              int64   `json:"credits"`
	ElapsedMs            *int64  `json:"elapsedMs"`            // null until every run has ended.
	TruncatedByRetention bool    `json:"truncatedByRetention"` // A run above the root is gone.
}

// LastRun stands for the id of the newest run that the caller started.
const LastRun = "last"

var (
	GetRunStats = Op[RecordQuery, RunStats]{
		Method: "GET", Path: "/agents/{agent}/executionStats", Scope: ReadTraces, Feature: "executions stats", Works: time.Minute,
	}
	GetToolUsage = Op[ToolUsageQuery, ToolUsage]{Method: "GET", Path: "/agents/{agent}/toolUsage", Scope: ReadTraces}
	GetRunTree   = Op[RecordRef, RunTree]{Method: "GET", Path: recordPath + "/tree", Scope: ReadTraces}
	// ResolveRecord takes the start of an id, or LastRun.
	ResolveRecord = Op[RecordRef, RecordKey]{Method: "GET", Path: recordPath + ":resolve", Scope: ReadTraces, Feature: "last as a record id"}
)
