package oauth

import (
	"net/url"
	"testing"

	"fruxon/internal/tool/catalog"
)

// These only parse addresses, and dial none.

func parse(t *testing.T, address string) *url.URL {
	t.Helper()
	parsed, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestMetadataMustDescribeTheServerItself(t *testing.T) {
	server := parse(t, "https://example.com/team/mcp?x=1")
	for resource, want := range map[string]bool{
		"https://example.com/team/mcp": true, "https://example.com/team/mcp/": true, "https://EXAMPLE.com": true, "https://example.com/": true,
		"https://example.com/te": false, "https://example.com/other": false, "https://example.com:8443": false,
		"http://example.com": false, "https://example.org/team/mcp": false, "": false,
	} {
		if got := covers(resource, server); got != want {
			t.Errorf("%q: got %t", resource, got)
		}
	}
}

func TestOnlyALocalServerMayNameThisMachine(t *testing.T) {
	remote, local := transportFor(catalog.Definition{URL: "https://example.com"}), transportFor(catalog.Definition{URL: "http://localhost:1"})
	for address, want := range map[string][2]bool{
		"https://example.org": {true, true}, "http://example.org": {false, false}, "file:///page": {false, false},
		"http://127.0.0.1:1": {false, true}, "https://localhost": {false, true}, "http://[::1]": {false, true},
	} {
		if got := [2]bool{remote.check(parse(t, address)) == nil, local.check(parse(t, address)) == nil}; got != want {
			t.Errorf("%s: allowed for a remote and a local server: %v", address, got)
		}
	}
}
