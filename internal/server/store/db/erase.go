package db

import (
	"context"
	"fmt"

	"fruxon/internal/exitcode"
)

// Erase deletes rows of a table that no other refers to, and counts them. On
// SQLite, neither the file nor its log holds their text afterwards.
func (db *DB) Erase(ctx context.Context, table string, where *Conditions) (count int64, err error) {
	err = db.Write(ctx, func(tx Querier) error {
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
	return count, err
}
