//go:build unix

package main

import (
	"os"
	"os/exec"
	"syscall"
)

// withoutRoot gives a command and its folder to nobody, as PostgreSQL refuses to run as root.
func withoutRoot(cmd *exec.Cmd) error {
	const nobody = 65534
	if os.Geteuid() != 0 {
		return nil
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return os.Chown(cmd.Dir, nobody, nobody)
}
