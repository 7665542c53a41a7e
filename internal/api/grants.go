package api

import (
	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/exitcode"
)

// ManageGrants is in no preset but admin.
const ManageGrants Scope = "grants:write"

// Everyone stands for the user of a grant that holds for all.
const Everyone = "*"

// The kinds of Grant.
const (
	ToolGrant    = "tool"
	AddressGrant = "address"
)

// Grant is something that an admin has allowed on a server.
type Grant struct {
	Kind    string `json:"kind" jsonschema:"enum=tool,enum=address"`
	Subject string `json:"subject"` // A tool's name; or a private host, IP address or CIDR range that API tools and webhooks may reach.
	User    string `json:"user"`    // Whose bodies may use the tool, or *.
	// Approval names the functions that wait for a person whatever a body says; * is all of them.
	Approval  []string `json:"approval"`
	CreatedBy string   `json:"createdBy"`
	CreatedAt int64    `json:"createdAt"`
}

// GrantRef names a grant.
type GrantRef struct {
	Kind    string `query:"kind"`
	Subject string `query:"subject"`
	User    string `query:"user"`
}

var (
	ListGrants  = Op[None, []Grant]{Method: "GET", Path: "/grants", Scope: ReadAgents, Feature: "grants"}
	PutGrant    = Op[Payload[NewGrant], Grant]{Method: "PUT", Path: "/grants", Scope: ManageGrants, Feature: "grants"}
	DeleteGrant = Op[GrantRef, None]{Method: "DELETE", Path: "/grants", Scope: ManageGrants, Feature: "grants"}

	Execute       = Op[AgentPayload[RunRequest], RunResult]{Method: "POST", Path: "/agents/{agent}:execute", Scope: ExecuteAgents}
	ExecuteStream = StreamOp[AgentPayload[RunRequest]]{Method: "POST", Path: "/agents/{agent}:stream", Scope: ExecuteAgents}
)

// NewGrant is what making a grant takes.
type NewGrant struct {
	Kind     string   `json:"kind"`
	Subject  string   `json:"subject"`
	User     string   `json:"user,omitempty"`
	Approval []string `json:"approval,omitempty"`
	Replace  bool     `json:"replace,omitempty"` // Approvals that the old grant demanded may go.
}

// NotGranted is the failure of a body that names a tool which its author may not use.
func NotGranted(author, user, tool string) *exitcode.Error {
	return exitcode.New(exitcode.Auth, "tool_not_granted", "%s has no grant to use the tool %s in a body.", author, tool).
		WithHint("An admin can give one, and gate its writes with --approval: fruxon grants add --tool %s --user %s", shellescape.Quote(tool), shellescape.Quote(user))
}
