package access

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/grants"
)

// Egress keeps a server's API tools and webhooks away from private addresses, but for those that an admin has granted.
type Egress struct {
	Grants  grants.Store
	Guarded bool
}

// Dialer returns what opens a workspace's connections, or nil for the default way.
func (e Egress) Dialer(workspace string) func(ctx context.Context, network, address string) (net.Conn, error) {
	if !e.Guarded {
		return nil
	}
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		return e.dial(ctx, workspace, network, address)
	}
}

func (e Egress) dial(ctx context.Context, workspace, network, address string) (net.Conn, error) {
	granted, err := e.Grants.List(ctx, api.Principal{Workspace: workspace}, api.None{})
	if err != nil {
		return nil, err
	}
	host, _, _ := net.SplitHostPort(address) // The dialer reports an address that does not split.
	// The check is on the address that is really dialled, so a name cannot resolve its way around it.
	dialer := net.Dialer{Timeout: 10 * time.Second, Control: func(_, resolved string, _ syscall.RawConn) error {
		target, err := netip.ParseAddrPort(resolved)
		if err == nil && !mayDial(granted, host, target.Addr()) {
			return fmt.Errorf("%[1]s is a private address, which an admin can allow with fruxon grants add --address %[1]s", host)
		}
		return err
	}}
	return dialer.DialContext(ctx, network, address)
}

// CheckReach finds out before a run, or an approval, is spent on it that the dialer would refuse a host.
func (e Egress) CheckReach(ctx context.Context, who api.Principal, host string) error {
	if !e.Guarded || host == "" {
		return nil
	}
	granted, err := e.Grants.List(ctx, who, api.None{})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	resolved, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", host) // A call reports a name that does not resolve.
	if len(resolved) == 0 || slices.ContainsFunc(resolved, func(ip netip.Addr) bool { return mayDial(granted, host, ip) }) {
		return nil
	}
	return exitcode.New(exitcode.Auth, "address_not_granted", "%s is a private address, which this server may not reach.", host).
		WithHint("An admin can allow it: fruxon grants add --address %s", host)
}

func mayDial(granted []api.Grant, host string, ip netip.Addr) bool {
	ip = ip.Unmap().WithZone("")
	within := func(written string) bool {
		prefix, err := netip.ParsePrefix(written)
		return err == nil && prefix.Contains(ip)
	}
	// Shared, reserved, and those that carry an IPv4 address inside.
	special := []string{"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4", "::/96", "64:ff9b::/32", "2001::/32", "2002::/16", "fec0::/10"}
	if ip.IsGlobalUnicast() && !ip.IsPrivate() && !slices.ContainsFunc(special, within) {
		return true
	}
	return slices.ContainsFunc(granted, func(grant api.Grant) bool {
		exact, _ := netip.ParseAddr(grant.Subject)
		return grant.Kind == api.AddressGrant && (strings.EqualFold(grant.Subject, host) || exact.IsValid() && exact.Unmap() == ip || within(grant.Subject))
	})
}
