package runner

import (
	"context"
	"encoding/json"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/suggest"
	"fruxon/internal/toolbox"
)

// openTools starts the catalog tools that the body names. One that cannot be
// had is reported, and the run goes on without it.
func (r *run) openTools(ctx context.Context, record *recorder) (tools []engine.Tool, closeAll func()) {
	definition := r.body.Definition
	set := r.runner.Catalog.Start(ctx, definition.ToolNames())
	for _, missing := range set.Missing() {
		if ctx.Err() == nil {
			record.missing(missing.Tool, missing.Err)
		}
	}
	offered := map[string][]string{}
	for _, function := range set.Functions() {
		offered[function.Tool] = append(offered[function.Tool], function.Name)
		if binding, wanted := definition.Binding(api.ToolKey{IntegrationID: function.Tool, ID: function.Name}); wanted {
			tools = append(tools, catalogTool(set, function, binding))
		}
	}
	for _, binding := range definition.Tools {
		key := binding.ToolKey
		if names, running := offered[key.IntegrationID]; running && !slices.Contains(names, key.ID) {
			record.missing(key.IntegrationID+"__"+key.ID, exitcode.New(exitcode.NotFound, "no_function", "The tool %s has no function %q.", key.IntegrationID, key.ID).
				WithHint("%sCorrect its entry in definition.tools.", suggest.Sentence(key.ID, names)))
		}
	}
	return tools, set.Close
}

func catalogTool(set *toolbox.Set, function toolbox.Function, binding api.ToolBinding) engine.Tool {
	return engine.Tool{
		Function:    engine.Function{Tool: function.Tool, Name: function.Name, DisplayName: function.Title, Type: "Mcp"},
		Description: function.Description, InputSchema: function.InputSchema, MayWrite: !function.ReadOnly && !binding.SafeToRepeat,
		Call: func(ctx context.Context, arguments json.RawMessage) engine.Output {
			return engine.Output(set.Call(ctx, function.Tool, function.Name, arguments))
		},
	}
}
