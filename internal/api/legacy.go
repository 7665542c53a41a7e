package api

import (
	"encoding/json"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

// AsDraft returns a revision's body in today's form. An old hosted revision is
// a flow of steps, which converts only if there is just one.
func (r Revision) AsDraft() (json.RawMessage, error) {
	var body jsontext.Object
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return nil, err
	}
	var old struct {
		Definition *struct{} `json:"definition"`
		Flow       struct {
			Steps []jsontext.Object `json:"steps"`
		} `json:"flow"`
	}
	_ = json.Unmarshal(r.Body, &old) // A flow that does not fit has no steps to convert.
	if body.Get("flow") == nil {
		return r.Body, nil
	}
	if body = body.Without("flow"); old.Definition != nil {
		return jsontext.Of(body), nil
	}
	if steps := old.Flow.Steps; len(steps) == 1 && steps[0].Get("provider") != nil {
		return jsontext.Of(body.With("definition", jsontext.Of(steps[0].Without("id", "type", "displayName", "identifier", "position")))), nil
	}
	return nil, exitcode.New(exitcode.Validation, "legacy_flow_body", "Revision %d of %s is a flow of %d steps, with no single definition to edit.", r.AgentRevision, r.AgentID, len(old.Flow.Steps)).
		WithHint("Read it with fruxon agents revisions get %s %d, and write a new body.", r.AgentID, r.AgentRevision)
}
