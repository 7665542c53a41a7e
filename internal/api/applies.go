package api

import "time"

// ApplyTurnLife is how long a turn lasts after it was last taken or renewed.
const ApplyTurnLife = 10 * time.Second

// ApplyTurnRef names a turn to apply, by an id that its taker chose.
type ApplyTurnRef struct {
	Turn string `path:"turn"`
}

// ApplyTurn says whether a turn is the workspace's latest, so that no other has begun since.
type ApplyTurn struct {
	Held    bool   `json:"held"`
	TakenBy string `json:"takenBy"` // The user of the latest turn.
}

const applyTurns = "turns to apply"

var (
	TakeApplyTurn  = Op[ApplyTurnRef, ApplyTurn]{Method: "PUT", Path: "/applyTurns/{turn}", Scope: WriteAgents, Feature: applyTurns}
	RenewApplyTurn = Op[ApplyTurnRef, ApplyTurn]{Method: "POST", Path: "/applyTurns/{turn}:renew", Scope: WriteAgents, Feature: applyTurns}
	EndApplyTurn   = Op[ApplyTurnRef, ApplyTurn]{Method: "POST", Path: "/applyTurns/{turn}:end", Scope: WriteAgents, Feature: applyTurns}
)
