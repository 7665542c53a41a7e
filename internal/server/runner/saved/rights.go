package saved

import (
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/engine"
)

// Rights is what the door allowed a run, when it was last asked.
type Rights struct {
	Admin    bool `json:"admin,omitempty"`    // Whoever started it was one.
	RunsOnly bool `json:"runsOnly,omitempty"` // Their key could not change agents.
	// Author is whose grants it uses. Older runs name none.
	Author *Author `json:"author,omitempty"`
	// Approvals lists, by tool, the functions that a grant makes wait for a person.
	Approvals map[string][]string `json:"approvals,omitempty"`
}

// Author is a user who answers for a body.
type Author struct {
	User  string `json:"user"`
	Admin bool   `json:"admin,omitempty"`
}

// Starter is the user who started the run, with as much of their key as its advisors need.
func (r Rights) Starter(workspace, user string) api.Principal {
	who := api.Principal{Workspace: workspace, User: user, Admin: r.Admin}
	if !r.RunsOnly {
		who.Scopes = []api.Scope{api.WriteAgents}
	}
	return who
}

// DemandsApproval reports whether a grant makes a function wait for a person.
func (r Rights) DemandsApproval(function engine.Function) bool {
	demanded := r.Approvals[function.Tool]
	return slices.Contains(demanded, function.Name) || slices.Contains(demanded, api.Everyone)
}

// Budgets lists those that hold the run and count its cost. A key that only runs
// agents is production traffic, and cannot get round that budget by asking for a test.
func (r Rights) Budgets(origin api.Origin) []api.Origin {
	if r.RunsOnly && origin != api.Production {
		return []api.Origin{origin, api.Production}
	}
	return []api.Origin{origin}
}
