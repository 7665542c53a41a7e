package doctor

import (
	"testing"

	"fruxon/internal/keychain"
)

func TestOnlyAMacBuildWithNoKeychainIsBlamedOnCgo(t *testing.T) {
	for _, c := range []struct {
		backend     keychain.Backend
		system      string
		filesChosen bool
		code        string
	}{
		{keychain.None, "darwin", false, "built_without_cgo"},
		{keychain.EncryptedFile, "darwin", false, "built_without_cgo"},
		{keychain.EncryptedFile, "darwin", true, ""},
		{keychain.MacOSKeychain, "darwin", false, ""},
		{keychain.None, "linux", false, keychain.ReasonNoStore},
		{keychain.CredentialManager, "windows", false, ""},
	} {
		if got := describeStore(c.backend, c.system, c.filesChosen); got.Code != c.code || (got.Hint == "") != (c.code == "") {
			t.Errorf("%+v gave %+v", c, got)
		}
	}
}
