//go:build interop

package interop

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// keyringSession unlocks a new login keyring, writes down its bus, and lasts until its stdin ends.
const keyringSession = `printf only-for-this-test | gnome-keyring-daemon --foreground --unlock --components=secrets &
until dbus-send --session --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.NameHasOwner string:org.freedesktop.secrets | grep -q true; do sleep 0.05; done
printf %s "$DBUS_SESSION_BUS_ADDRESS" > bus.new && mv bus.new bus
cat
kill $! && wait`

// useSecretService gives the sandbox a session bus and a keyring of its own.
func (s *sandbox) useSecretService() {
	s.t.Helper()
	aptInstall(s.t, []string{"dbus-run-session", "dbus-send", "gnome-keyring-daemon", "secret-tool"},
		"dbus", "gnome-keyring", "libsecret-tools")
	s.env = slices.DeleteFunc(s.env, func(entry string) bool { return strings.HasPrefix(entry, "FRUXON_KEYRING") })
	s.setenv("XDG_RUNTIME_DIR", filepath.Dir(s.write("run/keep", "")))
	session := s.command("dbus-run-session", "--", "sh", "-c", keyringSession)
	session.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	stdin, err := session.StdinPipe()
	must(s.t, err)
	must(s.t, session.Start())
	s.t.Cleanup(func() {
		must(s.t, stdin.Close())
		must(s.t, session.Wait())
	})
	var address []byte
	if !eventually(patience, func() bool { address, err = os.ReadFile(filepath.Join(s.home, "bus")); return err == nil }) {
		s.t.Fatal("gnome-keyring did not come up")
	}
	s.setenv("DBUS_SESSION_BUS_ADDRESS", string(address))
}

func TestSecretServiceSharesSecretsWithSecretTool(t *testing.T) {
	s := withEverything(t, "--env", "SHOP_KEY")
	s.useSecretService()
	var places []struct{ Service, Account, Store string }
	s.fruxon(10, "tools", "secret", "check", "everything").decode(&places)
	if places[0].Store != "secret-service" {
		t.Fatalf("the store is %s", places[0].Store)
	}
	item := []string{"service", places[0].Service, "account", places[0].Account}
	lookUp := func(wantExit int) string {
		return s.run(wantExit, s.command("secret-tool", append([]string{"lookup"}, item...)...)).stdout
	}
	storeOutside := func(value string) {
		store := s.command("secret-tool", append([]string{"store", "--label", "By hand"}, item...)...)
		store.Stdin = strings.NewReader(value)
		s.run(0, store)
	}
	// Only the value that the tool was given is masked.
	wantInUse := func(value string) {
		t.Helper()
		wantContains(t, s.fruxon(0, "tools", "run", "everything", "--tool", "echo", "-p", "message="+value).stdout, "Echo: [secret SHOP_KEY]")
	}

	storeOutside("first-made-up-key")
	wantInUse("first-made-up-key")
	s.fruxon(0, "tools", "secret", "check", "everything", "SHOP_KEY")
	s.storeSecret("everything", "SHOP_KEY", "second-made-up-key")
	wantContains(t, lookUp(0), "second-made-up-key")
	storeOutside("third-made-up-key")
	wantInUse("third-made-up-key")

	s.fruxon(0, "tools", "secret", "delete", "everything", "SHOP_KEY", "--yes")
	lookUp(1)
	s.fruxon(10, "tools", "run", "everything", "--tool", "get-env")

	storeOutside("fourth-made-up-key")
	wantContains(t, s.fruxon(0, "tools", "list").stdout, `"status":"ready"`)
	s.fruxon(0, "tools", "remove", "everything", "--yes")
	lookUp(1)
	if _, err := os.Stat(filepath.Join(s.home, "fruxon", "secrets")); err == nil {
		t.Error("the file store was used too")
	}
}
