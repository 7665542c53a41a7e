package workspace

import (
	"context"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"fruxon/internal/exitcode"
)

const lockPatience = 30 * time.Second

// Lock waits until no other process holds the named lock of the state folder.
func Lock(ctx context.Context, home, name string) (unlock func(), err error) {
	if err := MakeHome(home); err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	lock := flock.New(filepath.Join(home, name+".lock"))
	_, err = lock.TryLockContext(waiting, 5*time.Millisecond)
	switch {
	case err == nil:
		return func() { _ = lock.Unlock() }, nil
	case ctx.Err() != nil:
		return nil, exitcode.From(ctx.Err())
	case waiting.Err() != nil:
		return nil, exitcode.New(exitcode.Conflict, "home_busy", "Another process has held %s for %s.", lock.Path(), lockPatience).
			WithHint("Try again when it has finished.").AsRetryable()
	}
	return nil, Unwritable(home, err)
}
