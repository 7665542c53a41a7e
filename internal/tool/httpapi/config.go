package httpapi

import (
	"net/netip"
	"slices"
	"strings"

	"fruxon/internal/exitcode"
)

// NeedsConfig is the failure of an integration whose slot names no config.
func NeedsConfig(integration string) *exitcode.Error {
	return exitcode.New(exitcode.Validation, "needs_config", "The integration %s needs a config, and no slot of the body gives it one.", integration).
		WithHint(`Add {"id": GUID, "integrationId": %q, "tenantConfigId": CONFIG} to integrationSlots. fruxon integrations configs list %s shows the configs.`, integration, integration)
}

// ChooseOrigin gives the origin that a new credential is bound to: the one that
// was asked for, or else the only one that the tools call.
func ChooseOrigin(asked string, tools []Tool, settings Values) (string, error) {
	const hint = "Name it, as in --origin https://api.example.com."
	if asked == "" {
		var origins []string
		for _, tool := range tools {
			if root, err := tool.root(settings); err == nil && !slices.Contains(origins, originOf(root)) {
				origins = append(origins, originOf(root))
			}
		}
		if len(origins) != 1 {
			return "", exitcode.New(exitcode.Validation, "origin_required", "A credential is bound to one origin, and with these settings the integration's tools call %d.", len(origins)).
				WithHint(hint).WithDetails(append([]string{}, origins...))
		}
		asked = origins[0]
	}
	address, err := parseRoot(asked)
	if err != nil || strings.Trim(address.Path, "/") != "" {
		return "", exitcode.New(exitcode.Validation, "invalid_address", "An origin is http:// or https://, a host and perhaps a port, and nothing more.").WithHint(hint)
	}
	if ip, _ := netip.ParseAddr(address.Hostname()); address.Scheme == "http" && !ip.IsLoopback() && !strings.EqualFold(address.Hostname(), "localhost") {
		return "", exitcode.New(exitcode.Validation, "insecure_address", "A credential would travel unencrypted to %s.", originOf(address)).WithHint("Use https, or a tunnel on localhost.")
	}
	return originOf(address), nil
}
