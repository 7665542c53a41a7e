package db

import (
	"context"
	"time"
)

// Pause waits between two looks at the database, or until ctx ends.
func Pause(ctx context.Context, interval time.Duration) error {
	select {
	case <-time.After(interval):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
