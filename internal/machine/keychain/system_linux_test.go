package keychain

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"fruxon/internal/exitcode"
)

func openOnBus(t *testing.T, address string) *Keychain {
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", address)
	t.Setenv(backendVariable, "")
	t.Setenv(passwordVariable, "")
	return Open(t.TempDir())
}

// silentBus takes connections and never answers.
func silentBus(t *testing.T) string {
	socket := filepath.Join(t.TempDir(), "bus")
	listener, err := net.Listen("unix", socket)
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return "unix:path=" + socket
}

// This fails if a new import or module path makes nodbus initialise too late.
func TestASilentBusDoesNotHangStartUp(t *testing.T) {
	address := silentBus(t)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", address)
	self, err := os.Executable()
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	if seen, err := exec.CommandContext(ctx, self, printBusArgument).Output(); err != nil || string(seen) != address {
		t.Errorf("main saw the address %q: %v", seen, err)
	}
}

func TestASilentBusIsExit10(t *testing.T) {
	k := openOnBus(t, silentBus(t))
	t.Setenv(timeoutVariable, "200ms")
	t.Setenv(passwordVariable, "must not be used")
	_, _, err := k.Get(t.Context(), "a")
	wantExit10(t, err, ReasonUnavailable, "Secret Service")
	wantExit10(t, k.Set(t.Context(), "a", "value"), ReasonUnavailable, "within 200ms")

	t.Setenv(timeoutVariable, "1h")
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(50*time.Millisecond, cancel)
	if err := k.Delete(ctx, "a"); !exitcode.HasReason(err, "cancelled") {
		t.Error(err)
	}
}

func TestWithoutAKeychainOnlyAPasswordGivesAStore(t *testing.T) {
	for _, address := range []string{"disabled:", "unix:path=" + filepath.Join(t.TempDir(), "ended")} {
		k := openOnBus(t, address)
		wantValue(t, k, "a", "")
		must(t, k.Delete(t.Context(), "a"))
		wantExit10(t, k.Set(t.Context(), "a", "value"), ReasonNoStore, "nowhere")
		if k.Backend() != None {
			t.Errorf("backend = %s", k.Backend())
		}
		t.Setenv(passwordVariable, "password")
		must(t, k.Set(t.Context(), "a", "value"))
		wantValue(t, Open(k.home), "a", "value")
	}
}
