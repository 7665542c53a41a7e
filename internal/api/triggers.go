package api

import (
	"encoding/json"
	"slices"

	"fruxon/internal/exitcode"
)

// The kinds of trigger.
const (
	ScheduleTrigger    = "SCHEDULE"
	WebhookTrigger     = "WEBHOOK"
	IntegrationTrigger = "INTEGRATION_EVENT"
)

// TriggerSettings is what can be written of a trigger, beside its bindings.
type TriggerSettings struct {
	Kind        string `json:"kind"`              // SCHEDULE, WEBHOOK or INTEGRATION_EVENT.
	DisplayName string `json:"displayName"`       // Unique in the workspace.
	Active      *bool  `json:"active,omitempty"`  // True if left out.
	Timeout     int    `json:"timeout,omitempty"` // Seconds that each run may take; at least 60.
	TriggerSchedule
	IntegrationID       string         `json:"integrationId,omitempty"`
	IntegrationConfigID string         `json:"integrationConfigId,omitempty"`
	EventType           string         `json:"eventType,omitempty"`
	Filter              *TriggerFilter `json:"filter,omitempty"`
}

// IsActive reports whether the trigger may fire.
func (s TriggerSettings) IsActive() bool { return s.Active == nil || *s.Active }

// TriggerSchedule says when a SCHEDULE trigger fires.
type TriggerSchedule struct {
	ScheduleFrequency  string  `json:"scheduleFrequency,omitempty"`  // DAILY, WEEKLY, MONTHLY or INTERVAL.
	ScheduleDay        string  `json:"scheduleDay,omitempty"`        // sunday to saturday.
	ScheduleDayOfMonth Numeral `json:"scheduleDayOfMonth,omitempty"` // _1 to _31, or last.
	ScheduleHour       Numeral `json:"scheduleHour,omitempty"`
	ScheduleMinute     Numeral `json:"scheduleMinute,omitempty"`
	Timezone           string  `json:"timezone,omitempty"` // An IANA name; UTC if left out.
	IntervalValue      int     `json:"intervalValue,omitempty"`
	IntervalUnit       string  `json:"intervalUnit,omitempty"` // MINUTES, HOURS or DAYS.
}

// Numeral is a string on the wire, which a file may write as a number.
type Numeral string

// UnmarshalJSON takes either.
func (n *Numeral) UnmarshalJSON(data []byte) error {
	if data[0] >= '0' && data[0] <= '9' {
		*n = Numeral(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(n))
}

// TriggerFilter decides which payloads fire a trigger.
type TriggerFilter struct {
	Match      string            `json:"match,omitempty"` // ALL, the default, or ANY.
	Conditions []FilterCondition `json:"conditions,omitempty"`
}

// FilterCondition tests the value at one path.
type FilterCondition struct {
	Path          string            `json:"path"`
	Operator      string            `json:"operator"`
	Value         json.RawMessage   `json:"value,omitempty"`
	Values        []json.RawMessage `json:"values,omitempty"` // For IN and NOT_IN.
	CaseSensitive bool              `json:"caseSensitive,omitempty"`
}

// The kinds of parameter mapping.
const (
	LiteralMapping  = "LITERAL"
	PathMapping     = "PAYLOAD_PATH"
	TemplateMapping = "TEMPLATE"
)

// ParameterMapping gives one of an agent's parameters its value.
type ParameterMapping struct {
	ParameterName string          `json:"parameterName"`
	Kind          string          `json:"kind"` // LITERAL, PAYLOAD_PATH or TEMPLATE.
	Value         json.RawMessage `json:"value"`
}

// TriggerBinding has a trigger run an agent.
type TriggerBinding struct {
	AgentID           string             `json:"agentId"`
	ParameterMappings []ParameterMapping `json:"parameterMappings,omitzero"`
}

// NewTrigger is the content of a trigger's file.
type NewTrigger struct {
	TriggerSettings
	Bindings []TriggerBinding `json:"bindings,omitempty"`
	AgentIDs []string         `json:"agentIds,omitempty"` // Agents to bind with no mappings.
}

// WithAllBindings turns agentIds into bindings. An agent that has one already keeps it.
func (t NewTrigger) WithAllBindings() NewTrigger {
	for _, agent := range t.AgentIDs {
		if !slices.ContainsFunc(t.Bindings, func(binding TriggerBinding) bool { return binding.AgentID == agent }) {
			t.Bindings = append(slices.Clip(t.Bindings), TriggerBinding{AgentID: agent})
		}
	}
	t.AgentIDs = nil
	return t
}

// Trigger starts agents on a schedule or an event.
type Trigger struct {
	ID string `json:"id"`
	TriggerSettings
	AgentIDs      []string         `json:"agentIds"`
	Bindings      []TriggerBinding `json:"bindings"`
	LastFiredAt   *int64           `json:"lastFiredAt"`
	NextFireAt    *int64           `json:"nextFireAt,omitempty"`
	HasWebhookKey bool             `json:"hasWebhookKey"`
	WebhookKey    string           `json:"webhookKey,omitempty"` // Shown once, when it is made.
	CreatedBy     string           `json:"createdBy,omitempty"`
	CreatedAt     int64            `json:"createdAt"`
	ModifiedAt    int64            `json:"modifiedAt"`
}

// TriggerList is a bare array, which may also arrive as a page.
type TriggerList []Trigger

// UnmarshalJSON takes either.
func (l *TriggerList) UnmarshalJSON(data []byte) error {
	var page Page[Trigger]
	err := json.Unmarshal(data, &page)
	*l = append(TriggerList{}, page.Items...)
	return err
}

// What can become of a trigger's event.
const (
	EventFired     = "FIRED"
	EventFiltered  = "FILTERED"
	EventFailed    = "FAILED"
	EventDuplicate = "DUPLICATE"
)

// TriggerEvent is one occasion on which a trigger was to fire.
type TriggerEvent struct {
	ID                       string       `json:"id"`
	TriggerID                string       `json:"triggerId"`
	Outcome                  string       `json:"outcome"` // FIRED, FILTERED, FAILED or DUPLICATE.
	Source                   string       `json:"source"`  // MANUAL, SCHEDULE or WEBHOOK.
	DeliveryID               string       `json:"deliveryId,omitempty"`
	ScheduledAt              int64        `json:"scheduledAt,omitempty"`
	FilteredByConditionIndex *int         `json:"filteredByConditionIndex,omitempty"`
	ErrorMessage             string       `json:"errorMessage,omitempty"`
	PayloadSnippet           string       `json:"payloadSnippet,omitempty"`
	FiredAgentIDs            []string     `json:"firedAgentIds"`
	Runs                     []TriggerRun `json:"runs"`
	CreatedAt                int64        `json:"createdAt"`
}

// TriggerFiring is the event that a request caused, with the state of its runs.
type TriggerFiring = TriggerEvent

// TriggerRun is one agent's part in an event.
type TriggerRun struct {
	AgentID  string          `json:"agentId"`
	RecordID string          `json:"recordId"`
	Status   RunStatus       `json:"status,omitempty"`
	Error    *exitcode.Error `json:"error,omitempty"`
}

// TriggerRef names a trigger by its id or display name.
type TriggerRef struct {
	Trigger string `path:"trigger"`
}

// TriggerPayload is a body sent to a trigger.
type TriggerPayload[T any] struct {
	Trigger string `path:"trigger"`
	Body    T
}

// TriggerCreation makes a trigger.
type TriggerCreation struct{ Body NewTrigger }

// NetworkTriggerCreation makes one in a hosted application. Our engine takes any network.
type NetworkTriggerCreation struct {
	Network string `path:"network"`
	Body    NewTrigger
}

// TriggerChanges holds settings by name. Null clears one, and what is left out stays.
type TriggerChanges map[string]json.RawMessage

// TriggerBindingRef names a binding.
type TriggerBindingRef struct {
	Trigger string `path:"trigger"`
	Agent   string `path:"agent"`
}

// TriggerMappings replaces a binding's mappings, unless they are left out.
type TriggerMappings struct {
	ParameterMappings []ParameterMapping `json:"parameterMappings,omitzero"`
}

// TriggerBindingPayload makes or changes a binding.
type TriggerBindingPayload struct {
	TriggerBindingRef
	Body TriggerMappings
}

// BoundTrigger is a binding with its trigger.
type BoundTrigger struct {
	TriggerID string `json:"triggerId"`
	TriggerBinding
}

// TriggerFire fires a trigger by hand.
type TriggerFire struct {
	SamplePayload json.RawMessage `json:"samplePayload,omitempty"`
	Detach        bool            `json:"detach,omitempty"`
	Attachments   []Attachment    `json:"attachments,omitempty"` // For each agent. Only our engine takes them.
}

// TriggerEventsRequest asks for a trigger's events, newest first.
type TriggerEventsRequest struct {
	Trigger string `path:"trigger"`
	Limit   int    `query:"limit"`
	Before  int64  `query:"before"`
	Paging
}

var (
	ListTriggers         = Op[None, TriggerList]{Method: "GET", Path: "/triggers", Scope: ReadAgents}
	GetTrigger           = Op[TriggerRef, Trigger]{Method: "GET", Path: "/triggers/{trigger}", Scope: ReadAgents}
	CreateTrigger        = Op[TriggerCreation, Trigger]{Method: "POST", Path: "/triggers", Scope: WriteAgents}
	CreateNetworkTrigger = Op[NetworkTriggerCreation, Trigger]{Method: "POST", Path: "/networks/{network}/triggers", Scope: WriteAgents}
	UpdateTrigger        = Op[TriggerPayload[TriggerChanges], Trigger]{Method: "PATCH", Path: "/triggers/{trigger}", Scope: WriteAgents}
	RotateTriggerKey     = Op[TriggerRef, Trigger]{Method: "POST", Path: "/triggers/{trigger}:rotateKey", Scope: WriteAgents, Feature: "triggers update --rotate-key"}
	DeleteTrigger        = Op[TriggerRef, None]{Method: "DELETE", Path: "/triggers/{trigger}", Scope: WriteAgents}
	BindTrigger          = Op[TriggerBindingPayload, BoundTrigger]{Method: "PUT", Path: "/triggers/{trigger}/bindings/{agent}", Scope: WriteAgents}
	CompareBinding       = Op[TriggerBindingPayload, BindingComparison]{
		Method: "POST", Path: "/triggers/{trigger}/bindings/{agent}:compare", Scope: WriteAgents, Feature: "Comparing a secret mapping",
	}
	UnbindTrigger     = Op[TriggerBindingRef, None]{Method: "DELETE", Path: "/triggers/{trigger}/bindings/{agent}", Scope: WriteAgents}
	FireTrigger       = Op[TriggerPayload[TriggerFire], TriggerFiring]{Method: "POST", Path: "/triggers/{trigger}:fire", Scope: ExecuteAgents}
	ListTriggerEvents = Op[TriggerEventsRequest, Page[TriggerEvent]]{Method: "GET", Path: "/triggers/{trigger}/events", Scope: ReadTraces}
)

// BindingComparison says whether mappings are those that are stored, which a masked secret keeps a client from seeing.
type BindingComparison struct {
	Same bool `json:"same"`
}
