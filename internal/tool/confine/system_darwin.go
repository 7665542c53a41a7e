package confine

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// Mechanism names what confines a tool on this system.
const Mechanism = "sandbox-exec (untested)"

const sandboxExec = "/usr/bin/sandbox-exec"

var systemPaths = []string{
	"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/libexec", "/usr/share",
	"/System/Library", "/System/Cryptexes/OS", "/Library/Apple", "/Library/Frameworks", "/Library/Developer/CommandLineTools",
	"/Applications/Xcode.app", "/usr/local/bin", "/usr/local/lib", "/usr/local/opt", "/usr/local/Cellar", "/usr/local/etc/openssl@3",
	"/opt/homebrew/bin", "/opt/homebrew/lib", "/opt/homebrew/opt", "/opt/homebrew/Cellar", "/opt/homebrew/etc/openssl@3",
	"/usr/local/etc/ca-certificates", "/opt/homebrew/etc/ca-certificates", "/nix/store",
	"/etc/ssl", "/etc/hosts", "/etc/resolv.conf", "/etc/services", "/etc/protocols", "/var/db/timezone", "/var/db/dyld", "/var/select",
	"/dev/random", "/dev/urandom", "/dev/zero",
}

func systemVersion() (int, error) {
	if _, err := os.Stat(sandboxExec); err != nil {
		return 0, cannotConfine(sandboxExec + " is missing")
	}
	return 0, nil
}

func ownProgram() (string, error) { return os.Executable() }

// become sets no limit on memory, as macOS enforces none.
func become(allowed plan, command []string) error {
	if err := lowerLimits(map[int]uint64{unix.RLIMIT_FSIZE: LargestFile, unix.RLIMIT_CORE: 0}); err != nil {
		return err
	}
	return unix.Exec(sandboxExec, slices.Concat([]string{sandboxExec}, sandboxArguments(allowed), command), os.Environ())
}
