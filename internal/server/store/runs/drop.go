package runs

import (
	"context"
	"time"

	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// Drop gives up a run whose end could not be stored. As its owner lives, it
// would read as in progress for good. Readers in this process now fail until
// it can be stored as interrupted.
func (l *Lease) Drop(cause error) {
	if l.store.Replicated {
		return // Its heartbeat has stopped, so it will be taken over.
	}
	owner := l.store.Owner
	owner.dropped.Store(l, "The end of the run could not be stored. "+cause.Error())
	go func() {
		// For the readers in other processes.
		for pending := true; pending && owner.lock.Locked(); {
			time.Sleep(time.Second)
			pending = owner.endDropped(context.Background()) != nil
		}
	}()
}

func (o *Owner) endDropped(ctx context.Context) error {
	for lease, why := range o.dropped.Range {
		if err := lease.(*Lease).interrupt(ctx, db.Now(), why.(string)); err != nil && !exitcode.HasReason(err, LeaseLost) {
			return err
		}
		o.dropped.Delete(lease)
	}
	return nil
}
