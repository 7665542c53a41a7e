package access

import (
	"net/netip"
	"testing"

	"fruxon/internal/api"
)

func TestPrivateAddressesNeedAGrant(t *testing.T) {
	granted := []api.Grant{{Kind: api.AddressGrant, Subject: "10.1.0.0/16"}, {Kind: api.AddressGrant, Subject: "CRM.internal"}, {Kind: api.ToolGrant, Subject: "127.0.0.1"}}
	for address, allowed := range map[string]bool{
		"93.184.216.34": true, "2606:2800::1": true, "10.1.2.3": true, "::ffff:10.1.2.3": true,
		"10.2.0.1": false, "127.0.0.1": false, "::1": false, "::ffff:127.0.0.1": false, "0.0.0.0": false, "169.254.1.1": false,
		"100.64.0.1": false, "192.168.0.1": false, "fd00::1": false, "fe80::1%eth0": false, "64:ff9b::7f00:1": false,
	} {
		if got := mayDial(granted, "example.test", netip.MustParseAddr(address)); got != allowed {
			t.Errorf("%s: allowed = %v", address, got)
		}
	}
	if !mayDial(granted, "crm.internal", netip.MustParseAddr("192.168.0.1")) {
		t.Error("a granted host is refused")
	}
}
