package integrations

import (
	"encoding/json"
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

type createToolInput struct {
	integrationInput
	File    string `flag:"file,f" required:"true" help:"JSON or YAML with id, description, parametersMetadata and descriptor; - for standard input."`
	Replace bool   `flag:"replace" help:"Overwrite the tool with this id, if there is one."`
}

func createToolCommand() command.Command {
	return command.Spec[createToolInput, api.IntegrationTool]{
		Path: "tools create", Summary: "Add a request to an integration.", Effect: command.Write, Body: api.NewIntegrationTool{},
		Help:     "In descriptor.apiTool, {{name}} stands for an argument or a config's setting, and is escaped for its place. A codeTool needs a hosted workspace.",
		Examples: []command.Example{{Command: "fruxon tools create custom_shop --file get_order.yaml --replace", Description: "Add a tool, or overwrite it"}},
		Run:      createTool,
		IDs:      func(tool api.IntegrationTool) []string { return []string{tool.ID} },
		Text: func(p *render.Printer, tool api.IntegrationTool) {
			p.Fields("Tool", tool.ID, "Integration", tool.IntegrationID, "Type", tool.ToolType)
		},
	}
}

func createTool(c *command.Call, in createToolInput) (api.IntegrationTool, error) {
	file, err := c.ReadDocument(in.File)
	if err != nil {
		return api.IntegrationTool{}, err
	}
	object, err := file.Object()
	if err != nil {
		return api.IntegrationTool{}, err
	}
	var tool api.NewIntegrationTool
	_ = json.Unmarshal(file.JSON, &tool) // The workspace reports what does not fit.
	if tool.IntegrationID != "" && tool.IntegrationID != in.Integration {
		return api.IntegrationTool{}, exitcode.New(exitcode.Validation, "id_mismatch", "The file's integrationId is %s, not %s.", tool.IntegrationID, in.Integration).
			WithHint("Correct one of the two, or leave integrationId out.")
	}
	body := jsontext.Of(object.With("integrationId", jsontext.Of(in.Integration)))
	if in.Replace && tool.ID != "" {
		replace := api.ReplaceIntegrationTool
		if hosted, err := isHosted(c); err != nil {
			return api.IntegrationTool{}, err
		} else if hosted && tool.Descriptor.CodeTool != nil {
			replace = api.ReplaceCodeTool
		}
		replaced, err := command.Do(c, replace, api.IntegrationToolPayload{IntegrationToolRef: api.IntegrationToolRef{Integration: in.Integration, Tool: tool.ID}, Body: body})
		if !exitcode.Is(err, exitcode.NotFound) {
			return replaced, err
		}
	}
	return command.Do(c, api.CreateIntegrationTool, api.IntegrationPayload[json.RawMessage]{Integration: in.Integration, Body: body})
}

func isHosted(c *command.Call) (bool, error) {
	workspace, err := c.Client()
	if err != nil {
		return false, err
	}
	return workspace.Hosted(c.Ctx)
}

type toolInput struct {
	Integration string `arg:"integration" help:"The integration's id."`
	Tool        string `arg:"tool" help:"The tool's id."`
}

func deleteToolCommand() command.Command {
	return command.Spec[toolInput, command.Deleted]{
		Path: "tools delete", Summary: "Delete an integration's request.", Effect: command.Destructive,
		Help:     "For an MCP server of this machine, use tools remove.",
		Examples: []command.Example{{Command: "fruxon tools delete custom_shop get_order --yes", Description: "Delete without being asked"}},
		Confirm: func(in toolInput) string {
			return fmt.Sprintf("This deletes the tool %s of %s. Agents that list it will run without it.", in.Tool, in.Integration)
		},
		Run: func(c *command.Call, in toolInput) (command.Deleted, error) {
			_, err := command.Do(c, api.DeleteIntegrationTool, api.IntegrationToolRef(in))
			return command.Deleted{ID: in.Tool, Deleted: true}, err
		},
		IDs: command.Deleted.IDs, Text: command.PrintDeleted,
	}
}
