package db

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
)

// markTable is a database in which each write stores one number.
type markTable struct {
	*DB
	t *testing.T
}

func openMarks(t *testing.T) markTable {
	database, err := OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "local.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { database.Close() })
	if _, err := database.ExecContext(t.Context(), "CREATE TABLE marks (n BIGINT)"); err != nil {
		t.Fatal(err)
	}
	return markTable{database, t}
}

// committed reads on another connection than the writer's.
func (m markTable) committed() []int {
	marks, err := All(m.t.Context(), m.DB, Single[int], "SELECT n FROM marks ORDER BY n")
	if err != nil {
		m.t.Error(err)
	}
	return marks
}

type writeFunc = func(context.Context, func(Querier) error) error

// queue lines up a write of n behind the earlier ones. It calls then in its transaction, and is stored only if it reports success.
func (m markTable) queue(ctx context.Context, write writeFunc, n int, then func() error) {
	go func() {
		err := errors.New("it panicked")
		defer func() {
			_ = recover()
			if stored := slices.Contains(m.committed(), n); stored != (err == nil) {
				m.t.Errorf("write %d gave %v, and stored is %v", n, err, stored)
			}
		}()
		err = write(ctx, func(tx Querier) error {
			if _, err := tx.ExecContext(ctx, "INSERT INTO marks VALUES ($1)", n); err != nil {
				return err
			}
			return then()
		})
	}()
	synctest.Wait()
}

func succeed() error { return nil }

func TestWritesThatWaitShareACommit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		marks, ctx := openMarks(t), t.Context()
		first, second := make(chan error), make(chan error)
		marks.queue(ctx, marks.WriteTogether, 1, func() error { return <-first })
		marks.queue(ctx, marks.WriteTogether, 2, func() error { return <-second })
		marks.queue(ctx, marks.WriteDurably, 3, func() error {
			if got := marks.committed(); !slices.Equal(got, []int{1, 2}) {
				t.Errorf("a write of its own began with %v committed", got)
			}
			return nil
		})
		close(first)
		synctest.Wait()
		if got := marks.committed(); len(got) > 0 {
			t.Errorf("%v did not wait for its group", got)
		}
		close(second)
		synctest.Wait()
		if got := marks.committed(); !slices.Equal(got, []int{1, 2, 3}) {
			t.Errorf("%v are stored", got)
		}
	})
}

func TestAFailureInAGroupCostsTheOthersNothing(t *testing.T) {
	for name, fail := range map[string]func(cancel func()) error{
		"refused":   func(func()) error { return errors.New("refused") },
		"panicked":  func(func()) error { panic("fault") },
		"cancelled": func(cancel func()) error { cancel(); return succeed() },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				marks, ctx := openMarks(t), t.Context()
				failing, cancel := context.WithCancel(ctx)
				defer cancel()
				first := make(chan error)
				marks.queue(ctx, marks.WriteTogether, 1, func() error { return <-first })
				marks.queue(ctx, marks.WriteTogether, 2, succeed)
				marks.queue(failing, marks.WriteTogether, 3, func() error { return fail(cancel) })
				marks.queue(ctx, marks.WriteTogether, 4, succeed)
				close(first)
				synctest.Wait()
				if got := marks.committed(); !slices.Equal(got, []int{1, 2, 4}) {
					t.Errorf("%v are stored", got)
				}
			})
		})
	}
}

func TestACommitThatFailsIsBlamedOnItsOwnChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		marks, ctx := openMarks(t), t.Context()
		const checkedAtCommit = `DROP TABLE marks; CREATE TABLE allowed (n BIGINT PRIMARY KEY); INSERT INTO allowed VALUES (1), (3);
			CREATE TABLE marks (n BIGINT REFERENCES allowed DEFERRABLE INITIALLY DEFERRED)`
		if _, err := marks.ExecContext(ctx, checkedAtCommit); err != nil {
			t.Fatal(err)
		}
		first := make(chan error)
		marks.queue(ctx, marks.WriteTogether, 1, func() error { return <-first })
		marks.queue(ctx, marks.WriteTogether, 2, succeed)
		marks.queue(ctx, marks.WriteTogether, 3, succeed)
		close(first)
		synctest.Wait()
		if got := marks.committed(); !slices.Equal(got, []int{1, 3}) {
			t.Errorf("%v are stored", got)
		}
	})
}
