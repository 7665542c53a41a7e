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

	GetAgentAccess = Op[AccessQuery, AgentAccess]{Method: "GET", Path: "/agents/{agent}/access", Scope: ReadAgents, Feature: "grants"}

	Execute       = Op[AgentPayload[RunRequest], RunResult]{Method: "POST", Path: "/agents/{agent}:execute", Scope: ExecuteAgents}
	ExecuteStream = StreamOp[AgentPayload[RunRequest]]{Method: "POST", Path: "/agents/{agent}:stream", Scope: ExecuteAgents}

	GetRunParameters = Op[AgentRef, Parameters]{Method: "GET", Path: "/agents/{agent}/runParameters", Scope: ExecuteAgents, Feature: "run parameters"}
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

// AccessQuery names a revision. With no number, it is the deployed one.
type AccessQuery struct {
	Agent    string `path:"agent"`
	Revision int    `query:"revision"`
}

// AgentAccess is what sharing and grants say of an agent now.
type AgentAccess struct {
	NotShared *exitcode.Error `json:"notShared,omitempty"` // Why the caller may neither run nor change it.
	Author    string          `json:"author,omitempty"`    // Who stored the revision.
	// MissingGrants has the revision's tools that its author may not use. With any, it cannot run as the deployed one.
	MissingGrants []string `json:"missingGrants,omitempty"`
}

// AuthorNotGranted is the failure of a revision whose author has lost the grant of one of its tools.
func AuthorNotGranted(ref RevisionRef, author, tool string) *exitcode.Error {
	refusal := NotGranted(author, author, tool)
	return exitcode.New(refusal.Code, refusal.Reason, "Revision %d of %s cannot run: its author, %s, has no grant to use the tool %s.",
		ref.Revision, ref.Agent, author, tool).
		WithHint("An admin, or a builder with the grant, can take the agent over: fruxon apply FILE, or "+
			"fruxon agents revisions get %[1]s %[2]d --as-draft | fruxon agents revisions create %[1]s --file - --deploy. "+
			"Or an admin can give the grant back: fruxon grants add --tool %[3]s --user %[4]s",
			shellescape.Quote(ref.Agent), ref.Revision, shellescape.Quote(tool), shellescape.Quote(author))
}
