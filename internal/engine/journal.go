// Package engine is the loop between a model and its tools. All its state is a
// journal, so any process can take a run up where another left it.
package engine

import (
	"context"
	"encoding/json"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

// Journal keeps a run's entries. The loop takes no step until the last is kept.
type Journal interface {
	// Append may be called from several goroutines.
	Append(ctx context.Context, entry Entry) error
}

// Entry is one fact of a run; exactly one of its pointers is set. Its JSON is a
// storage format.
type Entry struct {
	At       int64     `json:"at"` // Unix milliseconds.
	Prompt   *Prompt   `json:"prompt,omitempty"`
	Turn     *Turn     `json:"turn,omitempty"`
	Failure  *Failure  `json:"failure,omitempty"`
	Intent   *Intent   `json:"intent,omitempty"`
	Result   *Result   `json:"result,omitempty"`
	Repair   *Repair   `json:"repair,omitempty"`
	Gate     *Gate     `json:"gate,omitempty"`
	Decision *Decision `json:"decision,omitempty"`
}

// Prompt opens a run.
type Prompt struct {
	System string          `json:"system,omitempty"`
	User   string          `json:"user"`
	Tools  json.RawMessage `json:"tools,omitempty"`  // As their servers described them, for a recording.
	Roster json.RawMessage `json:"roster,omitempty"` // Whom the system prompt lists, also for a recording.
}

// Turn is an answer of the model.
type Turn struct {
	model.Turn
	StartedAt int64      `json:"startedAt"`
	Attempts  int        `json:"attempts"`
	Cost      model.Cost `json:"cost"`
}

// Failure is a model turn that never came.
type Failure struct {
	StartedAt int64           `json:"startedAt"`
	Attempts  int             `json:"attempts"`
	Text      string          `json:"text,omitempty"` // What had arrived by then.
	Error     *exitcode.Error `json:"error"`
}

// Intent is kept before a tool is called. One with no Result after it may or
// may not have run.
type Intent struct {
	CallID    string          `json:"callId"`
	Function  Function        `json:"function"`
	Arguments json.RawMessage `json:"arguments"`
	MayWrite  bool            `json:"mayWrite,omitempty"`
	Approved  bool            `json:"approved,omitempty"`
}

// Function identifies a tool's function as its owner names it.
type Function struct {
	Tool        string `json:"tool"`
	Name        string `json:"name"`
	DisplayName string `json:"displayName,omitempty"`
	Type        string `json:"type,omitempty"`
}

// identity leaves out what an upgrade of the tool may change.
func (f Function) identity() Function { return Function{Tool: f.Tool, Name: f.Name} }

// Result is the answer to the Intent with the same call id.
type Result struct {
	CallID    string `json:"callId"`
	StartedAt int64  `json:"startedAt"`
	Cancelled bool   `json:"cancelled,omitempty"`
	Output
}

// Output is what a call gave.
type Output struct {
	Text       string          `json:"text"`
	Structured json.RawMessage `json:"structured,omitempty"`
	Images     []model.Image   `json:"images,omitempty"`
	IsError    bool            `json:"isError,omitempty"`
	Unknown    bool            `json:"unknown,omitempty"` // The call was sent, and no answer came.
	Invalid    bool            `json:"invalid,omitempty"` // It was not made, as no function takes it.
	Refused    bool            `json:"refused,omitempty"` // Its approval was not given.
	Blocked    *Blocked        `json:"blocked,omitempty"`
	Effects    []Effect        `json:"effects,omitempty"`
}

// Repair asks the model to mend a reply that was not accepted.
type Repair struct {
	Problem string `json:"problem"`
}

// Blocked is a send that a sandbox prevented.
type Blocked struct {
	Target string `json:"target"`
	Text   string `json:"text"`
}

// Gate is a call that the run waits on. The loop returns it, and whoever pauses the run keeps it.
type Gate struct {
	CallID    string          `json:"callId"`
	Function  Function        `json:"function"`
	Arguments json.RawMessage `json:"arguments"`
	Approval  string          `json:"approval,omitempty"` // Why it needs one.
	Wait      json.RawMessage `json:"wait,omitempty"`     // Or what its tool waits for.
}

// Decision settles the Gate with the same call id.
type Decision struct {
	CallID  string `json:"callId"`
	Proceed bool   `json:"proceed,omitempty"`
	Outcome string `json:"outcome"`
	Text    string `json:"text,omitempty"` // What the model is told, if the call does not proceed.
	By      string `json:"by,omitempty"`
}

// Effect is something about a call that a test must know.
type Effect struct {
	Kind     string `json:"kind"`
	Function string `json:"function"`
}
