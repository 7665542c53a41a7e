package db

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// socket is a connection to PostgreSQL that closes when it goes silent, or when another is lost.
type socket struct {
	net.Conn
	link    *link
	era     *era
	quiet   time.Duration // How long it waits before it asks why.
	backend atomic.Int64  // The process at the other end, once that is known.
	forget  func() bool

	name   string // In the table of commits.
	serial int64  // Counts its transactions.
}

// Watch makes the connections of a pool share this database's outages. One that has waited for
// quiet is lost, unless PostgreSQL says that it is still at work on the statement.
func (db *DB) Watch(config *pgconn.Config, quiet time.Duration) {
	l, dial := db.link, config.DialFunc
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		during := l.era()
		if during.up.Err() != nil {
			return nil, errLost
		}
		ctx, cancel := context.WithTimeout(ctx, l.stepLimit())
		defer cancel()
		defer context.AfterFunc(during.up, cancel)()
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		forget := context.AfterFunc(during.up, func() { conn.Close() })
		return &socket{Conn: conn, link: l, era: during, quiet: quiet, forget: forget, name: rand.Text()}, nil
	}
	config.AfterConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
		// The number in the greeting may be a pooler's own.
		results, err := conn.Exec(ctx, "SELECT pg_backend_pid()").ReadAll()
		if err != nil {
			return err
		}
		backend, err := strconv.ParseInt(string(results[0].Rows[0][0]), 10, 64)
		socketOf(conn).backend.Store(backend)
		return err
	}
}

// Outdated reports whether a watched connection is from before an outage, and so is closed.
func Outdated(conn *pgconn.PgConn) bool { return socketOf(conn).era.up.Err() != nil }

func socketOf(conn *pgconn.PgConn) *socket {
	if secured, is := conn.Conn().(*tls.Conn); is {
		return secured.NetConn().(*socket)
	}
	return conn.Conn().(*socket)
}

func (s *socket) Read(into []byte) (int, error)  { return s.watched(s.Conn.Read, into) }
func (s *socket) Write(data []byte) (int, error) { return s.watched(s.Conn.Write, data) }

func (s *socket) Close() error {
	s.forget()
	return s.Conn.Close()
}

func (s *socket) watched(move func([]byte) (int, error), data []byte) (int, error) {
	var moved atomic.Bool
	wait := s.quiet
	if s.backend.Load() == 0 {
		wait = s.link.stepLimit()
	}
	timer := time.AfterFunc(wait, func() { s.closeIfSilent(&moved) })
	n, err := move(data)
	moved.Store(true)
	timer.Stop()
	switch {
	case err == nil:
		return n, nil
	case errors.Is(err, os.ErrDeadlineExceeded): // It is how the driver interrupts a call.
		return n, os.ErrDeadlineExceeded
	}
	return n, Unavailable().WithCause(errLost)
}

func (s *socket) closeIfSilent(moved *atomic.Bool) {
	for !moved.Load() && s.atWork() {
		time.Sleep(s.quiet)
	}
	if !moved.Load() {
		s.Conn.Close()
	}
}

// atWork tells a slow statement, or one that waits for a lock, from a silent connection.
func (s *socket) atWork() bool {
	backend := s.backend.Load()
	if backend == 0 {
		return false
	}
	// A failure leaves it false.
	working, _ := s.link.ask(s.era.up, fmt.Sprintf(
		"SELECT 1 FROM pg_stat_activity WHERE pid = %d AND state NOT LIKE 'idle%%' AND wait_event_type IS DISTINCT FROM 'Client'", backend))
	return working
}
