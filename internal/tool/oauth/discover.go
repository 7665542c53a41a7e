// Package oauth logs in to MCP servers that are reached over HTTP, and keeps their tokens fresh.
//
// It is built on the SDK's discovery and registration, and not on its AuthorizationCodeHandler.
// That one keeps the PKCE verifier to itself, so no later process could finish a login, and it
// goes on to guess addresses when a server's metadata names another resource.
package oauth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
)

const (
	requestLimit    = 20 * time.Second
	longestMetadata = 1 << 20
	mostRedirects   = 5

	// ReasonNoOAuth is the reason of a server that names no authorization server.
	ReasonNoOAuth = "no_oauth"
	reasonFailed  = "login_failed"
)

// Challenge is what a server said as it refused a request.
type Challenge struct {
	MetadataURL string
	Scopes      []string
	LacksScope  bool // The token is good, but not for this request.
}

// ChallengeIn reads the Bearer challenge of an answer, which may have none.
func ChallengeIn(header http.Header) Challenge {
	all, _ := oauthex.ParseWWWAuthenticate(header.Values("WWW-Authenticate")) // Without it, the well-known addresses are tried.
	for _, one := range all {
		if one.Scheme == "bearer" {
			return Challenge{
				MetadataURL: one.Params["resource_metadata"], Scopes: strings.Fields(one.Params["scope"]),
				LacksScope: one.Params["error"] == "insufficient_scope",
			}
		}
	}
	return Challenge{}
}

// authority is the authorization server of one MCP server.
type authority struct {
	*oauthex.AuthServerMeta
	resource string
	scopes   []string // Those that the MCP server asks for.
}

func discover(ctx context.Context, tool catalog.Definition, challenge Challenge) (authority, error) {
	server, err := url.Parse(tool.URL)
	if err != nil {
		return authority{}, err
	}
	client := newHTTPClient(tool)
	resource, err := findResource(ctx, client, server, challenge.MetadataURL)
	if err != nil {
		return authority{}, loginFailure(tool, "its metadata cannot be used", err)
	}
	described := resource != nil
	if !described { // Under the revision 2025-03-26, a server is its own authorization server.
		resource = &oauthex.ProtectedResourceMetadata{
			Resource: origin(server) + server.EscapedPath(), AuthorizationServers: []string{origin(server)},
		}
	}
	issuer := resource.AuthorizationServers[0]
	metadata, err := auth.GetAuthServerMetadata(ctx, strings.TrimSuffix(issuer, "/"), client)
	switch {
	case metadata == nil && !described && ctx.Err() == nil:
		return authority{}, exitcode.New(exitcode.Validation, ReasonNoOAuth, "The server of the tool %s offers no OAuth login.", tool.Name).
			WithHint("If it wants a key, add the tool again with --header Authorization and --replace.")
	case err == nil && metadata == nil:
		err = errors.New("it publishes no metadata")
	}
	if err != nil {
		return authority{}, loginFailure(tool, fmt.Sprintf("its authorization server %q cannot be used", issuer), err)
	}
	found := authority{AuthServerMeta: metadata, resource: resource.Resource, scopes: challenge.Scopes}
	if len(found.scopes) == 0 {
		found.scopes = resource.ScopesSupported
	}
	return found, nil
}

// findResource returns nil if the server has no metadata (RFC 9728).
func findResource(ctx context.Context, client *http.Client, server *url.URL, named string) (*oauthex.ProtectedResourceMetadata, error) {
	root := origin(server) + "/.well-known/oauth-protected-resource"
	for _, address := range slices.Compact([]string{named, root + strings.TrimSuffix(server.EscapedPath(), "/"), root}) {
		if address == "" {
			continue
		}
		resource, err := fetchResource(ctx, client, address)
		switch {
		case err != nil:
			return nil, err
		case resource == nil:
			continue
		case !covers(resource.Resource, server): // Or it could get a token that is meant for another server.
			return nil, fmt.Errorf("it describes another server, %q", resource.Resource)
		case len(resource.AuthorizationServers) == 0:
			return nil, errors.New("it names no authorization server")
		}
		return resource, nil
	}
	return nil, nil
}

func fetchResource(ctx context.Context, client *http.Client, address string) (*oauthex.ProtectedResourceMetadata, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var resource oauthex.ProtectedResourceMetadata
	_ = json.NewDecoder(io.LimitReader(response.Body, longestMetadata)).Decode(&resource) // Some servers have a page for every path.
	if response.StatusCode != http.StatusOK || resource.Resource == "" {
		return nil, nil
	}
	return &resource, nil
}

// covers is true of the server's own address, and of those above it on the same origin.
func covers(resource string, server *url.URL) bool {
	named, err := url.Parse(resource)
	return err == nil && strings.EqualFold(origin(named), origin(server)) &&
		strings.HasPrefix(server.Path+"/", strings.TrimSuffix(named.Path, "/")+"/")
}

func origin(address *url.URL) string { return address.Scheme + "://" + address.Host }

// client names the endpoints for a client's id. method is how it authenticates, if that is known.
func (a authority) client(id, method string, scopes []string) catalog.Client {
	// Basic is the default of RFC 8414. Where both are offered the form is safer, as servers disagree on how Basic is escaped.
	if method == "" && slices.Contains(a.TokenEndpointAuthMethodsSupported, "client_secret_post") {
		method = "client_secret_post"
	}
	return catalog.Client{
		ID: id, Issuer: a.Issuer, Resource: a.resource, TokenURL: a.TokenEndpoint, RevocationURL: a.RevocationEndpoint,
		Basic: cmp.Or(method, "client_secret_basic") == "client_secret_basic", Scopes: scopes,
	}
}

// secureTransport holds every address that a server names to HTTPS.
type secureTransport struct {
	local bool // Only a server on this machine may send us to this machine.
}

func transportFor(tool catalog.Definition) secureTransport {
	server, err := url.Parse(tool.URL)
	return secureTransport{local: err == nil && isLoopback(server)}
}

func newHTTPClient(tool catalog.Definition) *http.Client {
	checkRedirect := func(_ *http.Request, earlier []*http.Request) error {
		if earlier[0].Method != http.MethodGet || len(earlier) > mostRedirects { // A POST holds secrets.
			return http.ErrUseLastResponse
		}
		return nil
	}
	return &http.Client{Transport: transportFor(tool), Timeout: requestLimit, CheckRedirect: checkRedirect}
}

var errInsecure = errors.New("only HTTPS addresses are used, and this machine's only for a server on this machine")

func (t secureTransport) check(address *url.URL) error {
	if isLoopback(address) && !t.local || address.Scheme != "https" && (address.Scheme != "http" || !isLoopback(address)) {
		return errInsecure
	}
	return nil
}

func (t secureTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := t.check(request.URL); err != nil {
		return nil, err
	}
	return http.DefaultTransport.RoundTrip(request)
}

func isLoopback(address *url.URL) bool {
	ip, err := netip.ParseAddr(address.Hostname())
	return strings.EqualFold(address.Hostname(), "localhost") || err == nil && (ip.Unmap().IsLoopback() || ip.IsUnspecified())
}

func loginFailure(tool catalog.Definition, what string, cause error) *exitcode.Error {
	if errors.Is(cause, context.Canceled) {
		return exitcode.Cancelled()
	}
	failure := exitcode.New(exitcode.Auth, reasonFailed, "The login to the tool %s failed, as %s: %s.", tool.Name, what, brief(cause.Error()))
	if errors.As(cause, new(*url.Error)) && !errors.Is(cause, errInsecure) {
		failure.Code = exitcode.Network
		return failure.AsRetryable().WithHint("Check the network, then run it again.")
	}
	return failure.WithHint("If the server also takes a key, add the tool again with --header Authorization and --replace.")
}

// brief cuts what a server said. Secrets must be masked before that.
func brief(text string) string {
	const longest = 500
	return strings.ToValidUTF8(text[:min(len(text), longest)], "")
}

func union(lists ...[]string) (all []string) {
	for _, scope := range slices.Concat(lists...) {
		if !slices.Contains(all, scope) {
			all = append(all, scope)
		}
	}
	return all
}
