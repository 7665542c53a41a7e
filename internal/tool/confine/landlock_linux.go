//go:build amd64 || arm64

package confine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The versions of Landlock that first do each thing.
const (
	guardsTruncation = 3 // Linux 6.2
	guardsSignals    = 6 // Linux 6.12
)

const (
	// allRights are those up to guardsTruncation. The later ones concern sockets, which seccomp refuses, and devices.
	allRights  = unix.LANDLOCK_ACCESS_FS_TRUNCATE<<1 - 1
	readRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	// writeRights leave out the making of devices.
	writeRights = allRights &^ (unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK)
	// fileRights are those that the kernel takes for what is not a folder.
	fileRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE |
		unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
)

type ruleset struct {
	fd     uintptr
	hidden []string
}

// restrictFiles also keeps the thread from the memory and the environment of every process outside.
func restrictFiles(allowed plan) error {
	handled := unix.LandlockRulesetAttr{Handled_access_fs: allRights}
	if allowed.Version >= guardsSignals {
		handled.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return errno
	}
	rules := ruleset{fd: fd, hidden: allowed.Hidden}
	for _, path := range append(allowed.Read, "/proc/"+strconv.Itoa(os.Getpid())) {
		if err := rules.allow(path, readRights); err != nil {
			return err
		}
	}
	for _, path := range append(allowed.Write, os.DevNull) {
		if err := rules.allow(path, writeRights); err != nil {
			return err
		}
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, fd, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// allow opens a folder that holds a hidden one entry by entry, as Landlock cannot take a right back further down.
// The folder itself can only be listed, which Python's imports need.
func (r ruleset) allow(path string, rights uint64) error {
	if slices.Contains(r.hidden, path) {
		return nil
	}
	if !slices.ContainsFunc(r.hidden, func(hidden string) bool { return beneath(hidden, path) }) {
		return r.add(path, rights)
	}
	entries, err := os.ReadDir(path)
	if err != nil && !outOfReach(err) {
		return err
	}
	for _, entry := range entries {
		if err := r.allow(filepath.Join(path, entry.Name()), rights); err != nil {
			return err
		}
	}
	return r.add(path, unix.LANDLOCK_ACCESS_FS_READ_DIR)
}

func (r ruleset) add(path string, rights uint64) error {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if outOfReach(err) {
		return nil
	} else if err != nil {
		return fmt.Errorf("opening %s: %w", path, err)
	}
	defer func() { _ = unix.Close(fd) }()
	var info unix.Stat_t
	if err := unix.Fstat(fd, &info); err != nil {
		return fmt.Errorf("examining %s: %w", path, err)
	}
	if info.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, r.fd, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return fmt.Errorf("allowing %s: %w", path, errno)
	}
	return nil
}

// outOfReach is true of a path that is gone, forbidden or a link. With no rule, it stays closed.
func outOfReach(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.EACCES) || errors.Is(err, unix.ELOOP)
}
