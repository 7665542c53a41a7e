package api

const (
	// AnyKey is the scope of a route that every valid key may call.
	AnyKey Scope = ""
	// ManageKeys is held by admins alone.
	ManageKeys Scope = "keys:write"
)

// Key is what is known of a key, without its secret.
type Key struct {
	ID         string  `json:"id"`
	Name       string  `json:"name"`
	KeyPrefix  string  `json:"keyPrefix"`
	Type       string  `json:"type"`
	Preset     string  `json:"preset,omitempty"`
	Scopes     []Scope `json:"scopes"`
	User       string  `json:"user,omitempty"`     // Who acts with it.
	SelfOnly   bool    `json:"selfOnly,omitempty"` // It may not speak as a participant.
	CreatedBy  string  `json:"createdBy"`
	CreatedAt  int64   `json:"createdAt"`
	ExpiresAt  *int64  `json:"expiresAt"`
	RevokedAt  *int64  `json:"revokedAt"`
	LastUsedAt *int64  `json:"lastUsedAt"`
}

// MintedKey is a new key with its secret, which no other answer holds.
type MintedKey struct {
	Key
	Token string `json:"token"`
}

// NewKey asks for a key with a preset's scopes and any others named. In a
// rotation, what is left out stays as it was.
type NewKey struct {
	Name           string  `json:"name,omitempty"`
	Preset         string  `json:"preset,omitempty"`
	Scopes         []Scope `json:"scopes,omitempty"`
	User           string  `json:"user,omitempty"`
	ExpirationDays *int    `json:"expirationDays,omitempty"`
	SelfOnly       bool    `json:"selfOnly,omitempty"` // Only our engine takes it.
}

// KeyPayload carries a new key.
type KeyPayload struct{ Body NewKey }

// KeyRef names a key.
type KeyRef struct {
	Key string `path:"key"`
}

// KeyRotation replaces a key.
type KeyRotation struct {
	KeyRef
	Body NewKey
}

// Identity says whose key made a request.
type Identity struct {
	AuthenticationSource string  `json:"authenticationSource"`
	TenantID             string  `json:"tenantId"`
	UserID               string  `json:"userId"`
	TokenName            string  `json:"tokenName"`
	Scopes               []Scope `json:"scopes"`
	TokenExpiresAt       *int64  `json:"tokenExpiresAt"`
}

// LoginPath is where a login is started, and below which it is polled. It takes no key.
const LoginPath = "/v1/deviceAuthorizations"

// LoginRequest is what a client says of itself when it starts a login. Nothing in it is trusted.
type LoginRequest struct {
	Preset      string `json:"preset,omitempty"`
	ClientType  string `json:"clientType,omitempty"`
	ClientName  string `json:"clientName,omitempty"`
	DeviceLabel string `json:"deviceLabel,omitempty"`
	Tenant      string `json:"tenant,omitempty"`
}

// PendingLogin is a login that waits for an admin.
type PendingLogin struct {
	DeviceCode              string `json:"deviceCode"` // The secret with which the client polls.
	UserCode                string `json:"userCode"`
	VerificationURI         string `json:"verificationUri"`
	VerificationURIComplete string `json:"verificationUriComplete"`
	ExpiresInSeconds        int    `json:"expiresInSeconds"`
	PollIntervalSeconds     int    `json:"pollIntervalSeconds"`
}

// FinishedLogin hands over the key of an approved login.
type FinishedLogin struct {
	APIKey     string `json:"apiKey"`
	TenantID   string `json:"tenantId"`
	TenantSlug string `json:"tenantSlug"`
	TenantName string `json:"tenantName"`
}

// LoginApproval says which key a login gets.
type LoginApproval struct {
	Code string `path:"code"`
	Body NewKey
}

// ApprovedLogin is a login whose client may now collect its key.
type ApprovedLogin struct {
	UserCode    string `json:"userCode"`
	KeyID       string `json:"keyId"`
	User        string `json:"user"`
	Preset      string `json:"preset"`
	SelfOnly    bool   `json:"selfOnly,omitempty"`
	DeviceLabel string `json:"deviceLabel,omitempty"`
}

var (
	AuthHealth   = Op[None, Identity]{Method: "GET", Path: "/auth/health", Scope: AnyKey}
	CurrentKey   = Op[None, Key]{Method: "GET", Path: "/tokens/current", Scope: AnyKey}
	ListKeys     = Op[None, []Key]{Method: "GET", Path: "/tokens", Scope: ManageKeys}
	CreateKey    = Op[KeyPayload, MintedKey]{Method: "POST", Path: "/tokens:generate", Scope: ManageKeys}
	RotateKey    = Op[KeyRotation, MintedKey]{Method: "POST", Path: "/tokens/{key}:rotate", Scope: ManageKeys}
	DeleteKey    = Op[KeyRef, None]{Method: "DELETE", Path: "/tokens/{key}", Scope: ManageKeys}
	ApproveLogin = Op[LoginApproval, ApprovedLogin]{Method: "POST", Path: "/logins/{code}:approve", Scope: ManageKeys, Feature: "Approving a login from the command line"}
)
