package install

import (
	"context"
	"io"
)

// Fetcher is one run of git or npm, with the limits and the environment of any installer.
type Fetcher struct {
	Dir   string // A folder of ours.
	Words []string
	Env   []string
	Unset []string        // Variables of the user's that it must not see.
	Read  func(io.Reader) // If set, it takes stdout in place of Run's result.
}

// Run returns stdout.
func (f Fetcher) Run(ctx context.Context) ([]byte, error) {
	return installerCall{env: f.Env, words: f.Words, unset: f.Unset, read: f.Read}.run(ctx, f.Dir, reasonResolveFailed, defaultInstallTimeout)
}
