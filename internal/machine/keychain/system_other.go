//go:build !linux

package keychain

import (
	"os/exec"
	"runtime"

	"github.com/99designs/keyring"
)

const systemStoreTitle = "the user's " + runtime.GOOS + " credential store"

// systemBackend asks the library, whose macOS backend exists only in a cgo build.
func systemBackend() Backend {
	for _, available := range keyring.AvailableBackends() {
		if backend := Backend(available); backend == MacOSKeychain || backend == CredentialManager {
			return backend
		}
	}
	return None
}

func helperOutput(helper *exec.Cmd) ([]byte, error) {
	return helper.Output()
}

func openSystemRing() (keyring.Keyring, error) {
	backend := systemBackend()
	if backend == None {
		return nil, errNoSystemStore
	}
	return keyring.Open(keyring.Config{
		AllowedBackends:          []keyring.BackendType{keyring.BackendType(backend)},
		ServiceName:              Service,
		KeychainTrustApplication: true,
	})
}
