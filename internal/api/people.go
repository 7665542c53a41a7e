package api

import (
	"crypto/sha256"
	"encoding/hex"
)

// ParticipantKind is what a participant is. It never changes.
type ParticipantKind string

const (
	Person  ParticipantKind = "PERSON"
	Group   ParticipantKind = "GROUP"
	AIAgent ParticipantKind = "AI_AGENT"
)

// WebhookProvider is the one channel on which our engine sends.
const WebhookProvider = "webhook"

// Address is one way to reach a participant.
type Address struct {
	Provider    string `json:"provider"`              // Only webhook is sent to. A sandbox reports any as blocked.
	Address     string `json:"address"`               // A webhook's URL is read back as its origin only.
	Fingerprint string `json:"fingerprint,omitempty"` // Read only. It changes with a webhook's whole URL.
}

// Keeps reports whether giving this address to a participant leaves the stored one as it is.
func (a Address) Keeps(participant string, stored Address) bool {
	return a == stored || a.Provider == stored.Provider && stored.Fingerprint == AddressFingerprint(participant, a.Address)
}

// AddressFingerprint stands for a URL that is never returned.
func AddressFingerprint(participant, address string) string {
	sum := sha256.Sum256([]byte(participant + "\x00" + address))
	return hex.EncodeToString(sum[:8])
}

// Participant is a person, group or agent that agents talk to, ask or notify.
type Participant struct {
	ID             string          `json:"id"`
	Kind           ParticipantKind `json:"kind"`
	DisplayName    string          `json:"displayName"`
	Description    string          `json:"description"`
	Email          string          `json:"email"`
	Tier           string          `json:"tier"` // Always CURATED with us.
	Area           string          `json:"area"`
	RelatedAgentID string          `json:"relatedAgentId"`
	ConsultAllowed bool            `json:"consultAllowed"` // Where a roster does not say.
	Enabled        bool            `json:"enabled"`
	Expertise      []string        `json:"expertise"`
	Addresses      []Address       `json:"addresses"`
	AgentIDs       []string        `json:"agentIds"`
	DisabledAt     *int64          `json:"disabledAt"`
	CreatedAt      int64           `json:"createdAt"`
	ModifiedAt     int64           `json:"modifiedAt"`
	SigningSecret  string          `json:"signingSecret,omitempty"` // Only in the answer of the call that generated it.
}

// ParticipantFields creates or changes a participant. What is left out stays as it is.
type ParticipantFields struct {
	Kind           ParticipantKind `json:"kind,omitempty"`        // PERSON, GROUP or AI_AGENT. Left out, it is PERSON, or AI_AGENT with a relatedAgentId.
	DisplayName    *string         `json:"displayName,omitempty"` // Needed at creation.
	Description    *string         `json:"description,omitempty"` // The model chooses its advisor by this.
	Email          *string         `json:"email,omitempty"`
	Area           *string         `json:"area,omitempty"`
	RelatedAgentID *string         `json:"relatedAgentId,omitempty"` // The agent that answers for an AI_AGENT.
	ConsultAllowed *bool           `json:"consultAllowed,omitempty"` // Agents may ask this person or group.
	Expertise      []string        `json:"expertise,omitzero"`       // Names of capabilities.
	Addresses      []Address       `json:"addresses,omitzero"`
	AgentIDs       []string        `json:"agentIds,omitzero"` // Exactly the agents that it is bound to.
}

// ParticipantRequest adds what no file should hold.
type ParticipantRequest struct {
	ParticipantFields
	SigningSecret string `json:"signingSecret,omitempty"`
}

// ParticipantRef names a participant, by id or by display name.
type ParticipantRef struct {
	Participant string `path:"participant"`
}

// ParticipantPayload is a change sent to a participant.
type ParticipantPayload struct {
	ParticipantRef
	Body ParticipantRequest
}

// ParticipantQuery filters participants.
type ParticipantQuery struct {
	Query string   `query:"query"`
	Kinds []string `query:"kind"`
	Tiers []string `query:"tier"`
	Agent string   `query:"agentId"`
	Paging
}

// RosterPolicy is a participant's place on one agent's roster. What is left out stays as it is.
type RosterPolicy struct {
	Roles           []string `json:"roles,omitzero"`
	DefaultForRoles []string `json:"defaultForRoles,omitzero"` // Those of its roles for which it is chosen first.
	ConsultAllowed  *bool    `json:"consultAllowed,omitempty"` // A person or group can be asked only with this.
	MaxUrgency      string   `json:"maxUrgency,omitempty"`     // Hosted only: LOW, NORMAL, HIGH or EMERGENCY.
}

// RosterEntry is a participant as one agent sees it.
type RosterEntry struct {
	ParticipantID   string          `json:"participantId"`
	AgentID         string          `json:"agentId"`
	DisplayName     string          `json:"displayName"`
	Kind            ParticipantKind `json:"kind"`
	RelatedAgentID  string          `json:"relatedAgentId,omitempty"`
	Roles           []string        `json:"roles"`
	DefaultForRoles []string        `json:"defaultForRoles"`
	ConsultAllowed  bool            `json:"consultAllowed"`
	MaxUrgency      string          `json:"maxUrgency,omitempty"`
	Disabled        bool            `json:"disabled,omitempty"`
}

// Advises reports whether the agent may ask it.
func (e RosterEntry) Advises() bool { return !e.Disabled && (e.ConsultAllowed || e.Kind == AIAgent) }

// BindingRef names a participant's binding to an agent.
type BindingRef struct {
	Participant string `path:"participant"`
	Agent       string `path:"agent"`
}

// BindingPayload is a policy sent to a binding.
type BindingPayload struct {
	BindingRef
	Body RosterPolicy
}

// RosterQuery asks for an agent's roster.
type RosterQuery struct {
	Agent string `query:"agentId"`
	Paging
}

// The things that a slot can be bound to.
const (
	ToParticipant = "PARTICIPANT"
	ToRole        = "ROLE"
	ToQueue       = "QUEUE"
)

// SlotTarget is whom a slot reaches.
type SlotTarget struct {
	BindingType   string `json:"bindingType"` // PARTICIPANT, ROLE or QUEUE.
	ParticipantID string `json:"participantId,omitempty"`
	Role          string `json:"role,omitempty"`
}

// SlotState is a slot with its binding.
type SlotState struct {
	Name          string `json:"name"`
	DisplayName   string `json:"displayName"`
	Description   string `json:"description"`
	RequiredKind  string `json:"requiredKind"`
	BindingType   string `json:"bindingType"`
	ParticipantID string `json:"participantId"`
	Role          string `json:"role"`
	Bound         bool   `json:"bound"`
	Orphaned      bool   `json:"orphaned"` // Bound, and no longer declared.
}

// SlotBinding is the result of binding a slot.
type SlotBinding struct {
	AgentID  string `json:"agentId"`
	SlotName string `json:"slotName"`
	SlotTarget
}

// SlotRef names a slot.
type SlotRef struct {
	Agent string `path:"agent"`
	Slot  string `path:"slot"`
}

// SlotPayload is a target sent to a slot.
type SlotPayload struct {
	SlotRef
	Body SlotTarget
}

// Capability is a subject by which questions are routed.
type Capability struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Area        string `json:"area"`
	Description string `json:"description"`
	CreatedAt   int64  `json:"createdAt"`
	ModifiedAt  int64  `json:"modifiedAt"`
}

// CapabilityFields creates or changes a capability. What is left out stays as it is.
type CapabilityFields struct {
	Name        *string `json:"name,omitempty"` // Needed at creation, and unique in any letter case.
	Area        *string `json:"area,omitempty"`
	Description *string `json:"description,omitempty"` // The model reads it.
}

// CapabilityRef names a capability, by id or by name.
type CapabilityRef struct {
	Capability string `path:"capability"`
}

// CapabilityPayload is a change sent to a capability.
type CapabilityPayload struct {
	CapabilityRef
	Body CapabilityFields
}

// NewConsultPin fixes whom an agent asks about a capability.
type NewConsultPin struct {
	AgentID       string `json:"agentId"`
	Capability    string `json:"capability"`    // Its name.
	ParticipantID string `json:"participantId"` // Or its display name.
}

// ConsultPin is a stored pin.
type ConsultPin struct {
	ID string `json:"id"`
	NewConsultPin
	CreatedAt int64 `json:"createdAt"`
}

// ConsultPinRef names a pin.
type ConsultPinRef struct {
	Pin string `path:"pin"`
}

const (
	participantPath = "/participants/{participant}"
	rosterPath      = participantPath + "/bindings/{agent}"
	slotBindingPath = "/agents/{agent}/slots/{slot}/binding"
	capabilityPath  = "/capabilities/{capability}"
)

var (
	ListParticipants   = Op[ParticipantQuery, Page[Participant]]{Method: "GET", Path: "/participants", Scope: ReadAgents}
	CreateParticipant  = Op[Payload[ParticipantRequest], Participant]{Method: "POST", Path: "/participants", Scope: WriteAgents}
	GetParticipant     = Op[ParticipantRef, Participant]{Method: "GET", Path: participantPath, Scope: ReadAgents}
	UpdateParticipant  = Op[ParticipantPayload, Participant]{Method: "PATCH", Path: participantPath, Scope: WriteAgents}
	EnableParticipant  = Op[ParticipantRef, Participant]{Method: "POST", Path: participantPath + ":enable", Scope: WriteAgents}
	DisableParticipant = Op[ParticipantRef, Participant]{Method: "POST", Path: participantPath + ":disable", Scope: WriteAgents}
	DeleteParticipant  = Op[ParticipantRef, None]{Method: "DELETE", Path: participantPath, Scope: WriteAgents}
	BindParticipant    = Op[BindingPayload, RosterEntry]{Method: "PUT", Path: rosterPath, Scope: WriteAgents}
	UnbindParticipant  = Op[BindingRef, None]{Method: "DELETE", Path: rosterPath, Scope: WriteAgents}
	SetRosterPolicy    = Op[BindingPayload, RosterEntry]{Method: "PATCH", Path: rosterPath + "/roster", Scope: WriteAgents}
	ListRoster         = Op[RosterQuery, Page[RosterEntry]]{Method: "GET", Path: "/participants/consultRoster", Scope: ReadAgents}

	ListSlots  = Op[AgentRef, []SlotState]{Method: "GET", Path: "/agents/{agent}/slots", Scope: ReadAgents}
	BindSlot   = Op[SlotPayload, SlotBinding]{Method: "PUT", Path: slotBindingPath, Scope: WriteAgents}
	UnbindSlot = Op[SlotRef, None]{Method: "DELETE", Path: slotBindingPath, Scope: WriteAgents}

	ListCapabilities = Op[Paging, Page[Capability]]{Method: "GET", Path: "/capabilities", Scope: ReadAgents}
	CreateCapability = Op[Payload[CapabilityFields], Capability]{Method: "POST", Path: "/capabilities", Scope: WriteAgents}
	GetCapability    = Op[CapabilityRef, Capability]{Method: "GET", Path: capabilityPath, Scope: ReadAgents}
	UpdateCapability = Op[CapabilityPayload, Capability]{Method: "PATCH", Path: capabilityPath, Scope: WriteAgents}
	DeleteCapability = Op[CapabilityRef, None]{Method: "DELETE", Path: capabilityPath, Scope: WriteAgents}

	ListConsultPins  = Op[RosterQuery, Page[ConsultPin]]{Method: "GET", Path: "/consultPins", Scope: ReadAgents}
	CreateConsultPin = Op[Payload[NewConsultPin], ConsultPin]{Method: "POST", Path: "/consultPins", Scope: WriteAgents}
	GetConsultPin    = Op[ConsultPinRef, ConsultPin]{Method: "GET", Path: "/consultPins/{pin}", Scope: ReadAgents}
	DeleteConsultPin = Op[ConsultPinRef, None]{Method: "DELETE", Path: "/consultPins/{pin}", Scope: WriteAgents}
)
