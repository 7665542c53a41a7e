//go:build !darwin && !(linux && (amd64 || arm64))

package confine

import (
	"os"
	"runtime"
)

// Mechanism names what confines a tool on this system.
const Mechanism = "none"

var systemPaths []string

func systemVersion() (int, error) {
	return 0, cannotConfine("fruxon has no means for it on " + runtime.GOOS + "/" + runtime.GOARCH)
}

func ownProgram() (string, error) { return os.Executable() }

func become(plan, []string) error { return Check() }
