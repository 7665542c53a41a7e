package runs

import (
	"context"

	"fruxon/internal/server/store/db"
)

// Offered counts a workspace's runs that have been released, and that no replica has adopted yet.
func (s Store) Offered(ctx context.Context, workspace string) (int, error) {
	const count = "SELECT COUNT(*) FROM runs WHERE status = 'IN_PROGRESS' AND owner = '' AND workspace = $1"
	return db.Single[int](s.DB.QueryRowContext(ctx, count, workspace))
}
