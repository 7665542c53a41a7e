package api

import (
	"encoding/json"
	"slices"
	"strings"

	"fruxon/internal/base/jsontext"
)

// Agent is an agent's identity. What it does is in its revisions.
type Agent struct {
	ID              string          `json:"id"`
	DisplayName     string          `json:"displayName"`
	Description     string          `json:"description"`
	Tags            []string        `json:"tags"`
	Type            string          `json:"type,omitempty"`
	RespondTo       string          `json:"respondTo,omitempty"` // Who may run it. Only our engine has this.
	Owner           string          `json:"owner,omitempty"`     // The user who created it.
	Enabled         bool            `json:"enabled"`
	CurrentRevision int             `json:"currentRevision"` // The deployed revision; 0 before the first.
	NetworkID       string          `json:"networkId"`       // The hosted Application that it belongs to.
	ManagedBy       json.RawMessage `json:"managedBy"`       // Hosted only.
	CreatedAt       int64           `json:"createdAt"`
	ModifiedAt      int64           `json:"modifiedAt"`
	DeletedAt       int64           `json:"deletedAt,omitempty"` // Hosted only: it is waiting to be purged.
}

// NewAgent is what creating an agent takes.
type NewAgent struct {
	ID string `json:"id"` // A lower-case letter, then lower-case letters, digits, _ or -. The hosted service takes no -.
	AgentChanges
	NetworkID string `json:"networkId,omitempty"` // Hosted only: the Application. The default one is used if left out.
	Origin    string `json:"origin,omitempty"`    // Hosted only.
}

// AgentChanges holds the fields to set. One that is left out stays as it is.
type AgentChanges struct {
	DisplayName    *string         `json:"displayName,omitempty"`
	Description    *string         `json:"description,omitempty"`
	Tags           []string        `json:"tags,omitzero"`
	Type           *string         `json:"type,omitempty"`
	RespondTo      *string         `json:"respondTo,omitempty"`      // owner (the default), anyone, or allowlist:USER,USER. Only our engine has this.
	AvatarFileID   *string         `json:"avatarFileId,omitempty"`   // Hosted only.
	ExternalConfig json.RawMessage `json:"externalConfig,omitempty"` // Hosted only.
}

// Application is a hosted group of agents.
type Application struct {
	ID        string `json:"id"`
	IsDefault bool   `json:"isDefault"`
}

// AgentRef names an agent.
type AgentRef struct {
	Agent string `path:"agent"`
}

// AgentPage asks for a page of something that belongs to an agent.
type AgentPage struct {
	Agent string `path:"agent"`
	Paging
}

// AgentQuery filters the list of agents.
type AgentQuery struct {
	Query   string `query:"query"`
	Managed string `query:"managed"` // The official client's. Only ANY, which filters nothing, is taken.
	Paging
}

// Payload is a request that is only a body.
type Payload[T any] struct {
	Body T
}

// AgentPayload is a body sent to an agent.
type AgentPayload[T any] struct {
	Agent string `path:"agent"`
	Body  T
}

// RevisionRef names a revision, or the draft that forks from it.
type RevisionRef struct {
	Agent    string `path:"agent"`
	Revision int    `path:"revision"`
}

// Ref serves the requests that embed a RevisionRef.
func (r RevisionRef) Ref() RevisionRef { return r }

// RevisionSummary is a revision without its body.
type RevisionSummary struct {
	AgentID        string `json:"agentId"`
	AgentRevision  int    `json:"agentRevision"`
	Comment        string `json:"comment"`
	CreatedBy      string `json:"createdBy"`
	Actor          string `json:"actor"` // Hosted only.
	CreatedAt      int64  `json:"createdAt"`
	IsCurrent      bool   `json:"isCurrent"`
	LastDeployedAt *int64 `json:"lastDeployedAt"`
}

// Revision is a stored body. On the wire it is one object: these keys, then the body's.
type Revision struct {
	RevisionHead
	Body json.RawMessage
}

// RevisionHead holds the keys of a revision that are not its body's.
type RevisionHead struct {
	AgentID       string `json:"agentId"`
	AgentRevision int    `json:"agentRevision"`
	CreatedBy     string `json:"createdBy"`
	CreatedAt     int64  `json:"createdAt"`
	IsCurrent     bool   `json:"isCurrent"` // It is the deployed revision.
	// CurrentRevision is the deployed revision's number, which agents revisions get adds.
	CurrentRevision int `json:"currentRevision,omitempty"`
}

// StripRevisionHead leaves only the body of a revision's JSON.
func StripRevisionHead(object jsontext.Object) jsontext.Object {
	head := []string{"agentId", "agentRevision", "createdBy", "createdAt", "isCurrent", "currentRevision", "actor", "tenantId"}
	// Decoders ignore case, so a body's CreatedBy would pass for the head's.
	return slices.DeleteFunc(slices.Clone(object), func(member jsontext.Member) bool {
		return slices.ContainsFunc(head, func(key string) bool { return strings.EqualFold(key, member.Key) })
	})
}

func (r Revision) MarshalJSON() ([]byte, error) {
	var head, body jsontext.Object
	if err := json.Unmarshal(jsontext.Of(r.RevisionHead), &head); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return nil, err
	}
	return append(head, StripRevisionHead(body)...).MarshalJSON()
}

func (r *Revision) UnmarshalJSON(data []byte) error {
	var whole jsontext.Object
	if err := json.Unmarshal(data, &whole); err != nil {
		return err
	}
	r.Body = jsontext.Of(StripRevisionHead(whole))
	return json.Unmarshal(data, &r.RevisionHead)
}

// JSONSchemaAlias gives the schema generator the shape on the wire.
func (Revision) JSONSchemaAlias() any { return flatRevision{} }

type flatRevision struct {
	RevisionHead
	Definition         json.RawMessage `json:"definition"` // With the body's other keys, as agents draft schema gives them.
	ParametersMetadata []Parameter     `json:"parametersMetadata,omitempty"`
}

// Deployment is the result of deploying a revision.
type Deployment struct {
	Status string `json:"status"`
	Agent  Agent  `json:"agent"`
	// LiftedApprovals names, as TOOL.FUNCTION, the functions that waited for a person before and now do not.
	LiftedApprovals []string `json:"liftedApprovals,omitempty"`
}

var (
	ListApplications = Op[Paging, Page[Application]]{Method: "GET", Path: "/networks", Scope: ReadAgents}

	ListAgents  = Op[AgentQuery, Page[Agent]]{Method: "GET", Path: "/agents", Scope: ReadAgents}
	CreateAgent = Op[Payload[NewAgent], Agent]{Method: "POST", Path: "/agents", Scope: WriteAgents}
	GetAgent    = Op[AgentRef, Agent]{Method: "GET", Path: "/agents/{agent}", Scope: ReadAgents}
	UpdateAgent = Op[AgentPayload[AgentChanges], Agent]{Method: "PUT", Path: "/agents/{agent}", Scope: WriteAgents}
	DeleteAgent = Op[AgentRef, None]{Method: "DELETE", Path: "/agents/{agent}", Scope: WriteAgents}

	ListRevisions  = Op[AgentPage, Page[RevisionSummary]]{Method: "GET", Path: "/agents/{agent}/revisions", Scope: ReadAgents}
	CreateRevision = Op[AgentPayload[json.RawMessage], Revision]{Method: "POST", Path: "/agents/{agent}/revisions", Scope: WriteAgents}
	GetRevision    = Op[RevisionRef, Revision]{Method: "GET", Path: "/agents/{agent}/revisions/{revision}", Scope: ReadAgents}
	DeployRevision = Op[RevisionRef, Deployment]{Method: "POST", Path: "/agents/{agent}/revisions/{revision}:deploy", Scope: WriteAgents}
	GetParameters  = Op[RevisionRef, Parameters]{Method: "GET", Path: "/agents/{agent}/revisions/{revision}/parameters", Scope: ReadAgents}
)
