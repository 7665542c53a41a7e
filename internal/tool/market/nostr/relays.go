package nostr

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"fruxon/internal/exitcode"
)

const mostRelays = 16

// Relays are asked all at once, and each has Patience for a whole exchange.
type Relays struct {
	Addresses []string
	Patience  time.Duration
}

// ParseAddresses reads comma lists of relays, and drops repeats. Its errors
// never repeat an address, which may hold a password.
func ParseAddresses(lists ...string) ([]string, error) {
	addresses := []string{}
	for _, list := range lists {
		for text := range strings.SplitSeq(list, ",") {
			if text = strings.TrimSpace(text); text == "" {
				continue
			}
			address, err := parseAddress(text)
			if err != nil {
				return nil, err
			}
			if !slices.Contains(addresses, address) {
				addresses = append(addresses, address)
			}
			if len(addresses) > mostRelays {
				return nil, invalidRelay("At most %d relays can be used at once.", mostRelays).WithHint("Leave some out.")
			}
		}
	}
	return addresses, nil
}

func parseAddress(text string) (string, error) {
	address, err := url.Parse(text)
	switch {
	case err != nil || address.Scheme != "wss" && address.Scheme != "ws" || address.Hostname() == "" || strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }):
		return "", invalidRelay("A relay's address is not a plain wss:// address.")
	case address.User != nil || strings.ContainsAny(text, "?#"):
		return "", invalidRelay("A relay's address cannot hold a user, a password, a query or a fragment.")
	case address.Scheme == "ws" && !IsLoopback(address.Hostname()):
		return "", invalidRelay("Plain ws is only for localhost, 127.0.0.1 and [::1].")
	}
	if address.Host = strings.ToLower(address.Host); address.Path == "/" {
		address.Path = ""
	}
	return address.String(), nil
}

// IsLoopback reports whether a host is this machine.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

func invalidRelay(format string, args ...any) *exitcode.Error {
	return exitcode.New(exitcode.Validation, "invalid_relay", format, args...).WithHint("Write it as wss://HOST, or ws://127.0.0.1:PORT on this machine, with commas between several.")
}

func askEach[Result any](r Relays, ask func(address string) Result) []Result {
	results := make([]Result, len(r.Addresses))
	var asking sync.WaitGroup
	for i, address := range r.Addresses {
		asking.Go(func() { results[i] = ask(address) })
	}
	asking.Wait()
	return results
}
