package workspace

import (
	"context"
	"path/filepath"
	"time"

	"fruxon/internal/exitcode"
	"fruxon/internal/machine/filelock"
)

const lockPatience = 30 * time.Second

// Lock waits until no other process holds the named lock of the state folder.
func Lock(ctx context.Context, home, name string) (unlock func(), err error) {
	if err := MakeHome(home); err != nil {
		return nil, err
	}
	path := filepath.Join(home, name+".lock")
	unwritable := func(cause error) error { return Unwritable(home, cause) }
	return filelock.Lock{Path: path, Guards: path, Patience: lockPatience, Code: exitcode.Conflict, Reason: "home_busy", Unusable: unwritable}.Take(ctx)
}
