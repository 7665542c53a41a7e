package keychain

import (
	"strings"
	"testing"

	"fruxon/internal/exitcode"
)

func TestOnlyAMacThatWantsItsKeychainIsToldOfCgo(t *testing.T) {
	t.Setenv(passwordVariable, "")
	for _, c := range []struct {
		system, chosen string
		told           bool
	}{{"darwin", "", true}, {"darwin", "file", false}, {"linux", "", false}, {"windows", "", false}} {
		t.Setenv(backendVariable, c.chosen)
		k := &Keychain{home: t.TempDir(), system: c.system}
		k.noSystemStore.Store(true)
		err := k.Set(t.Context(), "a", "value")
		wantExit10(t, err, ReasonNoStore, "nowhere")
		failure := exitcode.From(err)
		if k.LacksCgo() != c.told || strings.Contains(failure.Message, "without cgo") != c.told || strings.Contains(failure.Hint, "make install") != c.told {
			t.Errorf("%+v: LacksCgo is %v, and the error is %q, with hint %q", c, k.LacksCgo(), failure.Message, failure.Hint)
		}
	}
}
