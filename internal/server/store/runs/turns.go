package runs

import (
	"context"

	"fruxon/internal/server/store/db"
)

// readers bounds the connections, and so the memory, that open runs read through.
const readers = 4

// writers bounds the runs that wait at the database, and so those that share a commit.
const writers = 8

// turns admits callers in the order in which they came. SQLite has no such queue:
// its writers sleep and try again, and with hundreds of them, most never get in.
type turns chan struct{}

func (t turns) take(ctx context.Context, use func() error) error {
	select {
	case t <- struct{}{}:
		defer func() { <-t }()
		return use()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// inTurn lets this process's writes through to the database in order, a few at a time.
// Replicas are on PostgreSQL, which takes many at once.
func (s Store) inTurn(ctx context.Context, write func() error) error {
	if s.Replicated {
		return write()
	}
	return s.Owner.writing.take(ctx, write)
}

func (s Store) write(ctx context.Context, change func(tx db.Querier) error) error {
	return s.inTurn(ctx, func() error { return s.DB.Write(ctx, change) })
}

func (s Store) writeTogether(ctx context.Context, change func(tx db.Querier) error) error {
	return s.inTurn(ctx, func() error { return s.DB.WriteTogether(ctx, change) })
}

func (s Store) read(ctx context.Context, query func() error) error {
	if s.Replicated {
		return query()
	}
	return s.Owner.reading.take(ctx, query)
}
