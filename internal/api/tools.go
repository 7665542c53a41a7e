package api

import (
	"encoding/json"

	"fruxon/internal/base/jsontext"
)

// ToolReady is the status of a tool that has all it needs to start.
const ToolReady = "ready"

// ToolState says whether the machine that runs agents can give them a tool.
type ToolState struct {
	Name       string         `json:"name"`
	Status     string         `json:"status"` // ready, no_definition, needs_secret, needs_login, no_executable, or why it did not start.
	Message    string         `json:"message,omitempty"`
	Hint       string         `json:"hint,omitempty"`
	NotGranted bool           `json:"notGranted,omitempty"` // The caller may not name it in a body of their own.
	SlowStart  bool           `json:"slowStart,omitempty"`  // Each run starts it anew, which takes long.
	Functions  []ToolFunction `json:"functions,omitempty"`
}

// ToolFunction is one function of a tool.
type ToolFunction struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	ReadOnly    bool            `json:"readOnly"`
	InputSchema json.RawMessage `json:"inputSchema"`
}

// ToolQuery names the tools to look at.
type ToolQuery struct {
	Names     []string `query:"name"`
	Functions bool     `query:"functions"` // Also list each one's functions, which may start it.
	Wiring    string   `query:"wiring"`    // The JSON of a body, of which the slots and single functions count.
	Keychain  bool     `query:"keychain"`  // Also look there for secrets that were stored with the system's own tools.
}

var InspectTools = Op[ToolQuery, []ToolState]{Method: "GET", Path: "/machineTools", Scope: ReadAgents, Feature: "tools that are defined on a machine"}

var ResolvedTools = Op[RevisionRef, []string]{Method: "GET", Path: "/agents/{agent}/revisions/{revision}/resolvedTools", Scope: ReadAgents, Feature: "resolvedTools"}

// ToolQueryFor asks about a body's tools, as its slots wire them.
func ToolQueryFor(body Body) ToolQuery {
	wiring := Body{IntegrationSlots: body.IntegrationSlots, IntegrationBindings: body.IntegrationBindings, Definition: Definition{MCPServers: body.Definition.MCPServers}}
	for _, tool := range body.Definition.Tools {
		wiring.Definition.Tools = append(wiring.Definition.Tools, ToolBinding{ToolKey: tool.ToolKey, IntegrationConfigID: tool.IntegrationConfigID})
	}
	return ToolQuery{Names: body.Definition.ToolNames(), Wiring: string(jsontext.Of(wiring))}
}
