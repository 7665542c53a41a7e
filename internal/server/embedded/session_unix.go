//go:build unix

package embedded

import "syscall"

// ownSession keeps a worker out of reach of the signals that end its starter's shell.
func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
