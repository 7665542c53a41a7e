package db

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
)

func TestAKeptStatementSurvivesNestingAndEviction(t *testing.T) {
	const query = "SELECT value FROM json_each('[1,2,3]') WHERE value >= $1"
	ctx := t.Context()
	database, err := OpenSQLite(ctx, filepath.Join(t.TempDir(), "local.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer database.Close()
	err = database.Write(ctx, func(tx Querier) error {
		countFrom := func(row Row) (int, error) {
			from, err := Single[int](row)
			for i := 0; err == nil && i <= keptStatements; i++ {
				_, err = tx.ExecContext(ctx, fmt.Sprint("SELECT ", i))
			}
			if err != nil {
				return 0, err
			}
			rest, err := All(ctx, tx, Single[int], query, from)
			return len(rest), err
		}
		for range 2 {
			if counts, err := All(ctx, tx, countFrom, query, 1); err != nil || !slices.Equal(counts, []int{3, 2, 1}) {
				t.Errorf("got %v, %v", counts, err)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
