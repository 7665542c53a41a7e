package db

import (
	"context"
	"database/sql/driver"
	"errors"

	"modernc.org/sqlite"
)

// keptStatements bounds the memory of one connection's parsed statements.
const keptStatements = 128

// sqliteFile opens connections that parse each statement once, on first use.
// Parsing costs more than running most of them.
type sqliteFile string

func (sqliteFile) Driver() driver.Driver { return &sqlite.Driver{} }

func (address sqliteFile) Connect(context.Context) (driver.Conn, error) {
	conn, err := address.Driver().Open(string(address))
	if err != nil {
		return nil, explain(err)
	}
	return &cachingConn{sqliteConn: conn.(sqliteConn), idle: map[string]statement{}}, nil
}

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// cachingConn has no Exec or Query, so database/sql prepares every statement
// through it. It needs no lock, as database/sql holds one for each connection.
type cachingConn struct {
	sqliteConn
	idle map[string]statement
}

// PrepareContext lends a statement out, so that a query inside a loop over its own rows gets another.
func (c *cachingConn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	if kept, found := c.idle[query]; found {
		delete(c.idle, query)
		return &lentStatement{kept, c, query}, nil
	}
	parsed, err := c.sqliteConn.PrepareContext(ctx, query)
	if err != nil {
		return nil, explain(err)
	}
	return &lentStatement{explainedStatement{parsed.(statement)}, c, query}, nil
}

func (c *cachingConn) Close() error {
	err := c.forget()
	c.idle = nil
	return errors.Join(err, c.sqliteConn.Close())
}

func (c *cachingConn) forget() (err error) {
	for _, kept := range c.idle {
		err = errors.Join(err, kept.Close())
	}
	clear(c.idle)
	return err
}

type lentStatement struct {
	statement
	conn  *cachingConn
	query string
}

// Close gives the statement back.
func (s *lentStatement) Close() (err error) {
	if _, found := s.conn.idle[s.query]; found || s.conn.idle == nil {
		return s.statement.Close()
	}
	if len(s.conn.idle) >= keptStatements {
		err = s.conn.forget()
	}
	s.conn.idle[s.query] = s.statement
	return err
}
