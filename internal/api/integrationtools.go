package api

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"time"

	"fruxon/internal/base/jsontext"
)

// The toolType of an integration's tool.
const (
	APIToolType    = "API"
	PythonToolType = "PYTHON_SCRIPT"
)

// The reasons of a call through RunIntegrationTool that was made, and did not succeed. The message is its result.
const (
	ReasonToolFailed         = "tool_failed"
	ReasonToolOutcomeUnknown = "tool_outcome_unknown"
)

// ReasonCodeNotApproved is that of a Python tool whose packages or network no admin has approved.
const ReasonCodeNotApproved = "code_not_approved"

// CodeTool is a Python script. Its arguments are variables, and it sets the variable result.
type CodeTool struct {
	Code           string   `json:"code"`
	TimeoutSeconds *int     `json:"timeoutSeconds,omitempty"` // From 1 to 120; 60 if left out.
	Packages       []string `json:"packages,omitempty"`       // Names of wheels, each perhaps with a version, as in tabulate==0.9.0.
	ResultType     string   `json:"resultType,omitempty"`     // STRING, JSON, BOOLEAN or INTEGER. Left out, it follows the value.
	Network        bool     `json:"network,omitempty"`        // The script asks for the network. Only our engine has this field.
}

// CodeApproval is what an admin has allowed a Python tool.
type CodeApproval struct {
	Packages         []string `json:"packages,omitempty"`
	NetworkDigest    string   `json:"networkDigest,omitempty"`    // The digest of the definition that may use the network.
	PrivateAddresses bool     `json:"privateAddresses,omitempty"` // The admin accepted that this includes a server's private addresses.
	ApprovedBy       string   `json:"approvedBy"`
	ApprovedAt       int64    `json:"approvedAt"`
}

// MayWrite is true unless the tool is known to be a read.
func (t NewIntegrationTool) MayWrite() bool {
	switch {
	case t.ActionType != "":
		return t.ActionType != "READ_ONLY"
	case t.Descriptor.APITool != nil:
		return t.Descriptor.APITool.Method() != http.MethodGet
	case t.Descriptor.CodeTool != nil:
		return t.Descriptor.CodeTool.Network // Without it, nothing that a script does outlasts its call.
	}
	return true
}

// Action is the tool's actionType, or else the one that MayWrite implies.
func (t NewIntegrationTool) Action() string {
	switch {
	case t.ActionType != "":
		return t.ActionType
	case t.MayWrite():
		return "IRREVERSIBLE"
	}
	return "READ_ONLY"
}

// Digest identifies a Python tool's script, packages and parameters.
func (t NewIntegrationTool) Digest() string {
	script := t.Descriptor.CodeTool
	parameters := append([]Parameter{}, t.ParametersMetadata...)
	sum := sha256.Sum256(jsontext.Of([]any{script.Code, append([]string{}, script.Packages...), script.Network, parameters}))
	return hex.EncodeToString(sum[:])
}

// Definition is the typed view of a stored tool.
func (t IntegrationTool) Definition() NewIntegrationTool {
	definition := NewIntegrationTool{ToolHeading: t.ToolHeading}
	// The hosted service has parts of other shapes, which we do not read.
	_ = json.Unmarshal(t.ParametersMetadata, &definition.ParametersMetadata)
	_ = json.Unmarshal(t.Descriptor, &definition.Descriptor)
	return definition
}

// ToolRunRequest is one call of an integration's tool, outside any agent.
type ToolRunRequest struct {
	ToolID       string `json:"toolId"`
	Parameters   Values `json:"parameters,omitempty"`   // A string is converted by the parameter's declared type.
	ConfigID     string `json:"configId,omitempty"`     // On our engine, also a config's name.
	ResultSelect string `json:"resultSelect,omitempty"` // Dotted paths, with commas between them: what to keep of a JSON result.
}

// ToolRunResult is the result of a call that succeeded.
type ToolRunResult struct {
	Response json.RawMessage `json:"response"`
}

// NewCodeApproval approves all that a Python tool asks for.
type NewCodeApproval struct {
	Digest           string `json:"digest"`                     // Of the definition that the admin read.
	PrivateAddresses bool   `json:"privateAddresses,omitempty"` // A server needs this for a script that uses the network.
}

// CodeApprovalPayload is the approval of one tool.
type CodeApprovalPayload struct {
	IntegrationToolRef
	Body NewCodeApproval
}

const (
	toolsPath    = "/integrations/{integration}/tools"
	codeApproval = "approvals of Python tools"
	installTime  = 5 * time.Minute
	callTime     = 2 * time.Minute
)

var (
	GetIntegrationTool = Op[IntegrationToolRef, IntegrationTool]{Method: "GET", Path: toolsPath + "/{tool}", Scope: ReadIntegrations}
	ReplaceCodeTool    = Op[IntegrationToolPayload, IntegrationTool]{Method: "PUT", Path: toolsPath + "/{tool}:python", Scope: WriteIntegrations}

	RunIntegrationTool = Op[IntegrationPayload[ToolRunRequest], ToolRunResult]{
		Method: "POST", Path: toolsPath + ":run", Scope: WriteIntegrations, Works: callTime,
	}
	ApproveCodeTool = Op[CodeApprovalPayload, IntegrationTool]{
		Method: "PUT", Path: toolsPath + "/{tool}/approval", Scope: ManageGrants, Feature: codeApproval, Works: installTime,
	}
	RevokeCodeApproval = Op[IntegrationToolRef, IntegrationTool]{
		Method: "DELETE", Path: toolsPath + "/{tool}/approval", Scope: ManageGrants, Feature: codeApproval,
	}
)
