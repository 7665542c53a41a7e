package db

import (
	"context"
	"fmt"

	"fruxon/internal/exitcode"
)

// WriteErasing is Write in which SQLite zeroes whatever the change frees.
// Every write to a table that Erase is used on must go through it.
func (db *DB) WriteErasing(ctx context.Context, change func(tx Querier) error) error {
	if !db.sqlite {
		return db.Write(ctx, change)
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, "PRAGMA secure_delete = ON"); err != nil {
		return err
	}
	// Should this fail, the connection is only slower than it needs to be.
	defer func() { _, _ = conn.ExecContext(context.WithoutCancel(ctx), "PRAGMA secure_delete = OFF") }()
	return transact(ctx, conn, change)
}

// Erase deletes rows of a table that no other refers to, and counts them. On
// SQLite, neither the file nor its log holds their text afterwards.
func (db *DB) Erase(ctx context.Context, table string, where *Conditions) (count int64, err error) {
	err = db.WriteErasing(ctx, func(tx Querier) error {
		result, err := tx.ExecContext(ctx, "DELETE FROM "+table+where.SQL(), where.Args...)
		if err != nil {
			return err
		}
		if count, err = result.RowsAffected(); err != nil || !db.sqlite {
			return err
		}
		// A row that once moved between pages may have left a copy behind, so the rest move to fresh ones.
		_, err = tx.ExecContext(ctx, fmt.Sprintf("CREATE TABLE kept_rows AS SELECT * FROM %s; DELETE FROM %[1]s; INSERT INTO %[1]s SELECT * FROM kept_rows; DROP TABLE kept_rows", table))
		return err
	})
	if err != nil || !db.sqlite {
		return count, err
	}
	var busy, frames, moved int
	if err = db.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved); err == nil && busy != 0 {
		return count, exitcode.New(exitcode.Server, "store_busy", "The rows are deleted, but another process kept their text from being erased from the database's files.").
			WithHint("Run the same command again.").AsRetryable()
	}
	return count, Explain(err)
}
