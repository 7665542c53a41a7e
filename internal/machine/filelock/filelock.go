// Package filelock makes processes take turns at something on disk.
package filelock

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"fruxon/internal/exitcode"
)

// Lock is a lock file, and the errors of what it protects.
type Lock struct {
	Path     string
	Guards   string // What a message calls the protected thing.
	Patience time.Duration
	// Code and Reason are those of the error once patience has run out.
	Code   exitcode.Code
	Reason string
	// Unusable explains a lock file that cannot be made or opened.
	Unusable func(cause error) error
}

// Take makes the lock's folder, and waits its turn.
func (l Lock) Take(ctx context.Context) (release func(), err error) {
	if err := os.MkdirAll(filepath.Dir(l.Path), 0o700); err != nil {
		return nil, l.Unusable(err)
	}
	waiting, cancel := context.WithTimeout(ctx, l.Patience)
	defer cancel()
	lock := flock.New(l.Path)
	_, err = lock.TryLockContext(waiting, 5*time.Millisecond)
	switch {
	case err == nil:
		return func() { _ = lock.Unlock() }, nil
	case ctx.Err() != nil:
		return nil, exitcode.From(ctx.Err())
	case waiting.Err() != nil:
		return nil, exitcode.New(l.Code, l.Reason, "Another process has held %s for %s.", l.Guards, l.Patience).WithHint("Try again when it has finished.").AsRetryable()
	}
	return nil, l.Unusable(err)
}
