// Package dbtest gives a test an empty database: PostgreSQL when
// FRUXON_TEST_POSTGRES names a server, else SQLite.
package dbtest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"fruxon/internal/server/store/db"
)

// Open returns a migrated database that is closed when the test ends.
func Open(t testing.TB) *db.DB {
	t.Helper()
	database, err := Opener(t)()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { database.Close() })
	return database
}

// Opener returns a function that opens the same, at first unmigrated, database each time.
func Opener(t testing.TB) func() (*db.DB, error) {
	t.Helper()
	server := os.Getenv("FRUXON_TEST_POSTGRES")
	if server == "" {
		path := filepath.Join(t.TempDir(), "test.db")
		return func() (*db.DB, error) { return db.OpenSQLite(t.Context(), path) }
	}
	address, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	schema := "test_" + strings.ToLower(rand.Text())
	administer(t, server, "CREATE SCHEMA "+schema)
	t.Cleanup(func() { administer(t, server, "DROP SCHEMA "+schema+" CASCADE") })
	query := address.Query()
	query.Set("search_path", schema)
	address.RawQuery = query.Encode()
	return func() (*db.DB, error) { return db.OpenPostgres(t.Context(), address.String()) }
}

func administer(t testing.TB, server, statement string) {
	t.Helper()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, statement); err != nil {
		t.Fatal(err)
	}
}
