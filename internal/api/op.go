// Package api holds the wire types, and one typed operation for each route. The
// client and the server are both generic over these operations.
package api

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	"fruxon/internal/exitcode"
)

// TenantPrefix, followed by the workspace's name, comes before every Route's path.
const TenantPrefix = "/v1/tenants/"

// EngineHeader is on every response of our own server, and on none of the hosted service's.
const EngineHeader = "X-Fruxon-Engine"

// Scope is a permission that a key can hold.
type Scope string

const (
	ReadAgents    Scope = "agents:read"
	WriteAgents   Scope = "agents:write"
	ExecuteAgents Scope = "agents:execute"
	ReadTraces    Scope = "traces:read"
)

// Route is where an operation lives and who may call it.
type Route struct {
	Method string
	Path   string // With {name} for each path field of the request.
	Scope  Scope
	// Feature names the route for users, if the hosted service does not have it.
	Feature string
	// Personal marks a write to something of the caller's own, such as their draft, which changes nothing for others.
	Personal bool
	// Upload marks a route whose body is a Form.
	Upload bool
	// Works is how long the route may work before it answers, if that is long. A client waits so much longer.
	Works time.Duration
}

// Op is a route that answers with one JSON document. The fields of Req are
// tagged path, query or header; one named Body is the JSON body. A nil pointer
// or None as the response is status 204.
type Op[Req, Resp any] Route

// StreamOp is a route that answers with server-sent events.
type StreamOp[Req any] Route

// None is a request or response with no content.
type None struct{}

// LocalOwner is the user of the local workspace: whoever can open the state folder.
const LocalOwner = "owner"

// Principal is who makes a request.
type Principal struct {
	Workspace string // As its rows are stored.
	Name      string // As routes name the workspace, if that is different.
	KeyID     string
	User      string
	Scopes    []Scope
	Admin     bool // Holds every scope.
	SelfOnly  bool // May not speak as a participant.
}

// Can reports whether the caller holds a scope.
func (p Principal) Can(scope Scope) bool { return p.Admin || slices.Contains(p.Scopes, scope) }

// Problem is the body of a failed response: RFC 9457 fields, then ours.
type Problem struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	exitcode.Error
	RunNotes
}

// Paging asks for one page of a list.
type Paging struct {
	PageSize  int    `query:"pageSize"`
	PageToken string `query:"pageToken"`
}

// MaxPageSize is the most items in one page.
const MaxPageSize = 200

// Size is the number of items to return.
func (p Paging) Size() int {
	if p.PageSize <= 0 {
		return 50
	}
	return min(p.PageSize, MaxPageSize)
}

// Page is part of a list.
type Page[T any] struct {
	Items         []T    `json:"items"`
	NextPageToken string `json:"nextPageToken,omitempty"`
}

// NewPage makes a page from up to Size()+1 items; the extra one shows that there are more.
func NewPage[T any](items []T, paging Paging, token func(last T) string) Page[T] {
	if size := paging.Size(); len(items) > size {
		return Page[T]{Items: items[:size], NextPageToken: token(items[size-1])}
	}
	return Page[T]{Items: items}
}

// UnmarshalJSON also takes a bare array, which some hosted lists are.
func (p *Page[T]) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, &p.Items)
	}
	type fields Page[T]
	return json.Unmarshal(data, (*fields)(p))
}

// EngineInfo tells a client that it has reached our own server.
type EngineInfo struct {
	Version string `json:"version"`
}

var GetEngine = Op[None, EngineInfo]{Method: "GET", Path: "/engine", Scope: ReadAgents}
