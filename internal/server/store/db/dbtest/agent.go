package dbtest

import (
	"testing"

	"fruxon/internal/server/store/db"
)

// AddAgent inserts the row that other nouns' rows refer to, as their tests may not import its store.
func AddAgent(t testing.TB, database *db.DB, workspace, id string) {
	t.Helper()
	_, err := database.ExecContext(t.Context(), `
		INSERT INTO agents (workspace, id, display_name, description, tags, type, created_by, created_at, modified_at)
		VALUES ($1, $2, '""', '""', '[]', '""', '', 0, 0)`, workspace, id)
	if err != nil {
		t.Fatal(err)
	}
}
