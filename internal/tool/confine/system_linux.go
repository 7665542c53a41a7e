//go:build amd64 || arm64

package confine

import (
	"fmt"
	"math"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// Mechanism names what confines a tool on this system.
const Mechanism = "Landlock and seccomp"

// systemPaths name /etc and /usr in parts, as both also hold other programs' secrets and projects.
var systemPaths = []string{
	"/bin", "/sbin", "/lib", "/lib64", "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share",
	"/usr/local/bin", "/usr/local/lib", "/usr/local/lib64", "/usr/local/libexec", "/usr/local/share",
	"/nix/store", "/home/linuxbrew/.linuxbrew/Cellar", "/home/linuxbrew/.linuxbrew/lib",
	"/etc/ld.so.cache", "/etc/localtime", "/etc/timezone", "/etc/passwd", "/etc/group", "/etc/os-release", "/etc/mime.types",
	"/etc/nsswitch.conf", "/etc/hosts", "/etc/host.conf", "/etc/resolv.conf", "/etc/gai.conf", "/etc/services", "/etc/protocols",
	"/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf", "/etc/ca-certificates", "/etc/crypto-policies",
	"/etc/pki/ca-trust", "/etc/pki/tls/certs", "/etc/pki/tls/openssl.cnf",
	"/dev/zero", "/dev/random", "/dev/urandom", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu", "/sys/fs/cgroup",
}

func systemVersion() (int, error) {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	switch {
	case errno == unix.EOPNOTSUPP:
		return 0, cannotConfine("Landlock was turned off when the kernel started")
	case errno != 0:
		return 0, cannotConfine("the kernel has no Landlock, or a container forbids it (" + errno.Error() + ")")
	case version < guardsTruncation:
		return 0, cannotConfine(fmt.Sprintf("the kernel's Landlock has version %d, and version %d is needed", version, guardsTruncation))
	}
	// A kernel that has filters looks for the one that is not given.
	if err := unix.Prctl(unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, 0, 0, 0); err != unix.EFAULT {
		return 0, cannotConfine("the kernel has no seccomp filters, or a container forbids them")
	}
	return int(version), nil
}

// ownProgram still leads to this version after an upgrade has replaced its file.
func ownProgram() (string, error) { return "/proc/self/exe", nil }

// become restricts one thread, which is all that exec keeps.
func become(allowed plan, command []string) error {
	runtime.LockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("setting no-new-privileges: %w", err)
	}
	// Whoever started fruxon may have left files open, and Landlock judges only their opening.
	if err := unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return fmt.Errorf("closing inherited files: %w", err)
	}
	if err := dropCapabilities(); err != nil {
		return fmt.Errorf("dropping capabilities: %w", err)
	}
	if err := restrictFiles(allowed); err != nil {
		return fmt.Errorf("applying Landlock: %w", err)
	}
	if err := restrictCalls(allowed); err != nil {
		return fmt.Errorf("applying seccomp: %w", err)
	}
	if err := lowerLimits(map[int]uint64{unix.RLIMIT_DATA: MostMemory, unix.RLIMIT_FSIZE: LargestFile, unix.RLIMIT_CORE: 0}); err != nil {
		return err
	}
	return unix.Exec(command[0], command, os.Environ())
}

// dropCapabilities leaves root only its right to other users' files, as a container's checkout often is.
// Landlock still decides which files those are.
func dropCapabilities() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held [2]unix.CapUserData
	if err := unix.Capget(&header, &held[0]); err != nil {
		return err
	}
	kept := held[0].Effective & (1 << unix.CAP_DAC_OVERRIDE)
	held = [2]unix.CapUserData{{Effective: kept, Permitted: kept}}
	return unix.Capset(&header, &held[0])
}
