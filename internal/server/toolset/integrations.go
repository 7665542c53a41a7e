package toolset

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
	"fruxon/internal/server/store/integrations"
	"fruxon/internal/tool/httpapi"
	"fruxon/internal/tool/python"
)

// integrationTools offers the functions of each named tool that is an
// integration of the workspace. A name that is none is left out of the result.
func (k Kinds) integrationTools(ctx context.Context, who api.Principal, body api.Body, names []string) (map[string]Found, error) {
	if len(names) == 0 {
		return nil, nil
	}
	all, err := k.Stores.Integrations.Definitions(ctx, who)
	if err != nil {
		return nil, err
	}
	found := map[string]Found{}
	for _, integration := range all {
		if !slices.Contains(names, integration.ID) {
			continue
		}
		tools, err := k.Stores.Integrations.Functions(ctx, who, integration.ID)
		if err != nil {
			return nil, err
		}
		functions, err := k.connectTools(ctx, who, body, integration, tools)
		found[integration.ID] = Found{Tool: functions}
		if err != nil {
			found[integration.ID] = Absent(exitcode.From(err))
		}
	}
	return found, nil
}

// connectTools finds the config of each function that the body offers. The others are only listed.
func (k Kinds) connectTools(
	ctx context.Context, who api.Principal, body api.Body, integration api.NewIntegration, tools []integrations.Tool,
) (Functions, error) {
	if len(tools) == 0 {
		return nil, exitcode.New(exitcode.NotFound, "no_function", "The integration %s has no tools.", integration.ID).
			WithHint("Add one: fruxon tools create %s --file tool.yaml", integration.ID)
	}
	connector := k.connector(who, integration)
	var functions Functions
	for _, tool := range tools {
		function := functionOf(tool)
		if binding, offered := body.Definition.Binding(function.toolKey()); offered {
			call, err := connector.connect(ctx, tool, body.ConfigOf(binding))
			if err != nil {
				return nil, err
			}
			function.Call = call
		}
		functions = append(functions, function)
	}
	return functions, nil
}

// functionOf describes a tool, which cannot be called yet.
func functionOf(tool integrations.Tool) Function {
	function := engine.Tool{
		Function:    engine.Function{Tool: tool.IntegrationID, Name: tool.ID, DisplayName: tool.DisplayName},
		Description: cmp.Or(tool.Description, tool.DisplayName), MayWrite: tool.MayWrite(),
	}
	if tool.Descriptor.CodeTool != nil {
		function.Type, function.InputSchema = "PythonScript", python.Tool(tool.NewIntegrationTool).InputSchema()
	} else {
		function.Type, function.InputSchema = "Api", httpapi.Tool(tool.NewIntegrationTool).InputSchema()
	}
	return Function{Tool: function, Recorded: true}
}

type callFunc = func(context.Context, json.RawMessage) engine.Output

// connector makes the tools of one integration callable. It looks each config and host up once.
type connector struct {
	kinds       Kinds
	who         api.Principal
	owner       api.NewIntegration
	connections map[string]httpapi.Connection
	reached     map[string]bool
}

func (k Kinds) connector(who api.Principal, owner api.NewIntegration) connector {
	return connector{kinds: k, who: who, owner: owner, connections: map[string]httpapi.Connection{}, reached: map[string]bool{}}
}

func (c connector) connect(ctx context.Context, tool integrations.Tool, config string) (callFunc, error) {
	if tool.Descriptor.CodeTool != nil {
		return c.connectScript(ctx, tool, config)
	}
	return c.connectRequest(ctx, httpapi.Tool(tool.NewIntegrationTool), config)
}

func (c connector) connectRequest(ctx context.Context, tool httpapi.Tool, config string) (_ callFunc, err error) {
	via, connected := c.connections[config]
	if !connected {
		if via, err = c.kinds.Stores.Integrations.Connect(ctx, c.who, c.owner, config); err != nil {
			return nil, err
		}
		if via.Timeout, err = requestTimeout(); err != nil {
			return nil, err
		}
		c.connections[config] = via
	}
	if host := tool.Host(via.Settings); !c.reached[host] {
		if err := c.kinds.Egress.CheckReach(ctx, c.who, host); err != nil {
			return nil, err
		}
		c.reached[host] = true
	}
	return func(ctx context.Context, arguments json.RawMessage) engine.Output {
		return outputOf(tool.Call(ctx, via, arguments))
	}, nil
}

func (c connector) connectScript(ctx context.Context, tool integrations.Tool, config string) (callFunc, error) {
	if err := c.kinds.Egress.MayRunCode(tool); err != nil {
		return nil, err
	}
	settings, err := c.kinds.Stores.Integrations.Settings(ctx, c.who, c.owner, config)
	if err != nil {
		return nil, err
	}
	if err := c.kinds.Python.Ready(); err != nil {
		return nil, err
	}
	return func(ctx context.Context, arguments json.RawMessage) engine.Output {
		return outputOf(c.kinds.Python.Call(ctx, python.Tool(tool.NewIntegrationTool), settings, arguments))
	}, nil
}

func outputOf(result httpapi.Result) engine.Output {
	return engine.Output{Text: result.Text, Structured: result.Structured, IsError: result.IsError, Unknown: result.Unknown}
}

// requestTimeout is the limit that a catalog tool's calls have too.
func requestTimeout() (time.Duration, error) {
	const variable = "FRUXON_TOOL_CALL_TIMEOUT"
	limit, err := time.ParseDuration(cmp.Or(os.Getenv(variable), "2m"))
	if err != nil || limit <= 0 {
		return 0, exitcode.New(exitcode.Validation, "invalid_environment", "%s is not a positive duration.", variable).
			WithHint("Write it like 90s or 5m, or unset it.")
	}
	return limit, nil
}
