package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
)

// group is one SQLite transaction that holds the changes of several callers.
// Most of a small write's cost is its commit, and runs that go on at once change the same pages.
type group struct {
	conn    *sql.Conn
	members int
	ended   chan struct{}
	failure error // Set before ended is closed. Nothing of the group was stored.
}

// WriteTogether is Write for a small change, which shares its commit with those that are waiting for their turn.
// It returns only after that commit. If one of them fails, each is called again in a transaction of its own.
func (db *DB) WriteTogether(ctx context.Context, change func(tx Querier) error) error {
	if !db.sqlite {
		return db.Write(ctx, change)
	}
	joined, err := db.join(ctx, change)
	if err != nil {
		return err
	}
	// This goes to the back of the queue, so the first member's turn comes again once all who waited have joined.
	select {
	case <-joined.ended:
	case db.writer.turn <- struct{}{}:
		if db.writer.group == joined {
			db.writer.commitGroup()
		}
		db.writer.endTurn()
	}
	if joined.failure != nil && joined.members > 1 {
		return db.Write(ctx, change)
	}
	return joined.failure
}

// join makes a change in the open group, or in a new one. A change that fails ends its group.
func (db *DB) join(ctx context.Context, change func(tx Querier) error) (*group, error) {
	w := db.writer
	if err := w.takeTurn(ctx); err != nil {
		return nil, err
	}
	defer w.endTurn()
	if w.group == nil {
		if err := db.beginGroup(ctx); err != nil {
			return nil, err
		}
	}
	joined := w.group
	joined.members++
	failure := errors.New("a change panicked")
	defer func() {
		if failure != nil {
			w.abandonGroup(failure)
		}
	}()
	failure = change(lockedTx{plain{joined.conn}})
	if failure == nil {
		failure = ctx.Err()
	}
	return joined, nil
}

// beginGroup uses no sql.Tx, which would last only as long as the first member's context.
func (db *DB) beginGroup(ctx context.Context) error {
	conn, err := db.writerConn(ctx)
	if err != nil {
		return err
	}
	db.writer.group = &group{conn: conn, ended: make(chan struct{})}
	if _, err = conn.ExecContext(ctx, "BEGIN IMMEDIATE"); err != nil {
		db.writer.abandonGroup(err)
	}
	return err
}

// commitGroup does nothing if none is open.
func (w *writer) commitGroup() {
	open := w.group
	if open == nil {
		return
	}
	if _, err := open.conn.ExecContext(context.Background(), "COMMIT"); err != nil {
		w.abandonGroup(err)
		return
	}
	if !w.pin(open.conn) {
		open.conn.Close()
	}
	w.group = nil
	close(open.ended)
}

func (w *writer) abandonGroup(failure error) {
	open := w.group
	if _, err := open.conn.ExecContext(context.Background(), "ROLLBACK"); err != nil {
		// SQLite may have rolled back already. If not, closing the connection does.
		_ = open.conn.Raw(func(any) error { return driver.ErrBadConn })
	}
	open.conn.Close()
	w.group, open.failure = nil, failure
	close(open.ended)
}
