package runs

import (
	"context"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/server/store/db"
)

// Recent returns the caller's runs, newest first, whose session's id has a prefix, and that are open or ended lately.
// The prefix holds no wildcard of LIKE.
func (s Store) Recent(ctx context.Context, who api.Principal, agent, prefix string, lately time.Duration) ([]api.Record, error) {
	const longestRun = 24 * time.Hour // It keeps the search short.
	now := db.Now()
	return db.All(ctx, s.DB, scanRecord, "SELECT "+recordColumns+` FROM runs
		WHERE workspace = $1 AND agent = $2 AND started_by = $3 AND session_id LIKE $4 AND start_time > $5 AND (end_time IS NULL OR end_time > $6)
		ORDER BY start_time DESC, id DESC LIMIT 20`,
		who.Workspace, agent, who.User, prefix+"%", now-longestRun.Milliseconds(), now-lately.Milliseconds())
}
