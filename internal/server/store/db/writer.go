package db

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"sync"
	"time"
)

// writesBeforePinning spares a short command the opening of a second connection.
const writesBeforePinning = 32

// writer lets this process's writes to SQLite in one at a time. Left to SQLite, those that meet would sleep and try again.
type writer struct {
	turn  chan struct{}
	group *group // The one that is open, if any. It belongs to whoever has the turn.

	mu     sync.Mutex // Guards the rest.
	writes int
	closed bool
	// pinned takes every write of a busy process, as a connection drops its cached pages whenever another has written.
	pinned *sql.Conn
}

// takeTurn waits for the earlier writes, as long as SQLite would.
func (w *writer) takeTurn(ctx context.Context) error {
	limit := time.NewTimer(busyLimit)
	defer limit.Stop()
	select {
	case w.turn <- struct{}{}:
		return nil
	case <-limit.C:
		return busy(errors.New("earlier writes are still waiting"))
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *writer) endTurn() { <-w.turn }

// onWriter lends use a connection, once the earlier writes are committed.
func (db *DB) onWriter(ctx context.Context, use func(*sql.Conn) error) error {
	if err := db.writer.takeTurn(ctx); err != nil {
		return err
	}
	defer db.writer.endTurn()
	db.writer.commitGroup()
	conn, err := db.writerConn(ctx)
	if err != nil {
		return err
	}
	pinned := false
	defer func() {
		if !pinned {
			conn.Close()
		}
	}()
	err = use(conn)
	// After a failure or an interruption, the pool decides whether the connection is still sound.
	pinned = err == nil && ctx.Err() == nil && db.writer.pin(conn)
	return err
}

func (db *DB) writerConn(ctx context.Context) (*sql.Conn, error) {
	if conn := db.writer.unpin(); conn != nil {
		return conn, nil
	}
	return db.Conn(ctx)
}

// pin counts a write, and reports whether it kept the connection for the next.
func (w *writer) pin(conn *sql.Conn) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.writes++
	if w.writes > writesBeforePinning && !w.closed {
		w.pinned = conn
	}
	return w.pinned != nil
}

func (w *writer) unpin() *sql.Conn {
	w.mu.Lock()
	defer w.mu.Unlock()
	conn := w.pinned
	w.pinned = nil
	return conn
}

func (w *writer) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.pinned != nil {
		w.pinned.Close()
	}
	w.closed, w.pinned = true, nil
}

// ExecContext runs one statement that is a transaction of its own.
func (db *DB) ExecContext(ctx context.Context, query string, args ...any) (result sql.Result, err error) {
	if !db.sqlite {
		err = db.statement(ctx, query, func(q Querier) (err error) {
			result, err = q.ExecContext(ctx, query, args...)
			return err
		})
		return result, err
	}
	err = db.onWriter(ctx, func(conn *sql.Conn) (err error) {
		result, err = conn.ExecContext(ctx, query, args...)
		return err
	})
	return result, err
}

// QueryRowContext reads one row. Queries for many, which may be long, stay open to interruption.
func (db *DB) QueryRowContext(ctx context.Context, query string, args ...any) Row {
	if !db.sqlite {
		return laterRow(func(into ...any) error {
			return db.statement(ctx, query, func(q Querier) error { return q.QueryRowContext(ctx, query, args...).Scan(into...) })
		})
	}
	if strings.HasPrefix(query, "SELECT") {
		ctx = unwatched(ctx)
	}
	return db.DB.QueryRowContext(ctx, query, args...)
}

// Close closes every connection.
func (db *DB) Close() error {
	if db.sqlite {
		db.writer.close()
	} else {
		db.link.close()
	}
	return db.DB.Close()
}

// unwatched is for a statement that waits for no lock. It does not begin once ctx has ended, but is not interrupted,
// as watching for that takes two goroutines, which cost more than most statements.
func unwatched(ctx context.Context) context.Context {
	if ctx.Done() == nil || ctx.Err() != nil {
		return ctx
	}
	return context.WithoutCancel(ctx)
}

// lockedTx is a transaction that holds SQLite's write lock.
type lockedTx struct{ tx Querier }

func (t lockedTx) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	return t.tx.ExecContext(unwatched(ctx), query, args...)
}

func (t lockedTx) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return t.tx.QueryContext(unwatched(ctx), query, args...)
}

func (t lockedTx) QueryRowContext(ctx context.Context, query string, args ...any) Row {
	return t.tx.QueryRowContext(unwatched(ctx), query, args...)
}
