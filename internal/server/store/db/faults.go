package db

import (
	"context"
	"errors"

	"modernc.org/sqlite"
	sqlitecode "modernc.org/sqlite/lib"

	"fruxon/internal/exitcode"
)

// Check reads the whole of a SQLite file, and fails if any of it is damaged.
func (db *DB) Check(ctx context.Context) error {
	verdict, err := Single[string](db.QueryRowContext(ctx, "PRAGMA quick_check(1)"))
	if err == nil && verdict != "ok" {
		return corrupt(errors.New(verdict))
	}
	return err
}

func sqliteCode(err error) int {
	if fault, found := errors.AsType[*sqlite.Error](err); found {
		const primaryCode = 0xff
		return fault.Code() & primaryCode
	}
	return sqlitecode.SQLITE_OK
}

// explain gives the faults of the file under a database their next step. Every error of a connection passes through it.
func explain(err error) error {
	switch sqliteCode(err) {
	case sqlitecode.SQLITE_BUSY:
		return busy(err)
	case sqlitecode.SQLITE_FULL, sqlitecode.SQLITE_IOERR, sqlitecode.SQLITE_READONLY, sqlitecode.SQLITE_CANTOPEN, sqlitecode.SQLITE_PERM:
		return unwritable(err)
	case sqlitecode.SQLITE_CORRUPT, sqlitecode.SQLITE_NOTADB:
		return corrupt(err)
	}
	return err
}

func busy(err error) error {
	return exitcode.New(exitcode.Server, "store_busy", "Another process held the database for over %s: %w.", busyLimit, err).
		WithHint("Try again. If it lasts, look for a stopped fruxon process.").AsRetryable()
}

// ReasonUnwritable is that of a full disk, or a file that is read-only.
const ReasonUnwritable = "store_unwritable"

func unwritable(cause error) error {
	return exitcode.New(exitcode.Generic, ReasonUnwritable, "Cannot write the database: %w.", cause).
		WithHint("Check the free space and permissions of FRUXON_HOME (~/.fruxon by default).")
}

func corrupt(cause error) error {
	return exitcode.New(exitcode.Generic, "store_corrupt", "The database is damaged: %w.", cause).
		WithHint("Move local.db* out of FRUXON_HOME (~/.fruxon by default), then put a backup in its place, or run fruxon init to start afresh.")
}
