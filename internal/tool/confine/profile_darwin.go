package confine

import (
	"fmt"
	"slices"
	"strings"
)

// baseProfile opens neither the keychain's services nor kern.procargs2, which holds other processes' environments.
const baseProfile = `(version 1)
(deny default)
(allow process-fork process-exec file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.argmax" "kern.hostname" "kern.maxfilesperproc" "kern.usrstack64" "kern.version" "vm.loadavg"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read-data (literal "/"))
(allow file-read* file-write-data (literal "/dev/null") (subpath "/dev/fd"))
`

const networkProfile = `(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow mach-lookup (global-name "com.apple.trustd.agent" "com.apple.SystemConfiguration.configd"
  "com.apple.SystemConfiguration.DNSConfiguration"))
`

// sandboxArguments gives each path as a parameter, so that none is read as part of the profile.
func sandboxArguments(allowed plan) []string {
	var args []string
	profile := baseProfile
	if allowed.Network {
		profile += networkProfile
	}
	parameter := func(path string) string {
		name := fmt.Sprintf("P%d", len(args)/2)
		args = append(args, "-D", name+"="+path)
		return `(subpath (param "` + name + `"))`
	}
	allow := func(operations, path string) {
		filters := []string{parameter(path)}
		for _, hidden := range allowed.Hidden {
			if beneath(hidden, path) {
				filters = append(filters, "(require-not "+parameter(hidden)+")")
			}
		}
		profile += "(allow " + operations + " (require-all " + strings.Join(filters, " ") + "))\n"
	}
	for _, path := range slices.Concat(allowed.Read, allowed.Write) {
		allow("file-read* file-map-executable", path)
	}
	for _, path := range allowed.Write {
		allow("file-write*", path)
	}
	// Renaming a folder above a hidden one would move that out from under its rule.
	for _, hidden := range allowed.Hidden {
		profile += "(deny file-write-unlink " + strings.Replace(parameter(hidden), "subpath", "path-ancestors", 1) + ")\n"
	}
	return append(args, "-p", profile)
}
