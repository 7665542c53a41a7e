package embedded

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// ownSession keeps a worker alive when its starter's console closes.
func ownSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
