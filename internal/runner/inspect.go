package runner

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

// InspectTools says which of the named tools a run on this machine would get.
func (r *Runner) InspectTools(ctx context.Context, _ api.Principal, query api.ToolQuery) ([]api.ToolState, error) {
	states := make([]api.ToolState, len(query.Names))
	byName := map[string]*api.ToolState{}
	lacks := func(name string, cause *exitcode.Error) {
		*byName[name] = api.ToolState{Name: name, Status: cause.Reason, Message: cause.Message, Hint: cause.Hint}
	}
	var ready []string
	for i, name := range query.Names {
		states[i], byName[name] = api.ToolState{Name: name, Status: api.ToolReady}, &states[i]
		if err := r.Catalog.Resolves(name); err != nil {
			lacks(name, exitcode.From(err))
		} else {
			ready = append(ready, name)
		}
	}
	if !query.Functions {
		return states, nil
	}
	set := r.Catalog.Start(ctx, ready)
	defer set.Close()
	for _, missing := range set.Missing() {
		lacks(missing.Tool, missing.Err)
	}
	for _, function := range set.Functions() {
		state := byName[function.Tool]
		state.Functions = append(state.Functions, api.ToolFunction{Name: function.Name, Description: function.Description, ReadOnly: function.ReadOnly, InputSchema: function.InputSchema})
	}
	return states, ctx.Err()
}
