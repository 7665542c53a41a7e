package daemon

import "golang.org/x/sys/unix"

// machineLimits gives how many files this process may open, and the machine's bytes of memory.
func machineLimits() (files, memory uint64) {
	var open unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &open) // It fails only on a bad argument.
	memory, _ = unix.SysctlUint64("hw.memsize")   // Every release has it.
	return open.Cur, memory
}
