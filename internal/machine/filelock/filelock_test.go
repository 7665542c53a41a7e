package filelock

import (
	"path/filepath"
	"testing"
	"time"

	"fruxon/internal/exitcode"
)

func TestAHeldLockIsARetryableFailureUntilReleased(t *testing.T) {
	lock := Lock{Path: filepath.Join(t.TempDir(), "new", "lock"), Patience: time.Minute, Code: exitcode.Conflict, Reason: "busy", Unusable: func(err error) error { return err }}
	release, err := lock.Take(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	impatient := lock
	impatient.Patience = 20 * time.Millisecond
	if _, err := impatient.Take(t.Context()); !exitcode.HasReason(err, "busy") || !exitcode.From(err).Retryable {
		t.Errorf("while held: %v", err)
	}
	release()
	if release, err = lock.Take(t.Context()); err != nil {
		t.Fatalf("once released: %v", err)
	}
	release()
}
