package api

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

const (
	ReadIntegrations  Scope = "integrations:read"
	WriteIntegrations Scope = "integrations:write"
)

// AllIntegrations, in place of an integration's id, lists the configs of all on our engine.
const AllIntegrations = "*"

// The kinds of auth that our engine has.
const (
	NoAuth     = "NONE"
	BearerAuth = "BEARER_TOKEN"
	APIKeyAuth = "API_KEY"
)

// NewIntegration is what creating an integration takes.
type NewIntegration struct {
	ID             string              `json:"id"` // On a hosted workspace it begins with custom_.
	DisplayName    string              `json:"displayName,omitempty"`
	Description    string              `json:"description,omitempty"`
	ConfigMetadata IntegrationMetadata `json:"configMetadata,omitzero"`
}

// IntegrationMetadata says what an integration's configs hold.
type IntegrationMetadata struct {
	ParametersMetadata []Parameter  `json:"parametersMetadata,omitempty"` // Settings that are not secret, such as a base URL.
	AuthMetadata       []AuthMethod `json:"authMetadata,omitempty"`       // The ways to sign in. A config uses one.
}

// NeedsConfig reports whether the integration's tools cannot run without a config.
func (m IntegrationMetadata) NeedsConfig() bool {
	return len(m.AuthMetadata) > 0 && !slices.ContainsFunc(m.AuthMetadata, func(method AuthMethod) bool { return method.Type == NoAuth }) ||
		slices.ContainsFunc(m.ParametersMetadata, func(setting Parameter) bool { return setting.Required && setting.DefaultValue == nil })
}

// AuthMethod says where in a request a credential goes.
type AuthMethod struct {
	ID          string `json:"id"`
	DisplayName string `json:"displayName,omitempty"`
	// BEARER_TOKEN, API_KEY or NONE. The hosted service has more. Left out, it follows from the other fields.
	Type               string       `json:"type,omitempty"`
	ParametersMetadata []Parameter  `json:"parametersMetadata,omitempty"` // Names the credential. Left out, it is token.
	AuthSettings       AuthSettings `json:"authSettings,omitzero"`
}

// ImpliedType is the type of a method that names none: a key if it says where that goes, and else a bearer token.
// With no parameter either it stands for a consent flow, which has no type here.
func (m AuthMethod) ImpliedType() string {
	switch {
	case m.AuthSettings.Parameters != AuthPlace{}:
		return APIKeyAuth
	case len(m.ParametersMetadata) > 0:
		return BearerAuth
	}
	return ""
}

// SecretName is the key of the credential in a config's auth.parameters.
func (m AuthMethod) SecretName() string {
	if len(m.ParametersMetadata) == 0 {
		return "token"
	}
	return m.ParametersMetadata[0].Name
}

// AuthSettings spell out a credential.
type AuthSettings struct {
	Scheme      string    `json:"scheme,omitempty"`      // Stands in place of Bearer.
	ValuePrefix string    `json:"valuePrefix,omitempty"` // Comes right before the value.
	Parameters  AuthPlace `json:"parameters,omitzero"`
}

// AuthPlace is where an API key goes: one of the two.
type AuthPlace struct {
	HeaderName string `json:"header_name,omitempty"`
	QueryName  string `json:"query_name,omitempty"`
}

// Integration is a set of tools that share their configs.
type Integration struct {
	ID             string          `json:"id"`
	DisplayName    string          `json:"displayName"`
	Description    string          `json:"description"`
	Type           string          `json:"type"`
	Tags           []string        `json:"tags,omitempty"` // Hosted only.
	ConfigMetadata json.RawMessage `json:"configMetadata,omitempty"`
}

// Metadata is the typed view of ConfigMetadata.
func (i Integration) Metadata() (metadata IntegrationMetadata) {
	_ = json.Unmarshal(i.ConfigMetadata, &metadata) // The hosted service has parts of other shapes, which we do not read.
	return metadata
}

// ToolHeading is all of an integration's tool but what it does.
type ToolHeading struct {
	ID            string `json:"id"`
	IntegrationID string `json:"integrationId,omitempty"`
	DisplayName   string `json:"displayName,omitempty"`
	Description   string `json:"description,omitempty"` // What the model reads.
	// READ_ONLY, REVERSIBLE or IRREVERSIBLE. Left out, our engine takes a GET, or a script with no network, for a read.
	ActionType string `json:"actionType,omitempty"`
}

// NewIntegrationTool is what creating a tool of an integration takes.
type NewIntegrationTool struct {
	ToolHeading
	ParametersMetadata []Parameter `json:"parametersMetadata,omitempty"` // The arguments that the model gives.
	Descriptor         Descriptor  `json:"descriptor"`
}

// Descriptor holds one kind of tool.
type Descriptor struct {
	APITool        *APITool        `json:"apiTool,omitempty"`
	CodeTool       *CodeTool       `json:"codeTool,omitempty"`
	MCPTool        json.RawMessage `json:"mcpTool,omitempty"`        // Hosted only.
	PredefinedTool json.RawMessage `json:"predefinedTool,omitempty"` // Hosted only.
}

// APITool is an HTTP request in which {{name}} stands for an argument or a config's setting.
type APITool struct {
	HTTPMethod                string            `json:"httpMethod,omitempty"` // GET if left out.
	URL                       string            `json:"url"`
	Headers                   map[string]string `json:"headers,omitempty"`
	QueryParameters           map[string]string `json:"queryParameters,omitempty"`
	Body                      json.RawMessage   `json:"body,omitempty"` // A template as a string, or JSON with templates in its strings.
	FormParameters            map[string]string `json:"formParameters,omitempty"`
	ResultType                string            `json:"resultType,omitempty"`                // With STRING, a JSON answer stays text.
	ResultTransformExpression string            `json:"resultTransformExpression,omitempty"` // Hosted only.
}

// Method is the HTTP method in its usual spelling.
func (t APITool) Method() string { return strings.ToUpper(cmp.Or(t.HTTPMethod, "GET")) }

// IntegrationTool is a stored tool of an integration.
type IntegrationTool struct {
	ToolHeading
	ToolType           string          `json:"toolType"`
	ParametersMetadata json.RawMessage `json:"parametersMetadata,omitempty"`
	Descriptor         json.RawMessage `json:"descriptor,omitempty"`
	Digest             string          `json:"digest,omitempty"` // Of a Python tool on our engine. An approval names it.
	Approval           *CodeApproval   `json:"approval,omitempty"`
}

// NewIntegrationConfig is what creating a config takes.
type NewIntegrationConfig struct {
	DisplayName string            `json:"displayName"`
	Parameters  map[string]string `json:"parameters"`
	Auth        *ConfigAuth       `json:"auth,omitempty"`
	Origin      string            `json:"origin,omitempty"`  // Where the credential may go. Left out, the one origin of the integration's tools.
	Replace     bool              `json:"replace,omitempty"` // Overwrite a config of this name, and keep its id.
}

// IntegrationConfigChanges is what updating a config takes. A field that is left out keeps its value.
type IntegrationConfigChanges struct {
	DisplayName   string      `json:"displayName,omitempty"`
	Parameters    Values      `json:"parameters,omitempty"`    // Replaces all of the settings.
	Auth          *ConfigAuth `json:"auth,omitempty"`          // Replaces the credential.
	Origin        string      `json:"origin,omitempty"`        // With auth: where the new credential may go.
	EgressCountry *string     `json:"egressCountry,omitempty"` // Hosted only. Our engine takes "", which means no country.
}

// PublishNote says what a config's new revision changes.
type PublishNote struct {
	Note string `json:"note,omitempty"`
}

// IntegrationConfigRevision is a published config. The hosted service's answer also holds the credential, which has no field here.
type IntegrationConfigRevision struct {
	ID        string `json:"id"`
	ConfigID  string `json:"configId"`
	Version   int    `json:"version,omitempty"` // This and the rest are hosted only.
	Note      string `json:"note,omitempty"`
	CreatedBy string `json:"createdBy,omitempty"`
	CreatedAt int64  `json:"createdAt,omitempty"`
}

// ConfigAuth is a credential on its way in.
type ConfigAuth struct {
	MethodID   string            `json:"integrationAuthMetadataId,omitempty"`
	Level      string            `json:"level,omitempty"`
	Parameters map[string]string `json:"parameters"`
}

// IntegrationConfig is the settings and credential that a slot can name. It never holds the credential's value.
type IntegrationConfig struct {
	ID                  string                     `json:"id"`
	IntegrationID       string                     `json:"integrationId"`
	DisplayName         string                     `json:"displayName"`
	Parameters          map[string]json.RawMessage `json:"parameters,omitempty"`
	HasAuth             bool                       `json:"hasAuth"`
	AuthMethodID        string                     `json:"authMethodId,omitempty"`
	Origin              string                     `json:"origin,omitempty"`      // The only place that the credential goes to, on our engine.
	SandboxMode         string                     `json:"sandboxMode,omitempty"` // Hosted only.
	PublishedRevisionID *string                    `json:"publishedRevisionId"`   // Null for a hosted draft, which no agent can use.
	CreatedBy           string                     `json:"createdBy"`
	CreatedAt           int64                      `json:"createdAt"`
}

// AnswersTo reports whether a slot's tenantConfigId names this config on our engine.
func (c IntegrationConfig) AnswersTo(reference string) bool {
	return strings.EqualFold(reference, c.ID) || reference == c.DisplayName
}

// ConfigOf gives the tenantConfigId of the slot that a function uses, or "" for none.
func (b Body) ConfigOf(binding ToolBinding) string {
	integration := binding.ToolKey.IntegrationID
	wanted := cmp.Or(binding.IntegrationConfigID, b.IntegrationBindings[integration])
	slots := slices.DeleteFunc(slices.Clone(b.IntegrationSlots), func(slot IntegrationSlot) bool {
		return slot.IntegrationID != integration || wanted != "" && slot.ID != wanted
	})
	if len(slots) != 1 {
		return ""
	}
	return slots[0].TenantConfigID
}

// IntegrationQuery asks for a page of integrations.
type IntegrationQuery struct {
	Query      string `query:"query"`
	HasConfigs bool   `query:"has_configs"`
	Paging
}

// IntegrationRef names an integration.
type IntegrationRef struct {
	Integration string `path:"integration"`
}

// IntegrationPage asks for a page of an integration's tools or configs.
type IntegrationPage struct {
	Integration string `path:"integration"`
	Paging
}

// IntegrationToolQuery asks for a page of an integration's tools, perhaps only those of some types.
type IntegrationToolQuery struct {
	IntegrationPage
	Types []string `query:"types"`
}

// IntegrationPayload is something sent to an integration.
type IntegrationPayload[T any] struct {
	Integration string `path:"integration"`
	Body        T
}

// IntegrationToolRef names a tool of an integration.
type IntegrationToolRef struct {
	Integration string `path:"integration"`
	Tool        string `path:"tool"`
}

// IntegrationToolPayload is the new definition of a tool.
type IntegrationToolPayload struct {
	IntegrationToolRef
	Body json.RawMessage
}

// IntegrationConfigRef names a config by its id or, on our engine, its name.
type IntegrationConfigRef struct {
	Integration string `path:"integration"`
	Config      string `path:"config"`
}

// IntegrationConfigPayload is something sent to a config.
type IntegrationConfigPayload[T any] struct {
	IntegrationConfigRef
	Body T
}

// Integrations and tools travel as raw JSON, so that what only the hosted service knows reaches it.
var (
	ListIntegrations  = Op[IntegrationQuery, Page[Integration]]{Method: "GET", Path: "/integrations", Scope: ReadIntegrations}
	GetIntegration    = Op[IntegrationRef, Integration]{Method: "GET", Path: "/integrations/{integration}", Scope: ReadIntegrations}
	CreateIntegration = Op[Payload[json.RawMessage], Integration]{Method: "POST", Path: "/integrations", Scope: WriteIntegrations}
	DeleteIntegration = Op[IntegrationRef, None]{Method: "DELETE", Path: "/integrations/{integration}", Scope: WriteIntegrations}

	ListIntegrationTools = Op[IntegrationPage, Page[IntegrationTool]]{Method: "GET", Path: "/integrations/{integration}/tools", Scope: ReadIntegrations}
	// FilterIntegrationTools is the same route, as the official client calls it.
	FilterIntegrationTools = Op[IntegrationToolQuery, Page[IntegrationTool]](ListIntegrationTools)
	CreateIntegrationTool  = Op[IntegrationPayload[json.RawMessage], IntegrationTool]{Method: "POST", Path: "/integrations/{integration}/tools", Scope: WriteIntegrations}
	ReplaceIntegrationTool = Op[IntegrationToolPayload, IntegrationTool]{Method: "PUT", Path: "/integrations/{integration}/tools/{tool}", Scope: WriteIntegrations}
	DeleteIntegrationTool  = Op[IntegrationToolRef, None]{Method: "DELETE", Path: "/integrations/{integration}/tools/{tool}", Scope: WriteIntegrations}

	ListIntegrationConfigs  = Op[IntegrationPage, Page[IntegrationConfig]]{Method: "GET", Path: "/integrations/{integration}/configs", Scope: ReadIntegrations}
	GetIntegrationConfig    = Op[IntegrationConfigRef, IntegrationConfig]{Method: "GET", Path: "/integrations/{integration}/configs/{config}", Scope: ReadIntegrations}
	CreateIntegrationConfig = Op[IntegrationPayload[NewIntegrationConfig], IntegrationConfig]{Method: "POST", Path: "/integrations/{integration}/configs", Scope: WriteIntegrations}
	DeleteIntegrationConfig = Op[IntegrationConfigRef, None]{Method: "DELETE", Path: "/integrations/{integration}/configs/{config}", Scope: WriteIntegrations}

	UpdateIntegrationConfig = Op[IntegrationConfigPayload[json.RawMessage], IntegrationConfig]{
		Method: "PATCH", Path: "/integrations/{integration}/configs/{config}", Scope: WriteIntegrations,
	}
	PublishIntegrationConfig = Op[IntegrationConfigPayload[PublishNote], IntegrationConfigRevision]{
		Method: "POST", Path: "/integrations/{integration}/configs/{config}:publish", Scope: WriteIntegrations,
	}
)
