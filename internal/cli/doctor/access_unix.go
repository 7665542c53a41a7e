//go:build unix

package doctor

import (
	"io/fs"
	"syscall"
)

// writable asks the kernel, as a trial file would be a change.
func writable(folder string) error {
	const writeAndSearch = 0o3
	return syscall.Access(folder, writeAndSearch)
}

func openToOthers(mode fs.FileMode) bool { return mode.Perm()&0o077 != 0 }
