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

// Entry is one fact of a run; exactly one of its kinds is set. Its JSON is a
// storage format.
type Entry struct {
	At         int64       `json:"at"` // Unix milliseconds.
	Prompt     *Prompt     `json:"prompt,omitempty"`
	Turn       *Turn       `json:"turn,omitempty"`
	Failure    *Failure    `json:"failure,omitempty"`
	Intent     *Intent     `json:"intent,omitempty"`
	Result     *Result     `json:"result,omitempty"`
	Repair     *Repair     `json:"repair,omitempty"`
	Gate       *Gate       `json:"gate,omitempty"`
	Decision   *Decision   `json:"decision,omitempty"`
	Shortening *Shortening `json:"shortening,omitempty"`

	// Offered comes with a Turn or a Failure, and names the functions that the model was offered, if they have changed in this run.
	Offered *[]string `json:"offered,omitempty"`
}

// Prompt opens a run.
type Prompt struct {
	System      string          `json:"system,omitempty"`
	User        string          `json:"user"`
	Tools       json.RawMessage `json:"tools,omitempty"`  // As their servers described them, for a recording.
	Roster      json.RawMessage `json:"roster,omitempty"` // Whom the system prompt lists, also for a recording.
	Attachments []model.Part    `json:"attachments,omitempty"`
	Memory      *Memory         `json:"memory,omitempty"`
}

// Turn is an answer of the model.
type Turn struct {
	model.Turn
	StartedAt int64      `json:"startedAt"`
	Attempts  int        `json:"attempts"`
	Cost      model.Cost `json:"cost"`
	Size      Size       `json:"size,omitzero"`
	// FirstHandle numbers the result of its first call. Handles count through a session, whose oldest turns may not be read.
	FirstHandle int `json:"firstHandle,omitempty"`
}

// Failure is a model turn that never came.
type Failure struct {
	Of        *Choice         `json:"of,omitempty"`       // Older journals lack it.
	Fallback  *Choice         `json:"fallback,omitempty"` // The model that took the turn over. With none, the run failed.
	StartedAt int64           `json:"startedAt"`
	Attempts  int             `json:"attempts"`
	Text      string          `json:"text,omitempty"`     // What had arrived by then.
	Streamed  bool            `json:"streamed,omitempty"` // Readers have seen Text.
	Spent     Spent           `json:"spent,omitzero"`
	LeftOut   model.LeftOut   `json:"leftOut,omitempty"`
	Error     *exitcode.Error `json:"error"`
}

// Spent is what some model calls used.
type Spent struct {
	Usage model.Usage `json:"usage"`
	Cost  model.Cost  `json:"cost"`
}

func (s Spent) add(other Spent) Spent {
	return Spent{Usage: s.Usage.Add(other.Usage), Cost: s.Cost.Add(other.Cost)}
}

// Spent is what an entry adds to its run's bill.
func (e Entry) Spent() Spent {
	switch {
	case e.Turn != nil:
		return Spent{Usage: e.Turn.Usage, Cost: e.Turn.Cost}
	case e.Failure != nil:
		return e.Failure.Spent
	case e.Shortening != nil:
		return e.Shortening.Spent
	}
	return Spent{}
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

// Key names the function as tool__name, as gates, stubs and recordings do.
func (f Function) Key() string { return f.Tool + "__" + f.Name }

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
	Stubbed    bool            `json:"stubbed,omitempty"` // A test gave this answer.
	Loads      []string        `json:"loads,omitempty"`   // The keys of deferred functions that the model is offered from now on.
	Blocked    *Blocked        `json:"blocked,omitempty"`
	Effects    []Effect        `json:"effects,omitempty"`
}

// Repair asks the model to mend a reply that was not accepted.
type Repair struct {
	Problem string     `json:"problem"`
	Flaw    model.Flaw `json:"flaw,omitempty"` // With none, the reply broke the output contract.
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
