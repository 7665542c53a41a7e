package api

import (
	"encoding/json"
	"slices"
	"strings"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

// Body is what a draft or a revision holds. It travels and is stored as raw
// JSON, so that keys which this type lacks survive.
type Body struct {
	Definition          Definition        `json:"definition"`
	ParametersMetadata  []Parameter       `json:"parametersMetadata,omitempty"` // The inputs of a run.
	Comment             string            `json:"comment,omitempty"`            // A note on the revision.
	Slots               []Slot            `json:"slots,omitempty"`              // The contacts that the agent can reach.
	IntegrationSlots    []IntegrationSlot `json:"integrationSlots,omitempty"`
	IntegrationBindings map[string]string `json:"integrationBindings,omitempty"` // The default slot id, by integration id.
	Assets              json.RawMessage   `json:"assets,omitempty"`              // Hosted only. It is definition.assetConfig that attaches them.
}

// Definition is the agent itself: its model, prompts and tools.
type Definition struct {
	Description    string          `json:"description,omitempty"`
	Provider       Provider        `json:"provider"`
	SystemPrompt   Prompt          `json:"systemPrompt,omitzero"`
	UserPrompt     Prompt          `json:"userPrompt,omitzero"`     // Left out, it is the one parameter's value, or a line for each of several.
	MCPServers     []string        `json:"mcpServers,omitempty"`    // Tools of the machine's catalog, as name or name=source. Each offers all its functions.
	Tools          []ToolBinding   `json:"tools,omitempty"`         // Single functions, and their policy.
	ApproveWrites  json.RawMessage `json:"approveWrites,omitempty"` // true, or a list of tools. Each of their functions that may write waits for a person.
	Skills         json.RawMessage `json:"skills,omitempty"`        // A list of the machine's skills, each as name, name=source or {"skillId": name}. The model loads one with activate_skill.
	MaxToolLoops   int             `json:"maxToolLoops,omitempty"`  // How many model turns may call tools. 20 if left out.
	SessionConfig  *Switch         `json:"sessionConfig,omitempty"` // With enabled false, a run sees no earlier run of its session.
	OutputContract *OutputContract `json:"outputContract,omitempty"`
	MemoryConfig   MemoryConfig    `json:"memoryConfig,omitzero"`
	Context        Context         `json:"context,omitzero"`
	Network        Network         `json:"network,omitzero"`
	Documents
	HostedCapabilities
}

// HostedCapabilities are the parts of a definition that our engine lacks.
type HostedCapabilities struct {
	Judge            json.RawMessage `json:"judge,omitempty"`            // Hosted only.
	Delegation       json.RawMessage `json:"delegation,omitempty"`       // Hosted only.
	Escalation       json.RawMessage `json:"escalation,omitempty"`       // Hosted only.
	Pipelines        json.RawMessage `json:"pipelines,omitempty"`        // Hosted only.
	AsyncExecution   json.RawMessage `json:"asyncExecution,omitempty"`   // Hosted only.
	DialogueProfile  json.RawMessage `json:"dialogueProfile,omitempty"`  // Hosted only.
	AllowedSecretIDs json.RawMessage `json:"allowedSecretIds,omitempty"` // Hosted only.
	Prefetch         json.RawMessage `json:"prefetch,omitempty"`         // Hosted only.
}

// DefaultMaxToolLoops applies to a definition that sets no limit.
const DefaultMaxToolLoops = 20

// ScriptedProvider plays turns that are written in the body, with no model.
const ScriptedProvider = "scripted"

// Provider chooses the model.
type Provider struct {
	ProviderID     string        `json:"providerId"`               // openai, anthropic, openrouter, ollama, google, deepseek or scripted.
	Model          string        `json:"model,omitempty"`          // Required, except by scripted.
	TenantConfigID string        `json:"tenantConfigId,omitempty"` // A provider config. Left out, the provider's usual environment variables apply.
	BuiltInTools   []BuiltInTool `json:"builtInTools,omitempty"`   // Tools that the provider runs itself, such as web_search.
	Fallbacks      []Fallback    `json:"fallbacks,omitempty"`      // Models that take over, in order, after a rate limit, a 5xx, an unreachable provider or a broken stream.
	model.Settings
}

// BuiltInTool names a provider's own tool. Its integrationId is empty.
type BuiltInTool struct {
	ToolKey ToolKey `json:"toolKey"`
}

// Prompt is text in which {{param.name}} or {{name}} stands for a parameter.
type Prompt struct {
	Template string `json:"template"`
}

// Switch turns a capability on or off.
type Switch struct {
	Enabled bool `json:"enabled"`
}

// MemoryConfig lets the agent remember things about whom it talks to.
type MemoryConfig struct {
	Enabled bool `json:"enabled"`
}

// Network tunes consults. It is the roster that switches them on.
type Network struct {
	Enabled                 bool  `json:"enabled,omitempty"`                 // Warn while the roster is empty.
	ConsultExpiresInSeconds int64 `json:"consultExpiresInSeconds,omitempty"` // A week if left out.
}

// ToolKey names one function.
type ToolKey struct {
	IntegrationID string `json:"integrationId"` // A catalog tool or an integration.
	ID            string `json:"id"`
}

// ToolBinding offers one function to the model.
type ToolBinding struct {
	ToolKey             ToolKey           `json:"toolKey"`
	IntegrationConfigID string            `json:"integrationConfigId,omitempty"`                    // The id of an integration slot. Catalog tools need none.
	HumanApproval       *HumanApproval    `json:"humanApproval,omitempty"`                          // Each call waits for a person.
	PinnedParameters    []PinnedParameter `json:"pinnedParameters,omitempty"`                       // Arguments that the body sets, and the model does not see.
	SafeToRepeat        bool              `json:"safeToRepeat,omitempty"`                           // A call that was cut off may simply be made again.
	MaxResultTokens     int64             `json:"maxResultTokens,omitempty" jsonschema:"minimum=1"` // The most of one result that the model gets at once.
	RepeatGuard         json.RawMessage   `json:"repeatGuard,omitempty"`                            // Hosted only.
	DurableEffect       json.RawMessage   `json:"durableEffect,omitempty"`                          // Hosted only.
}

// HumanApproval holds each call of a function until a person approves it.
type HumanApproval struct {
	SlotName         string `json:"slotName,omitempty"`         // The contact to tell.
	ExpiresInSeconds int64  `json:"expiresInSeconds,omitempty"` // A week if left out.
}

// PinnedParameter fixes one argument.
type PinnedParameter struct {
	Name  string `json:"name"`
	Value string `json:"value"` // A template.
}

// Slot is a named contact.
type Slot struct {
	Name         string `json:"name"`
	DisplayName  string `json:"displayName,omitempty"`
	Description  string `json:"description,omitempty"`
	RequiredKind string `json:"requiredKind,omitempty"`
}

// IntegrationSlot ties an integration to one of its configs.
type IntegrationSlot struct {
	ID             string `json:"id"` // A GUID of your choosing.
	IntegrationID  string `json:"integrationId"`
	DisplayName    string `json:"displayName,omitempty"`
	TenantConfigID string `json:"tenantConfigId,omitempty"`
}

// OutputContract constrains the final reply.
type OutputContract struct {
	Format string          `json:"format"`           // JSON or TEXT.
	Schema json.RawMessage `json:"schema,omitempty"` // A JSON Schema that the reply must satisfy.
}

// WantsJSON reports whether there is a contract, and it asks for JSON.
func (c *OutputContract) WantsJSON() bool { return c != nil && strings.EqualFold(c.Format, "JSON") }

// HasSchema reports whether any JSON will not do.
func (c *OutputContract) HasSchema() bool {
	return c.WantsJSON() && c.Schema != nil && string(c.Schema) != "null"
}

// ParseBody gives the typed view of a body.
func ParseBody(raw json.RawMessage) (Body, error) {
	var body Body
	if err := json.Unmarshal(raw, &body); err != nil {
		return Body{}, exitcode.New(exitcode.Validation, "invalid_body", "The agent's body is invalid: %w.", err).
			WithHint("fruxon agents draft validate names each fault.")
	}
	return body, nil
}

// ServerName gives the catalog name in an mcpServers entry.
func ServerName(declaration string) string {
	name, _, _ := strings.Cut(declaration, "=")
	return strings.TrimSpace(name)
}

// BuiltInTools is the tool that ask, notify and the memory functions belong to.
const BuiltInTools = "fruxon"

// ToolNames lists each tool that the definition declares, in either list, once.
func (d Definition) ToolNames() []string {
	var names []string
	seen := map[string]bool{BuiltInTools: true}
	add := func(name string) {
		if !seen[name] {
			names, seen[name] = append(names, name), true
		}
	}
	for _, declaration := range d.MCPServers {
		add(ServerName(declaration))
	}
	for _, tool := range d.Tools {
		add(tool.ToolKey.IntegrationID)
	}
	return names
}

// SourceOf gives what follows the = in a tool's declaration, if anything does.
func (d Definition) SourceOf(name string) string {
	for _, declaration := range d.MCPServers {
		if _, source, _ := strings.Cut(declaration, "="); ServerName(declaration) == name {
			return strings.TrimSpace(source)
		}
	}
	return ""
}

// Binding gives a function's policy, and whether the definition offers it at all.
func (d Definition) Binding(key ToolKey) (binding ToolBinding, offered bool) {
	if at := slices.IndexFunc(d.Tools, func(tool ToolBinding) bool { return tool.ToolKey == key }); at >= 0 {
		return d.Tools[at], true
	}
	return ToolBinding{ToolKey: key}, d.OffersWhole(key.IntegrationID)
}

// OffersWhole reports whether every function of a tool is offered, listed or not.
func (d Definition) OffersWhole(tool string) bool {
	return slices.ContainsFunc(d.MCPServers, func(declaration string) bool { return ServerName(declaration) == tool })
}

// HasPolicy reports whether the binding restrains its function.
func (b ToolBinding) HasPolicy() bool { return b.HumanApproval != nil || b.PinnedParameters != nil }
