package workspace

import (
	"cmp"
	"net"
	"net/url"
	"strings"

	"fruxon/internal/exitcode"
)

// HostedURL is the address of a workspace for which no other is known.
const HostedURL = "https://api.fruxon.com"

// CheckBaseURL refuses an address that no key should be sent to.
func CheckBaseURL(address string) error {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.User != nil || parsed.RawQuery != "" || parsed.Fragment != "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return exitcode.New(exitcode.Validation, "invalid_base_url", "The base URL is not a plain http or https address.").
			WithHint("Write it like %s, with no user, query or fragment.", HostedURL)
	}
	if host := parsed.Hostname(); parsed.Scheme == "http" && host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return exitcode.New(exitcode.Validation, "invalid_base_url", "The key would travel to %s unencrypted.", host).
			WithHint("Use https. Plain http is for loopback only.")
	}
	return nil
}

// SameOrigin reports whether two addresses share their scheme, host and port.
func SameOrigin(a, b string) bool { return origin(a) != "" && origin(a) == origin(b) }

func origin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return ""
	}
	usualPort := "443"
	if parsed.Scheme == "http" {
		usualPort = "80"
	}
	return parsed.Scheme + "://" + net.JoinHostPort(strings.ToLower(parsed.Hostname()), cmp.Or(parsed.Port(), usualPort))
}
