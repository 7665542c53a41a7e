//go:build linux

package e2e

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLoginNamesASilentKeychainAndWritesNoFile(t *testing.T) {
	t.Parallel()
	work, socket := t.TempDir(), filepath.Join(programs, "silent-bus")
	bus, err := net.Listen("unix", socket)
	if err != nil {
		t.Fatal(err)
	}
	defer bus.Close()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"tenantId":"acme"}`) }))
	defer server.Close()

	silent := []string{"DBUS_SESSION_BUS_ADDRESS=unix:path=" + socket, "FRUXON_KEYRING=", "FRUXON_KEYRING_TIMEOUT=300ms", "FRUXON_HOME=" + work}
	got := run(t, work, silent, "login", "--workspace", "acme", "--base-url", server.URL, "--token", "acme-key")
	if got.exit != 10 || !strings.Contains(got.stderr, "Secret Service") {
		t.Errorf("exit %d, want 10 and the store's name: %s", got.exit, got.stderr)
	}
	if left, _ := os.ReadDir(work); len(left) > 0 {
		t.Errorf("the login wrote %v", left)
	}
}
