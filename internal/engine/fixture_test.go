package engine

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

type modelFunc func(request model.Request, onText func(string)) (model.Turn, error)

func (f modelFunc) Next(_ context.Context, request model.Request, onText func(string)) (model.Turn, error) {
	return f(request, onText)
}

// script picks its turn by the conversation, as a resumed run needs, and repeats the last.
func script(turns ...model.Turn) modelFunc {
	return func(request model.Request, onText func(string)) (model.Turn, error) {
		taken := len(slices.DeleteFunc(slices.Clone(request.Messages), func(m model.Message) bool { return m.Turn == nil }))
		turn := turns[min(taken, len(turns)-1)]
		turn.ToolCalls = slices.Clone(turn.ToolCalls)
		onText(turn.Text)
		return turn, nil
	}
}

func calling(names ...string) (turn model.Turn) {
	for _, name := range names {
		turn.ToolCalls = append(turn.ToolCalls, model.ToolCall{Name: name, Arguments: json.RawMessage("{}")})
	}
	return turn
}

var done = model.Turn{Text: "Done."}

func tool(name string, mayWrite bool, effect func()) Tool {
	return Tool{Function: Function{Tool: "shop", Name: name}, MayWrite: mayWrite, Call: func(context.Context, json.RawMessage) Output {
		effect()
		return Output{Text: name}
	}}
}

// rig is a loop with its journal, its sink and a view of what the model was sent.
type rig struct {
	*Loop
	entries  []Entry
	refuse   func(Entry) error
	heard    strings.Builder
	waits    []time.Duration
	requests []model.Request
}

func newRig(next modelFunc, tools ...Tool) *rig {
	r := &rig{refuse: func(Entry) error { return nil }}
	r.Loop = &Loop{
		Tools: tools, Journal: r, Sink: r, Prompt: Prompt{User: "Go."}, MaxToolLoops: 5,
		Models: []Model{r.model(Choice{Provider: "own"}, next)},
	}
	return r
}

// model is a free one whose requests the rig keeps.
func (r *rig) model(choice Choice, next modelFunc) Model {
	watched := modelFunc(func(request model.Request, onText func(string)) (model.Turn, error) {
		r.requests = append(r.requests, request)
		return next(request, onText)
	})
	return Model{Choice: choice, Client: watched, Price: func(model.Turn) model.Cost { return model.Cost{} }}
}

// Append keeps only what survives the journal's storage format.
func (r *rig) Append(ctx context.Context, entry Entry) error {
	if err := r.refuse(entry); err != nil {
		return err
	}
	stored, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	r.entries = append(r.entries, Entry{})
	if err := json.Unmarshal(stored, &r.entries[len(r.entries)-1]); err != nil {
		return err
	}
	return ctx.Err()
}

func (r *rig) Text(delta string)                              { r.heard.WriteString(delta) }
func (r *rig) Retrying(_ *exitcode.Error, wait time.Duration) { r.waits = append(r.waits, wait) }

// told is the last message that the model was sent.
func (r *rig) told() model.Message {
	messages := r.requests[len(r.requests)-1].Messages
	return messages[len(messages)-1]
}

func reason(err error) string {
	if err == nil {
		return ""
	}
	return exitcode.From(err).Reason
}
