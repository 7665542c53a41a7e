package tools

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/mcp"
)

// integrationOptions are the flags of tools run that only an integration has.
type integrationOptions struct {
	Config string `flag:"config,c" value:"CONFIG" help:"For an integration: the config with its settings and credential, by id or name."`
	Select string `flag:"result-select" value:"PATHS" help:"For an integration: what to keep of a JSON result, as in sha,commit.message."`
	File   string `flag:"file,f" help:"For an integration: JSON or YAML with toolId, parameters, configId and resultSelect. Flags override it."`
}

// undefinedError gives the catalog's error for a name that it lacks, which may then be an integration's.
func undefinedError(c *command.Call, name string) error {
	if _, _, err := openTool(c, name); exitcode.HasReason(err, catalog.ReasonNoDefinition) {
		return err
	}
	return nil
}

// orUndefined keeps the catalog's error where the workspace does not know the name either.
func orUndefined(err, undefined error) error {
	if undefined != nil && (exitcode.HasReason(err, "no_workspace") || exitcode.HasReason(err, "integration_not_found")) {
		return undefined
	}
	return err
}

func missingTool(name string) error {
	return exitcode.New(exitcode.Usage, "missing_flag", "--tool is required.").WithHint("fruxon tools list %s shows its values.", name)
}

func getIntegrationTool(c *command.Call, in getInput) (api.IntegrationTool, error) {
	if in.Tool != "" && in.ToolArgument != "" {
		return api.IntegrationTool{}, exitcode.New(exitcode.Validation, "invalid_flag_value", "The tool is named twice.").
			WithHint("Name it once, with --tool.")
	}
	return command.Do(c, api.GetIntegrationTool, api.IntegrationToolRef{Integration: in.Name, Tool: cmp.Or(in.Tool, in.ToolArgument)})
}

func printIntegrationTool(p *render.Printer, tool api.IntegrationTool) {
	definition := tool.Definition()
	p.Fields("Tool", tool.ID, "Integration", tool.IntegrationID, "Type", tool.ToolType, "Description", tool.Description, "Digest", tool.Digest)
	p.Table([]string{"parameter", "type", "required"}, command.Each(func(parameter api.Parameter) render.Row {
		return render.Row{parameter.Name, string(parameter.Kind()), parameter.Required}
	})(definition.ParametersMetadata))
	script := definition.Descriptor.CodeTool
	if script == nil {
		p.Line("%s", jsontext.Indent(tool.Descriptor))
		return
	}
	p.Fields("Packages", script.Packages, "Network", script.Network)
	p.Line("%s", script.Code)
}

func runIntegrationTool(c *command.Call, in runInput, undefined error) (Called, error) {
	request, err := readRunRequest(c, in)
	if err != nil {
		return Called{}, err
	}
	tool, err := command.Do(c, api.GetIntegrationTool, api.IntegrationToolRef{Integration: in.Name, Tool: request.ToolID})
	if err != nil {
		return Called{}, orUndefined(err, undefined)
	}
	definition := tool.Definition()
	flagged, err := in.Read(c, definition.ParametersMetadata)
	if err != nil {
		return Called{}, err
	}
	maps.Copy(request.Parameters, asStrings(flagged, definition.ParametersMetadata))
	if definition.MayWrite() {
		var shown any
		if c.IsGuest() {
			shown = request // The person who is asked did not write it.
		}
		if err := c.Confirm(fmt.Sprintf("This calls %s of the integration %s, which may write.", request.ToolID, in.Name), shown); err != nil {
			return Called{}, err
		}
	}
	function := mcp.Function{Tool: in.Name, Name: request.ToolID}
	answer, err := command.Do(c, api.RunIntegrationTool, api.IntegrationPayload[api.ToolRunRequest]{Integration: in.Name, Body: request})
	if unknown := exitcode.HasReason(err, api.ReasonToolOutcomeUnknown); unknown || exitcode.HasReason(err, api.ReasonToolFailed) {
		return judgeCall(function, mcp.Result{Text: exitcode.From(err).Message, IsError: true, Unknown: unknown})
	} else if err != nil {
		return Called{}, err
	}
	result := mcp.Result{Text: jsontext.Text(answer.Response)}
	if json.Unmarshal(answer.Response, new(string)) != nil {
		result.Structured = answer.Response
	}
	called, err := judgeCall(function, result)
	called.Response = answer.Response
	return called, err
}

func readRunRequest(c *command.Call, in runInput) (api.ToolRunRequest, error) {
	var request api.ToolRunRequest
	if in.File != "" {
		file, err := c.ReadDocument(in.File)
		if err != nil {
			return request, err
		}
		if err := file.Decode(&request); err != nil {
			return request, err
		}
	}
	request.ToolID = cmp.Or(in.Function, request.ToolID)
	request.ConfigID = cmp.Or(in.Config, request.ConfigID)
	request.ResultSelect = cmp.Or(in.Select, request.ResultSelect)
	request.Parameters = asStrings(request.Parameters, nil)
	if request.ToolID == "" {
		return request, missingTool(in.Name)
	}
	return request, nil
}

// asStrings spells values as the route takes them: strings, which it converts by their declared types.
func asStrings(values api.Values, declared []api.Parameter) api.Values {
	spelt := api.Values{}
	for name, value := range values {
		isJSON := slices.ContainsFunc(declared, func(p api.Parameter) bool { return p.Name == name && p.Kind() == api.JSON })
		switch {
		case string(value) == "null":
		case isJSON:
			spelt[name] = jsontext.Of(string(value)) // With its quotes, so that "7" stays a string.
		default:
			spelt[name] = jsontext.Of(jsontext.Text(value))
		}
	}
	return spelt
}
