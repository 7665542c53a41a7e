package api

import "time"

// Removal counts the runs that were deleted or, in a dry run, would be.
type Removal struct {
	DeletedCount int `json:"deletedCount"` // With the runs of the advisors that they asked.
	KeptOpen     int `json:"keptOpen"`     // Left because they, or an advisor's run, are in progress or wait for a person.
}

// Pruning chooses runs by their age.
type Pruning struct {
	AgentID     string `json:"agentId,omitempty"` // Left out, every agent's, which needs an admin.
	Origin      Origin `json:"origin,omitempty"`  // Left out, both.
	OlderThanMs int64  `json:"olderThanMs"`       // The time since the run ended.
	DryRun      bool   `json:"dryRun,omitempty"`
	PageToken   string `json:"pageToken,omitempty"`
}

// Pruned is the result of one batch.
type Pruned struct {
	Removal
	DryRun        bool   `json:"dryRun"`
	NextPageToken string `json:"nextPageToken,omitempty"` // Send it as pageToken for the next batch.
}

// EndUser names one end user of one user's application.
type EndUser struct {
	UserID    string `json:"userId"`
	StartedBy string `json:"startedBy,omitempty"` // The user of the application's key. Left out, the caller.
}

// Erasure says what went with an end user, and what did not.
type Erasure struct {
	EndUser
	DeletedRuns     int      `json:"deletedRuns"`
	DeletedMemories int64    `json:"deletedMemories"`
	Remains         []string `json:"remains"` // Where their text may still be.
}

var (
	DeleteRecord = Op[RecordRef, Removal]{Method: "DELETE", Path: recordPath, Scope: WriteAgents, Feature: "executions delete"}
	PruneRecords = Op[Payload[Pruning], Pruned]{
		Method: "POST", Path: "/executionRecords:prune", Scope: WriteAgents, Feature: "executions prune", Works: 5 * time.Minute,
	}
	EraseEndUser = Op[Payload[EndUser], Erasure]{
		Method: "POST", Path: "/endUsers:erase", Scope: WriteAgents, Feature: "executions erase-user", Works: 10 * time.Minute,
	}
)
