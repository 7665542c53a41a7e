package keychain

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"fruxon/internal/exitcode"
)

func openFiles(t *testing.T) *Keychain {
	t.Setenv(backendVariable, "file")
	t.Setenv(passwordVariable, "right")
	return Open(filepath.Join(t.TempDir(), "home"))
}

func TestFileRoundTrip(t *testing.T) {
	k := openFiles(t)
	const account, value = "../tool/a:b", "hunter2\n\xff世"
	wantValue(t, k, account, "")
	must(t, k.Delete(t.Context(), account))
	if _, err := os.Stat(k.home); !os.IsNotExist(err) {
		t.Errorf("reading made the state folder: %v", err)
	}
	must(t, k.Set(t.Context(), account, "first"))
	must(t, k.Set(t.Context(), account, value))
	wantValue(t, k, account, value)

	path := filepath.Join(k.home, "secrets", itemFile(account))
	info, err := os.Stat(path)
	must(t, err)
	if sealed, _ := os.ReadFile(path); info.Mode().Perm() != 0o600 || strings.Contains(string(sealed), "hunter2") || k.Backend() != EncryptedFile {
		t.Errorf("backend %s, mode %s, content %s", k.Backend(), info.Mode(), sealed)
	}
	must(t, k.Delete(t.Context(), account))
	wantValue(t, k, account, "")
}

func TestAWrongPasswordChangesNothing(t *testing.T) {
	k := openFiles(t)
	must(t, k.Set(t.Context(), "a", "value"))
	for _, password := range []string{"", "wrong"} {
		t.Setenv(passwordVariable, password)
		_, _, err := k.Get(t.Context(), "a")
		wantExit10(t, err, ReasonUnavailable, k.home)
	}
	wantExit10(t, k.Set(t.Context(), "a", "other"), ReasonUnavailable, k.home)
	t.Setenv(passwordVariable, "right")
	wantValue(t, k, "a", "value")
}

func TestADamagedItemIsExit10(t *testing.T) {
	k := openFiles(t)
	must(t, k.Set(t.Context(), "a", "value"))
	path := filepath.Join(k.home, "secrets", itemFile("a"))
	sealed, err := os.ReadFile(path)
	must(t, err)
	for length := 0; length < len(sealed)-2; length += 23 {
		must(t, os.WriteFile(path, sealed[:length], 0o600))
		_, _, err := k.Get(t.Context(), "a")
		wantExit10(t, err, ReasonUnavailable, k.home)
	}
}

func TestReadersNeverSeeHalfAWrite(t *testing.T) {
	k := openFiles(t)
	must(t, k.Set(t.Context(), "a", "value"))
	var group sync.WaitGroup
	for i := range 12 {
		group.Go(func() {
			if err := Open(k.home).Set(t.Context(), "a", fmt.Sprint("value", i)); err != nil {
				t.Error(err)
			}
			if got, _, err := k.Get(t.Context(), "a"); !strings.HasPrefix(got, "value") {
				t.Errorf("read %q, %v", got, err)
			}
		})
	}
	group.Wait()
}

func TestAnUnknownStoreIsRefused(t *testing.T) {
	t.Setenv(backendVariable, "plain")
	if err := Open(t.TempDir()).Set(t.Context(), "a", "value"); !exitcode.Is(err, exitcode.Validation) {
		t.Error(err)
	}
}
