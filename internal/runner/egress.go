package runner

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
)

type workspaceKey struct{}

func withWorkspace(ctx context.Context, who api.Principal) context.Context {
	return context.WithValue(ctx, workspaceKey{}, who.Workspace)
}

// GuardNetwork keeps API tools and webhooks away from private addresses, but for those that an admin has granted.
func (r *Runner) GuardNetwork() { r.Integrations.Dial, r.People.Dial = r.dialGuarded, r.dialGuarded }

func (r *Runner) dialGuarded(ctx context.Context, network, address string) (net.Conn, error) {
	workspace, _ := ctx.Value(workspaceKey{}).(string)
	granted, err := r.Grants().List(ctx, api.Principal{Workspace: workspace}, api.None{})
	if err != nil {
		return nil, err
	}
	host, _, _ := net.SplitHostPort(address) // The dialer reports an address that does not split.
	// The check is on the address that is really dialled, so a name cannot resolve its way around it.
	dialer := net.Dialer{Timeout: 10 * time.Second, Control: func(_, resolved string, _ syscall.RawConn) error {
		target, err := netip.ParseAddrPort(resolved)
		if err == nil && !mayDial(granted, host, target.Addr()) {
			return fmt.Errorf("%s is a private address, which an admin can allow with fruxon grants add --address", host)
		}
		return err
	}}
	return dialer.DialContext(ctx, network, address)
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
		return grant.Kind == api.AddressGrant && (strings.EqualFold(grant.Subject, host) || grant.Subject == ip.String() || within(grant.Subject))
	})
}
