package doctor

import (
	"io/fs"
	"syscall"
)

// writable opens the folder with the right to add a file, and adds none.
func writable(folder string) error {
	const (
		addFile  = 0x2
		shareAll = syscall.FILE_SHARE_READ | syscall.FILE_SHARE_WRITE | syscall.FILE_SHARE_DELETE
	)
	name, err := syscall.UTF16PtrFromString(folder)
	if err != nil {
		return err
	}
	handle, err := syscall.CreateFile(name, addFile, shareAll, nil, syscall.OPEN_EXISTING, syscall.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return err
	}
	return syscall.CloseHandle(handle)
}

// openToOthers is false because a mode says nothing about a Windows access list.
func openToOthers(fs.FileMode) bool { return false }
