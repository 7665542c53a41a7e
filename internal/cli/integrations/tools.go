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
		Path: "tools create", Summary: "Add an HTTP or Python tool.", Effect: command.Write, Body: api.NewIntegrationTool{},
		Help: "In descriptor.apiTool, {{name}} stands for an argument or a config's setting, and is escaped for its place. " +
			"In descriptor.codeTool, those are variables, and the code sets result.",
		Examples: []command.Example{{Command: "fruxon tools create custom_shop --file get_order.yaml --replace", Description: "Add a tool, or overwrite it"}},
		Run:      createTool, IDs: toolIDs, Text: printTool,
	}
}

func toolIDs(tool api.IntegrationTool) []string { return []string{tool.ID} }

func printTool(p *render.Printer, tool api.IntegrationTool) {
	p.Fields("Tool", tool.ID, "Integration", tool.IntegrationID, "Type", tool.ToolType)
}

// toolFile is a definition: what we understand of it, and all of it for the workspace.
type toolFile struct {
	api.NewIntegrationTool
	body json.RawMessage
}

func readToolFile(c *command.Call, integration, path string) (tool toolFile, err error) {
	file, err := c.ReadDocument(path)
	if err != nil {
		return tool, err
	}
	object, err := file.Object()
	if err != nil {
		return tool, err
	}
	_ = json.Unmarshal(file.JSON, &tool.NewIntegrationTool) // The workspace reports what does not fit.
	if tool.IntegrationID != "" && tool.IntegrationID != integration {
		return tool, exitcode.New(exitcode.Validation, "id_mismatch", "The file's integrationId is %s, not %s.", tool.IntegrationID, integration).
			WithHint("Correct one of the two, or leave integrationId out.")
	}
	tool.IntegrationID, tool.body = integration, jsontext.Of(object.With("integrationId", jsontext.Of(integration)))
	if script := tool.Descriptor.CodeTool; script == nil || !script.Network {
		return tool, nil
	}
	workspace, err := c.Client()
	if err != nil {
		return tool, err
	}
	return tool, workspace.RequireEngine(c.Ctx, "codeTool.network")
}

func (tool toolFile) replace(c *command.Call, id string) (api.IntegrationTool, error) {
	route := api.ReplaceIntegrationTool
	if tool.Descriptor.CodeTool != nil {
		route = api.ReplaceCodeTool
	}
	ref := api.IntegrationToolRef{Integration: tool.IntegrationID, Tool: id}
	return command.Do(c, route, api.IntegrationToolPayload{IntegrationToolRef: ref, Body: tool.body})
}

// noteUnapproved passes a write's result on, and warns if the tool cannot run until an admin approves it.
func noteUnapproved(c *command.Call, tool api.IntegrationTool, err error) (api.IntegrationTool, error) {
	if err != nil || tool.Digest == "" {
		return tool, err
	}
	wiring := api.Body{Definition: api.Definition{Tools: []api.ToolBinding{{ToolKey: api.ToolKey{IntegrationID: tool.IntegrationID, ID: tool.ID}}}}}
	states, _ := command.Do(c, api.InspectTools, api.ToolQueryFor(wiring)) // The tool is stored, whatever comes of this.
	for _, state := range states {
		if state.Status == api.ReasonCodeNotApproved {
			c.Notice(command.Notice{Reason: state.Status, Message: state.Message, Hint: state.Hint})
		}
	}
	return tool, nil
}

func createTool(c *command.Call, in createToolInput) (api.IntegrationTool, error) {
	tool, err := readToolFile(c, in.Integration, in.File)
	if err != nil {
		return api.IntegrationTool{}, err
	}
	if in.Replace && tool.ID != "" {
		replaced, err := tool.replace(c, tool.ID)
		if !exitcode.Is(err, exitcode.NotFound) {
			return noteUnapproved(c, replaced, err)
		}
	}
	created, err := command.Do(c, api.CreateIntegrationTool, api.IntegrationPayload[json.RawMessage]{Integration: in.Integration, Body: tool.body})
	return noteUnapproved(c, created, err)
}

type updateToolInput struct {
	toolInput
	File   string `flag:"file,f" required:"true" help:"JSON or YAML with the whole tool, as tools get gives it; - for standard input."`
	Python bool   `flag:"python" help:"Fail unless the file holds a codeTool. Such a file needs no flag."`
}

func updateToolCommand() command.Command {
	return command.Spec[updateToolInput, api.IntegrationTool]{
		Path: "tools update", Summary: "Replace an integration's tool.", Effect: command.Write, Body: api.NewIntegrationTool{},
		Help:     "A field that the file leaves out is reset.",
		Examples: []command.Example{{Command: "fruxon tools update custom_shop get_order --file get_order.yaml", Description: "Store an edited tool"}},
		Run:      updateTool, IDs: toolIDs, Text: printTool,
	}
}

func updateTool(c *command.Call, in updateToolInput) (api.IntegrationTool, error) {
	tool, err := readToolFile(c, in.Integration, in.File)
	if err != nil {
		return api.IntegrationTool{}, err
	}
	if in.Python && tool.Descriptor.CodeTool == nil {
		return api.IntegrationTool{}, exitcode.New(exitcode.Validation, "invalid_tool", "The file has no descriptor.codeTool.").
			WithHint("Leave out --python, or correct the file.")
	}
	replaced, err := tool.replace(c, in.Tool)
	return noteUnapproved(c, replaced, err)
}

type toolInput struct {
	Integration string `arg:"integration" help:"The integration's id."`
	Tool        string `arg:"tool" help:"The tool's id."`
}

func deleteToolCommand() command.Command {
	return command.Spec[toolInput, command.Deleted]{
		Path: "tools delete", Summary: "Delete an integration's tool.", Effect: command.Destructive,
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
