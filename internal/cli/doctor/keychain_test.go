package doctor

import (
	"testing"

	"fruxon/internal/machine/keychain"
)

func TestAStoreThatNeedsMendingGetsItsReasonAndAHint(t *testing.T) {
	for _, c := range []struct {
		backend     keychain.Backend
		lacksCgo    bool
		filesChosen bool
		code        string
	}{
		{keychain.None, true, false, "built_without_cgo"},
		{keychain.EncryptedFile, true, false, "built_without_cgo"},
		{keychain.EncryptedFile, false, true, ""},
		{keychain.MacOSKeychain, false, false, ""},
		{keychain.None, false, false, keychain.ReasonNoStore},
		{keychain.CredentialManager, false, false, ""},
	} {
		if got := describeStore(c.backend, c.lacksCgo, c.filesChosen); got.Code != c.code || (got.Hint == "") != (c.code == "") {
			t.Errorf("%+v gave %+v", c, got)
		}
	}
}
