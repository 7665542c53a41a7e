package daemon

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// machineLimits gives how many files this process may open, and the bytes of memory of its machine or container.
func machineLimits() (files, memory uint64) {
	var open unix.Rlimit
	var system unix.Sysinfo_t
	_, _ = unix.Getrlimit(unix.RLIMIT_NOFILE, &open), unix.Sysinfo(&system) // Each fails only on a bad argument.
	memory = system.Totalram * uint64(system.Unit)
	for _, file := range []string{"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"} {
		text, _ := os.ReadFile(file) // With no limit, it is missing or holds no number.
		if limit, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64); err == nil {
			memory = min(memory, limit)
		}
	}
	return open.Cur, memory
}
