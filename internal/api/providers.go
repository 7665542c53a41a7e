package api

import (
	"encoding/json"

	"fruxon/internal/exitcode"
	"fruxon/internal/model/pricing"
)

const (
	ReadProviders  Scope = "llm_providers:read"
	WriteProviders Scope = "llm_providers:write"
	TestProviders  Scope = "llm_providers:test"
)

// AllProviders, in place of a provider's id, lists the configs of every provider.
const AllProviders = "*"

// KeyParameter is the one parameter of a config on our engine.
const KeyParameter = "apiKey"

// Where a list of models, or a price, comes from.
const (
	FromProvider = "provider"
	FromTable    = "table"
	FromConfig   = "config"
)

// ProviderEntry is a model provider with its models.
type ProviderEntry struct {
	Provider       ProviderIdentity `json:"provider"`
	ConfigMetadata json.RawMessage  `json:"configMetadata,omitempty"` // The parameters that its configs take.
	Models         []ProviderModel  `json:"models"`
	// ModelsSource is provider if the provider was asked, and table if these are
	// only the models with a known price. The hosted service leaves it out.
	ModelsSource string `json:"modelsSource,omitempty"`
	Address      string `json:"address,omitempty"`     // Where an agent with no config reaches it.
	KeyVariable  string `json:"keyVariable,omitempty"` // Where an agent with no config finds its key.
	KeySet       *bool  `json:"keySet,omitempty"`      // That variable has a value.
}

// ProviderIdentity names a provider.
type ProviderIdentity struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

// ConfigMetadata is the part of ProviderEntry.ConfigMetadata that we read and write.
type ConfigMetadata struct {
	ParametersMetadata []ConfigParameter `json:"parametersMetadata"`
}

// ConfigParameter describes one parameter of a provider's configs.
type ConfigParameter struct {
	Name   string `json:"name"`
	Secret bool   `json:"secret"`
}

// ProviderModel is a value for definition.provider.model.
type ProviderModel struct {
	ID          string         `json:"id"`
	Name        string         `json:"name,omitempty"`        // Hosted only.
	Description string         `json:"description,omitempty"` // Hosted only.
	Price       *pricing.Price `json:"price,omitempty"`       // Left out when it is not known.
	PriceSource string         `json:"priceSource,omitempty"` // table or config.

	ContextWindow int64 `json:"contextWindow,omitempty"` // In tokens. Left out when it is not known.
}

// ProviderSettings is what only our engine's configs hold.
type ProviderSettings struct {
	Address string         `json:"address,omitempty"` // The root of the API. Left out, the provider's *_BASE_URL variable or its own address.
	KeyEnv  string         `json:"keyEnv,omitempty"`  // The name of the environment variable that holds the key.
	Prices  pricing.Prices `json:"prices,omitempty"`  // By model name, or * for all its models. They override the price table.
}

// NewProviderConfig is what creating a provider config takes.
type NewProviderConfig struct {
	DisplayName string                     `json:"displayName,omitempty"` // Its name, unique in the workspace.
	Parameters  map[string]json.RawMessage `json:"parameters,omitzero"`   // The hosted service's settings, such as a region. A file may not hold the key.
	ProviderSettings
}

// ProviderConfig is an address, a key and prices that a body can name. It never holds the key.
type ProviderConfig struct {
	ID                  string                     `json:"id"`
	ProviderID          string                     `json:"providerId"`
	DisplayName         string                     `json:"displayName"`
	Parameters          map[string]json.RawMessage `json:"parameters,omitzero"` // Hosted only, with secrets masked.
	PublishedRevisionID *string                    `json:"publishedRevisionId"` // Null for a hosted draft, which no agent can use.
	Health              string                     `json:"health,omitempty"`    // Hosted only.
	CreatedBy           string                     `json:"createdBy"`
	CreatedAt           int64                      `json:"createdAt"`
	ModifiedAt          int64                      `json:"modifiedAt"`
	ProviderSettings
	KeyStored bool `json:"keyStored,omitempty"` // Its key is in the keychain.
}

// ProviderConfigRevision is what publishing a hosted config stores.
type ProviderConfigRevision struct {
	ID string `json:"id"`
}

// ProviderTest is the verdict on a config.
type ProviderTest struct {
	Success bool            `json:"success"`
	Error   *string         `json:"error"`
	Checked string          `json:"checked,omitempty"` // models if the provider was asked for its list, reply if a model was asked to answer.
	Failure *exitcode.Error `json:"failure,omitempty"`
}

// ProviderQuery asks for a provider's models, as a config sees them if one is named.
type ProviderQuery struct {
	Provider string `path:"provider"`
	Config   string `query:"config"`
}

// ProviderPage asks for a page of a provider's configs.
type ProviderPage struct {
	Provider string `path:"provider"`
	Paging
}

// ProviderConfigPayload is a config sent to a provider.
type ProviderConfigPayload struct {
	Provider string `path:"provider"`
	Body     NewProviderConfig
}

// ProviderConfigRef names a config by its id or, on our engine, its name.
type ProviderConfigRef struct {
	Provider string `path:"provider"`
	Config   string `path:"config"`
}

// ProviderTestRequest asks for a config to be tried, on a model if one is named.
type ProviderTestRequest struct {
	ProviderConfigRef
	Model string `query:"model"`
}

var (
	ListProviders = Op[Paging, Page[ProviderEntry]]{Method: "GET", Path: "/llmProviders", Scope: ReadProviders}
	GetProvider   = Op[ProviderQuery, ProviderEntry]{Method: "GET", Path: "/llmProviders/{provider}", Scope: ReadProviders}

	ListProviderConfigs  = Op[ProviderPage, Page[ProviderConfig]]{Method: "GET", Path: "/llmProviders/{provider}/configs", Scope: ReadProviders}
	CreateProviderConfig = Op[ProviderConfigPayload, ProviderConfig]{Method: "POST", Path: "/llmProviders/{provider}/configs", Scope: WriteProviders}
	TestProviderConfig   = Op[ProviderTestRequest, ProviderTest]{Method: "POST", Path: "/llmProviders/{provider}/configs/{config}:test", Scope: TestProviders}
	DeleteProviderConfig = Op[ProviderConfigRef, None]{Method: "DELETE", Path: "/llmProviders/{provider}/configs/{config}", Scope: WriteProviders}
	// PublishProviderConfig is the hosted service's alone: our configs are published when they are created.
	PublishProviderConfig = Op[ProviderConfigRef, ProviderConfigRevision]{Method: "POST", Path: "/llmProviders/{provider}/configs/{config}:publish", Scope: WriteProviders}
)
