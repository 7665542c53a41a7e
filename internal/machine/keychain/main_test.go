package keychain

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"fruxon/internal/exitcode"
	"fruxon/internal/machine/nodbus"
)

const printBusArgument = "print-bus-address"

// TestMain starts as the real main does, since the helper is this binary.
func TestMain(m *testing.M) {
	nodbus.Restore()
	if exit, handled := RunHelper(os.Args[1:]); handled {
		os.Exit(exit)
	}
	if len(os.Args) == 2 && os.Args[1] == printBusArgument {
		fmt.Print(os.Getenv("DBUS_SESSION_BUS_ADDRESS"))
		return
	}
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantValue(t *testing.T, k *Keychain, account, want string) {
	t.Helper()
	if got, found, err := k.Get(t.Context(), account); err != nil || got != want || found != (want != "") {
		t.Errorf("Get(%q) = %q, %v, %v; want %q", account, got, found, err, want)
	}
}

func wantExit10(t *testing.T, err error, reason, naming string) {
	t.Helper()
	if !exitcode.Is(err, exitcode.Auth) || !exitcode.HasReason(err, reason) {
		t.Fatalf("got %#v, want exit 10 with reason %s", err, reason)
	}
	if failure := exitcode.From(err); !strings.Contains(failure.Message, naming) || !strings.Contains(failure.Hint, passwordVariable) {
		t.Errorf("%q, with hint %q, should name %s and the password", failure.Message, failure.Hint, naming)
	}
}
