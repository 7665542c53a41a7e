package runner

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/suggest"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/toolbox"
)

const mcpType = "Mcp"

// source is one declared tool: all its functions, or why it cannot be had.
type source struct {
	functions []engine.Tool
	missing   *exitcode.Error
}

// toolkit is what a body's declarations come to on this machine.
type toolkit struct {
	tools     []engine.Tool
	described []api.RecordedTool // The same, before any policy.
	skills    []api.SkillSummary
	missing   []toolbox.Missing
	set       *toolbox.Set
}

// openTools finds each declared tool. A name that the machine's catalog defines
// is that tool, and any other may be an integration of the workspace.
func (r *run) openTools(ctx context.Context) (*toolkit, error) {
	definition := r.body.Definition
	names := definition.ToolNames()
	var sources map[string]source
	set := &toolbox.Set{}
	if r.input.Overrides.Replay != nil {
		sources = r.frozenSources(names)
	} else {
		var err error
		if sources, set, err = r.runner.openSources(ctx, r.who, r.body, names); err != nil {
			return nil, err
		}
	}
	kit := &toolkit{set: set}
	for _, name := range names {
		if made, stubbed := r.standIn(name); stubbed && sources[name].missing != nil {
			sources[name] = made
		}
		if cause := sources[name].missing; cause != nil {
			kit.missing = append(kit.missing, toolbox.Missing{Tool: name, Err: cause})
			continue
		}
		var offered []string
		for _, function := range sources[name].functions {
			offered = append(offered, function.Name)
			if binding, wanted := definition.Binding(api.ToolKey{IntegrationID: name, ID: function.Name}); wanted {
				kit.tools = append(kit.tools, r.applyPolicy(r.override(function), binding))
				kit.described = append(kit.described, api.RecordedTool{
					Tool: name, Name: function.Name, MayWrite: function.MayWrite, Description: function.Description, InputSchema: function.InputSchema,
				})
			}
		}
		if err := r.input.Access.checkDemands(name, offered); err != nil {
			set.Close()
			return nil, err
		}
		for _, binding := range definition.Tools {
			if key := binding.ToolKey; key.IntegrationID == name && !slices.Contains(offered, key.ID) {
				// The function that the policy was meant for would be offered without it.
				if definition.OffersWhole(name) && binding.HasPolicy() {
					set.Close()
					return nil, noSuchFunction(key, offered)
				}
				kit.missing = append(kit.missing, toolbox.Missing{Tool: name + "__" + key.ID, Err: exitcode.New(exitcode.NotFound, "no_function", "The tool %s has no function %q.", name, key.ID).
					WithHint("%sfruxon tools list %s shows those that it has.", suggest.Sentence(key.ID, offered), name)})
			}
		}
	}
	r.addSkills(kit, sources[builtIn].functions)
	return kit, nil
}

func (r *Runner) openSources(ctx context.Context, who api.Principal, body api.Body, names []string) (map[string]source, *toolbox.Set, error) {
	set := r.Catalog.Start(ctx, names)
	sources := map[string]source{}
	for _, function := range set.Functions() {
		sources[function.Tool] = source{functions: append(sources[function.Tool].functions, catalogTool(set, function))}
	}
	var undefined []string
	for _, missing := range set.Missing() {
		if sources[missing.Tool] = (source{missing: missing.Err}); missing.Err.Reason == toolbox.ReasonNoDefinition {
			undefined = append(undefined, missing.Tool)
			suggestInstall(missing.Err, body, missing.Tool)
		}
	}
	if undefined == nil {
		return sources, set, nil
	}
	integrations, err := r.integrationTools(ctx, who, body, undefined)
	if err != nil {
		set.Close()
		return nil, nil, err
	}
	for name, found := range integrations {
		sources[name] = found
	}
	return sources, set, nil
}

// suggestInstall points to the approval that a declared source still needs.
func suggestInstall(undefined *exitcode.Error, body api.Body, name string) {
	if body.Definition.SourceOf(name) != "" {
		undefined.Hint = "Its declaration names a source. fruxon tools status shows the command that installs it."
	}
}

func catalogTool(set *toolbox.Set, function toolbox.Function) engine.Tool {
	return engine.Tool{
		Function:    engine.Function{Tool: function.Tool, Name: function.Name, DisplayName: function.Title, Type: mcpType},
		Description: function.Description, InputSchema: function.InputSchema, MayWrite: !function.ReadOnly,
		Call: func(ctx context.Context, arguments json.RawMessage) engine.Output {
			result := set.Call(ctx, function.Tool, function.Name, arguments)
			return engine.Output{Text: result.Text, Structured: result.Structured, Images: result.Images, IsError: result.IsError, Unknown: result.Unknown}
		},
	}
}

// addBuiltIns gives a loop the tools of the agent's network and memory, and tells the model of them.
func (r *run) addBuiltIns(ctx context.Context, loop *engine.Loop) error {
	reach, err := r.openNetwork(ctx)
	if err != nil {
		return err
	}
	tools, remembered, err := r.openMemory(ctx)
	if tools = append(tools, reach.tools...); reach.route != nil {
		tools = append(tools, r.askTool(reach.route))
	}
	for _, tool := range tools {
		binding, _ := r.body.Definition.Binding(api.ToolKey{IntegrationID: builtIn, ID: tool.Name})
		loop.Tools = append(loop.Tools, r.applyPolicy(tool, binding))
	}
	parts := []string{loop.Prompt.System, reach.prompt, remembered}
	if name := r.input.Speaker.Name; name != "" {
		parts = append(parts, "You are talking to "+name+".")
	}
	loop.Prompt.Roster = reach.roster
	loop.Prompt.System = strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
	return err
}
