package db

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"strings"

	"fruxon/internal/exitcode"
)

// A released migration never changes. The database's version is how many it has had.
//
//go:embed migrations/*.sql
var migrations embed.FS

const versionQuery = "SELECT COALESCE(MAX(version), 0) FROM migrations"

func (db *DB) migrate(ctx context.Context) error {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	// Nearly every start ends here, without taking the write lock.
	if version, err := Single[int](db.DB.QueryRowContext(ctx, versionQuery)); err == nil && version == len(files) {
		return nil
	}
	write := db.Write
	if !db.sqlite { // Its Write needs a table that a migration makes.
		write = func(ctx context.Context, change func(tx Querier) error) error { return transact(ctx, db.DB, change) }
	}
	return write(ctx, func(tx Querier) error {
		setup := "CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY)"
		if !db.sqlite {
			setup = "SELECT pg_advisory_xact_lock(hashtext('fruxon migrations')); " + setup
		}
		if _, err := tx.ExecContext(ctx, setup); err != nil {
			return err
		}
		version, err := Single[int](tx.QueryRowContext(ctx, versionQuery))
		if err != nil {
			return err
		}
		if version > len(files) {
			return exitcode.New(exitcode.Validation, exitcode.ReasonNewerFormat, "The database has format %d, and this fruxon knows only up to %d.",
				version, len(files)).
				WithHint("Upgrade fruxon. The database was not changed.")
		}
		for ; version < len(files); version++ {
			script, err := migrations.ReadFile(files[version])
			if err != nil {
				return err
			}
			if _, err := tx.ExecContext(ctx, fmt.Sprintf("%s\nINSERT INTO migrations VALUES (%d);", db.ownLines(string(script)), version+1)); err != nil {
				return fmt.Errorf("%s: %w", files[version], err)
			}
		}
		return nil
	})
}

// ownLines switches on the lines of a script that are for this database alone. To the other one they are comments.
func (db *DB) ownLines(script string) string {
	return strings.ReplaceAll(script, db.Choose("\n-- sqlite: ", "\n-- postgres: "), "\n")
}
