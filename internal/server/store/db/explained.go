package db

import (
	"context"
	"database/sql/driver"
)

// These pass each error of SQLite through explain, so that no query has to.

func (c *cachingConn) Ping(ctx context.Context) error { return explain(c.sqliteConn.Ping(ctx)) }

func (c *cachingConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	tx, err := c.sqliteConn.BeginTx(ctx, options)
	if err != nil {
		return nil, explain(err)
	}
	return explainedTx{tx}, nil
}

type explainedTx struct{ driver.Tx }

func (tx explainedTx) Commit() error { return explain(tx.Tx.Commit()) }

type explainedStatement struct{ statement }

func (s explainedStatement) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	result, err := s.statement.ExecContext(ctx, args)
	return result, explain(err)
}

func (s explainedStatement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	rows, err := s.statement.QueryContext(ctx, args)
	if err != nil {
		return nil, explain(err)
	}
	return explainedRows{rows}, nil
}

type explainedRows struct{ driver.Rows }

func (r explainedRows) Next(into []driver.Value) error { return explain(r.Rows.Next(into)) }

// Close is where a lone statement with RETURNING commits.
func (r explainedRows) Close() error { return explain(r.Rows.Close()) }
