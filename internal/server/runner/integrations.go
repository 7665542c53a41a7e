package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"slices"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/httpapi"
)

// integrationTools offers the functions of each named tool that is an
// integration of the workspace. A name that is none is left out of the result.
func (r *Runner) integrationTools(ctx context.Context, who api.Principal, body api.Body, names []string) (map[string]source, error) {
	if len(names) == 0 {
		return nil, nil
	}
	all, err := r.Integrations.Definitions(ctx, who)
	if err != nil {
		return nil, err
	}
	sources := map[string]source{}
	for _, integration := range all {
		if !slices.Contains(names, integration.ID) {
			continue
		}
		tools, err := r.Integrations.Functions(ctx, who, integration.ID)
		if err != nil {
			return nil, err
		}
		functions, err := r.connectTools(ctx, who, body, integration, tools)
		if sources[integration.ID] = (source{functions: functions}); err != nil {
			sources[integration.ID] = source{missing: exitcode.From(err)}
		}
	}
	return sources, nil
}

// connectTools finds the config of each function that the body offers. The others are only listed.
func (r *Runner) connectTools(ctx context.Context, who api.Principal, body api.Body, integration api.NewIntegration, tools []httpapi.Tool) ([]engine.Tool, error) {
	if len(tools) == 0 {
		return nil, exitcode.New(exitcode.NotFound, "no_function", "The integration %s has no tools.", integration.ID).
			WithHint("Add one: fruxon tools create %s --file tool.yaml", integration.ID)
	}
	timeout, err := requestTimeout()
	if err != nil {
		return nil, err
	}
	connections, reached := map[string]httpapi.Connection{}, map[string]bool{}
	var functions []engine.Tool
	for _, tool := range tools {
		binding, offered := body.Definition.Binding(api.ToolKey{IntegrationID: integration.ID, ID: tool.ID})
		config := body.ConfigOf(binding)
		via, connected := connections[config]
		if offered && !connected {
			if via, err = r.Integrations.Connect(ctx, who, integration, config); err != nil {
				return nil, err
			}
			via.Timeout = timeout
			connections[config] = via
		}
		if host := tool.Host(via.Settings); offered && !reached[host] {
			if err := r.checkReach(ctx, who, host); err != nil {
				return nil, err
			}
			reached[host] = true
		}
		function := engine.Tool{
			Function:    engine.Function{Tool: integration.ID, Name: tool.ID, DisplayName: tool.DisplayName, Type: "Api"},
			Description: cmp.Or(tool.Description, tool.DisplayName), InputSchema: tool.InputSchema(), MayWrite: tool.MayWrite(),
		}
		if offered {
			function.Call = func(ctx context.Context, arguments json.RawMessage) engine.Output {
				result := tool.Call(ctx, via, arguments)
				return engine.Output{Text: result.Text, Structured: result.Structured, IsError: result.IsError, Unknown: result.Unknown}
			}
		}
		functions = append(functions, function)
	}
	return functions, nil
}

// requestTimeout is the limit that a catalog tool's calls have too.
func requestTimeout() (time.Duration, error) {
	const variable = "FRUXON_TOOL_CALL_TIMEOUT"
	limit, err := time.ParseDuration(cmp.Or(os.Getenv(variable), "2m"))
	if err != nil || limit <= 0 {
		return 0, exitcode.New(exitcode.Validation, "invalid_environment", "%s is not a positive duration.", variable).WithHint("Write it like 90s or 5m, or unset it.")
	}
	return limit, nil
}
