package providers

import (
	"net/netip"
	"net/url"
	"strings"

	"fruxon/internal/exitcode"
	"fruxon/internal/model/provider"
)

// checkAddress returns a config's address as it is stored. Its errors do not
// quote the address, which may hold a secret.
func checkAddress(address string) (string, error) {
	const hint = "Write it like https://llm.example.com/v1. The key goes in --key-env or --key-stdin."
	parsed, err := url.Parse(strings.TrimSpace(address))
	switch {
	case err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https":
		return "", exitcode.New(exitcode.Validation, "invalid_address", "The address is not an http or https URL.").WithHint(hint)
	case parsed.User != nil || strings.ContainsAny(address, "?#"):
		return "", exitcode.New(exitcode.Validation, "invalid_address", "The address may not hold a user, a password, a query or a fragment.").WithHint(hint)
	}
	return plain(address), nil
}

// plain is an address in one spelling, without the parts that may hold a secret.
func plain(address string) string {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Host == "" {
		return ""
	}
	host := strings.TrimSuffix(strings.ToLower(parsed.Host), map[string]string{"http": ":80", "https": ":443"}[parsed.Scheme])
	return (&url.URL{Scheme: parsed.Scheme, Host: host}).String() + strings.TrimRight(parsed.EscapedPath(), "/")
}

func origin(address string) string {
	scheme, rest, _ := strings.Cut(plain(address), "://")
	host, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + host
}

// isOwn reports whether a config's address is the provider's own, or the one in
// its variable. That may be a gateway with a vendor on each path, so its path counts.
func (s Store) isOwn(info provider.Info, address string) bool {
	root := func(address string) string { return strings.TrimSuffix(plain(address), "/v1") }
	return address == "" || origin(address) == origin(info.DefaultBaseURL) || root(address) == root(s.Getenv(info.BaseURLVariable))
}

// exposed reports whether an address is plain HTTP to another machine.
func exposed(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" || parsed.Host == "" {
		return false // What is no URL is refused when it is opened.
	}
	ip, _ := netip.ParseAddr(parsed.Hostname())
	return !ip.IsLoopback() && parsed.Hostname() != "localhost"
}

// checkTransport refuses an address at which a key would cross a network unencrypted.
func checkTransport(address string) error {
	if !exposed(address) {
		return nil
	}
	return exitcode.New(exitcode.Validation, "insecure_address", "A key would travel unencrypted to %s.", origin(address)).
		WithHint("Use https, or a tunnel on localhost. If the server needs no key, give it none.")
}
