// Package attachments stores the bytes of runs' files and images, once for each digest in a workspace.
package attachments

import (
	"context"
	"maps"
	"slices"

	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// Store holds every workspace's attachments.
type Store struct{ DB *db.DB }

// Bytes holds files' contents by digest.
type Bytes map[string][]byte

// Keep stores what the workspace lacks, and links all of it to a run.
func Keep(ctx context.Context, tx db.Querier, workspace, run string, contents Bytes) error {
	// In one order, so that two runs with the same files cannot wait for each other.
	for _, digest := range slices.Sorted(maps.Keys(contents)) {
		// The update changes nothing, but on PostgreSQL it locks the row against a sweep.
		_, err := tx.ExecContext(ctx, `
			INSERT INTO attachments VALUES ($1, $2, $3)
			ON CONFLICT (workspace, digest) DO UPDATE SET data = excluded.data WHERE FALSE`, workspace, digest, contents[digest])
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, "INSERT INTO run_attachments VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", workspace, run, digest)
		if err != nil {
			return err
		}
	}
	return nil
}

// Read returns the bytes that have a digest. The caller has it from a run that may be seen.
func (s Store) Read(ctx context.Context, workspace, digest string) ([]byte, error) {
	row := s.DB.QueryRowContext(ctx, "SELECT data FROM attachments WHERE workspace = $1 AND digest = $2", workspace, digest)
	data, err := db.Single[[]byte](row)
	if db.Missing(err) {
		return nil, NotFound(digest)
	}
	return data, err
}

// NotFound is the failure to find a digest.
func NotFound(digest string) error {
	return exitcode.New(exitcode.NotFound, "attachment_not_found", "There is no attachment with the digest %.64q.", digest).
		WithHint("The run's trace lists its attachments.")
}

// Sweep deletes the bytes that no run links to any more. Whatever deletes runs calls it afterwards.
func (s Store) Sweep(ctx context.Context, workspace string) error {
	if s.sweep(ctx, workspace) == nil {
		return nil
	}
	// On PostgreSQL it fails if a run has meanwhile linked to what it was deleting.
	return s.sweep(ctx, workspace)
}

func (s Store) sweep(ctx context.Context, workspace string) error {
	_, err := s.DB.ExecContext(ctx, `
		DELETE FROM attachments WHERE workspace = $1 AND NOT EXISTS (
			SELECT 1 FROM run_attachments AS link WHERE link.workspace = $1 AND link.digest = attachments.digest)`, workspace)
	return err
}
