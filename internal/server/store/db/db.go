// Package db opens, migrates and transacts on SQLite or PostgreSQL. The same
// SQL, with $1 placeholders, runs on both.
package db

import (
	"context"
	"database/sql"
	"errors"
	"math/rand/v2"
	"net/url"
	"path/filepath"
	"time"

	sqlitecode "modernc.org/sqlite/lib"
)

// busyLimit is how long SQLite waits for another process's write.
const busyLimit = 10 * time.Second

// keptConnections is how many stay open while idle. A new one must read the schema again.
const keptConnections = 8

// fileSettings are kept in the file, and the page size takes effect only in a new one. A step
// adds a small row to each of many tables and indexes, and the log takes a whole page for each.
const fileSettings = "PRAGMA page_size = 2048; PRAGMA journal_mode = WAL"

// DB is an open, migrated database.
type DB struct {
	*sql.DB
	sqlite bool
	writer *writer // Only for SQLite.
	link   *link   // Only for PostgreSQL.
}

// Querier is a DB or a transaction.
type Querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) Row
}

// sqlQuerier is a pool, a connection or a transaction of database/sql.
type sqlQuerier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// plain is a Querier that tries each statement once.
type plain struct{ sqlQuerier }

func (p plain) QueryRowContext(ctx context.Context, query string, args ...any) Row {
	return p.sqlQuerier.QueryRowContext(ctx, query, args...)
}

// OpenSQLite opens the file at an absolute path, and creates it if need be.
func OpenSQLite(ctx context.Context, path string) (*DB, error) {
	created, err := createFile(path)
	if err != nil {
		return nil, err
	}
	defer created()
	address := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: url.Values{
		// A checkpoint syncs twice while every writer waits, so the log may reach 4,000 pages first.
		"_pragma": {"busy_timeout(10000)", "synchronous(NORMAL)", "foreign_keys(ON)", "secure_delete(ON)", "wal_autocheckpoint(4000)"},
		"_txlock": {"immediate"},
	}.Encode()}
	pool := sql.OpenDB(sqliteFile(address.String()))
	pool.SetMaxIdleConns(keptConnections)
	// The switch to WAL can report BUSY without waiting for the busy timeout.
	for deadline := time.Now().Add(busyLimit); ; time.Sleep(time.Millisecond + rand.N(9*time.Millisecond)) {
		if _, err := pool.ExecContext(ctx, fileSettings); sqliteCode(err) != sqlitecode.SQLITE_BUSY || time.Now().After(deadline) {
			return prepare(ctx, &DB{DB: pool, sqlite: true, writer: &writer{turn: make(chan struct{}, 1)}}, err)
		}
	}
}

func prepare(ctx context.Context, db *DB, err error) (*DB, error) {
	if err == nil {
		err = db.migrate(ctx)
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// Choose picks this database's SQL, for full-text search, which the two do not share.
func (db *DB) Choose(sqlite, postgres string) string {
	if db.sqlite {
		return sqlite
	}
	return postgres
}

// Write runs change in a transaction. It survives the death of the process. If PostgreSQL
// loses the transaction, change is called again, so it must not build on what an earlier call did.
func (db *DB) Write(ctx context.Context, change func(tx Querier) error) error {
	if !db.sqlite {
		return db.writeOnce(ctx, change)
	}
	return db.onWriter(ctx, func(conn *sql.Conn) error {
		return transact(ctx, conn, func(tx Querier) error { return change(lockedTx{tx}) })
	})
}

// WriteDurably is Write that also survives the loss of power, at the cost of a sync.
func (db *DB) WriteDurably(ctx context.Context, change func(tx Querier) error) error {
	if !db.sqlite {
		return db.Write(ctx, change)
	}
	return db.onWriter(ctx, func(conn *sql.Conn) error {
		if _, err := conn.ExecContext(ctx, "PRAGMA synchronous = FULL"); err != nil {
			return err
		}
		// Should this fail, the connection is only slower than it needs to be.
		defer func() { _, _ = conn.ExecContext(context.WithoutCancel(ctx), "PRAGMA synchronous = NORMAL") }()
		return transact(ctx, conn, change)
	})
}

type beginner interface {
	BeginTx(context.Context, *sql.TxOptions) (*sql.Tx, error)
}

func transact(ctx context.Context, on beginner, change func(tx Querier) error) error {
	tx, err := on.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := change(plain{tx}); err != nil {
		return err
	}
	return tx.Commit()
}

// Changed runs a statement and reports whether it touched a row: the second
// half of a compare-and-swap.
func Changed(ctx context.Context, q Querier, query string, args ...any) (bool, error) {
	result, err := q.ExecContext(ctx, query, args...)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

// Row is one row of a result.
type Row interface {
	Scan(into ...any) error
}

// All reads every row of a query.
func All[T any](ctx context.Context, q Querier, scan func(Row) (T, error), query string, args ...any) (items []T, err error) {
	db, lone := q.(*DB)
	if !lone || db.sqlite {
		return readAll(ctx, q, scan, query, args)
	}
	err = db.statement(ctx, query, func(q Querier) (err error) {
		items, err = readAll(ctx, q, scan, query, args)
		return err
	})
	return items, err
}

// Few is All for a short query that every run makes. On SQLite it is not interrupted once it has begun.
func Few[T any](ctx context.Context, q Querier, scan func(Row) (T, error), query string, args ...any) ([]T, error) {
	if db, lone := q.(*DB); lone && db.sqlite {
		ctx = unwatched(ctx)
	}
	return All(ctx, q, scan, query, args...)
}

func readAll[T any](ctx context.Context, q Querier, scan func(Row) (T, error), query string, args []any) ([]T, error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	items := []T{}
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}

// Single scans a row of one column.
func Single[T any](row Row) (value T, err error) {
	err = row.Scan(&value)
	return value, err
}

// Missing reports whether a query for one row found none.
func Missing(err error) bool { return errors.Is(err, sql.ErrNoRows) }

// Now is the time as it is stored.
func Now() int64 { return time.Now().UnixMilli() }
