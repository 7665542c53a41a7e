package keychain

import (
	"errors"
	"net/url"
	"os/exec"
	"path"
	"runtime"
	"strings"
	"syscall"

	"github.com/99designs/keyring"
	"github.com/godbus/dbus"

	"fruxon/internal/machine/nodbus"
)

const systemStoreTitle = "Secret Service on the D-Bus session bus"

func systemBackend() Backend {
	if nodbus.BusExists() {
		return SecretService
	}
	return None
}

// helperOutput has the kernel kill the helper if we die, since one that hangs
// on the bus never reaches main and its own time limit. The kernel watches the
// spawning thread, so that thread is held meanwhile.
func helperOutput(helper *exec.Cmd) ([]byte, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	helper.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return helper.Output()
}

func openSystemRing() (keyring.Keyring, error) {
	collection, err := defaultCollection()
	if err != nil {
		return nil, err
	}
	library, err := keyring.Open(keyring.Config{
		AllowedBackends:         []keyring.BackendType{keyring.SecretServiceBackend},
		ServiceName:             Service,
		LibSecretCollectionName: collection,
	})
	if err != nil {
		return nil, err
	}
	return openPlainItems(library)
}

// defaultCollection names the collection that login unlocks; making one of our
// own would need a dialog. Asking also tells a missing service from a failing
// one, which the library does not.
func defaultCollection() (string, error) {
	if !nodbus.BusExists() {
		return "", errNoSystemStore
	}
	bus, err := dbus.SessionBus()
	if errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ECONNREFUSED) {
		return "", errNoSystemStore // The address is left over from an ended session.
	} else if err != nil {
		return "", err
	}
	var collection dbus.ObjectPath
	err = bus.Object("org.freedesktop.secrets", "/org/freedesktop/secrets").
		Call("org.freedesktop.Secret.Service.ReadAlias", 0, "default").Store(&collection)
	var refusal dbus.Error
	switch {
	case errors.As(err, &refusal) && refusal.Name == "org.freedesktop.DBus.Error.ServiceUnknown":
		return "", errNoSystemStore
	case err != nil:
		return "", err
	case collection == "/":
		return "login", nil
	}
	// Object paths write a special byte as _XX, and the library wants it decoded.
	name := path.Base(string(collection))
	if decoded, err := url.PathUnescape(strings.ReplaceAll(name, "_", "%")); err == nil {
		name = decoded
	}
	return name, nil
}
