package db

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func TestThePinnedWriterOutlivesFailuresAndIsClosed(t *testing.T) {
	path, ctx := filepath.Join(t.TempDir(), "local.db"), t.Context()
	database, err := OpenSQLite(ctx, path)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := database.ExecContext(ctx, "CREATE TABLE marks (n BIGINT)"); err != nil {
		t.Fatal(err)
	}
	// Of every four writes, one is plain, one is synced, one fails and one is cancelled midway.
	write := func(n int) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		commit := database.Write
		if n%4 == 1 {
			commit = database.WriteDurably
		}
		return commit(ctx, func(tx Querier) error {
			_, err := tx.ExecContext(ctx, "INSERT INTO marks VALUES ($1)", n%4)
			switch n % 4 {
			case 2:
				return errors.New("refused")
			case 3:
				cancel()
			}
			return err
		})
	}
	var writers sync.WaitGroup
	for n := range 4 * writesBeforePinning {
		writers.Go(func() {
			if err := write(n); (err == nil) != (n%4 < 2) {
				t.Errorf("write %d gave %v", n, err)
			}
		})
	}
	writers.Wait()
	if err := write(0); err != nil || database.writer.pinned == nil {
		t.Fatalf("no connection is pinned (%v)", err)
	}
	var count, highest int
	err = database.QueryRowContext(ctx, "SELECT count(*), max(n) FROM marks").Scan(&count, &highest)
	if err != nil || count != 2*writesBeforePinning+1 || highest != 1 {
		t.Errorf("%d rows up to %d are stored (%v)", count, highest, err)
	}
	if err := database.Close(); err != nil {
		t.Fatal(err)
	}
	// SQLite removes its log as the last connection closes.
	if _, err := os.Stat(path + "-wal"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the log is still there (%v)", err)
	}
}
