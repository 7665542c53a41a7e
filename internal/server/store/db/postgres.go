package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"fruxon/internal/exitcode"
)

const (
	postgresConnections = 16
	// quietLimit is how long a statement goes unanswered before PostgreSQL is asked whether it is at work on it.
	quietLimit = 2 * time.Second
	// commitsKept is how long after a connection's last write its fate can be looked up.
	commitsKept = 30 * 24 * time.Hour
)

// OpenPostgres connects to a postgres:// address. From then on, calls wait out an outage: see WaitOut.
func OpenPostgres(ctx context.Context, address string) (*DB, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, exitcode.New(exitcode.Validation, "invalid_database_url", "The database address does not parse.").
			WithHint("Write it as postgres://user@host/name.")
	}
	db := &DB{link: newLink(config.Config.Copy())}
	db.Watch(&config.Config, quietLimit)
	db.DB = stdlib.OpenDB(*config, stdlib.OptionResetSession(func(_ context.Context, conn *pgx.Conn) error {
		if Outdated(conn.PgConn()) {
			return driver.ErrBadConn
		}
		return nil
	}))
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	if _, err := prepare(ctx, db, db.PingContext(ctx)); err != nil {
		return nil, err
	}
	// Old rows do no harm, should this fail.
	_, _ = db.DB.ExecContext(ctx, "DELETE FROM commits WHERE made_at < $1", Now()-commitsKept.Milliseconds())
	return db, nil
}

// statement runs a lone statement on PostgreSQL. One that may write needs a transaction, to be made exactly once.
func (db *DB) statement(ctx context.Context, query string, run func(Querier) error) error {
	if !strings.HasPrefix(strings.TrimSpace(query), "SELECT") {
		return db.Write(ctx, run)
	}
	return db.Retry(ctx, func() error {
		err := run(plain{db.DB})
		if errors.Is(err, io.ErrUnexpectedEOF) { // TLS ended in good order, so the socket saw no fault.
			return errLost
		}
		return err
	})
}

// mark names one transaction. It is stored by that transaction, and so exists only if that has landed.
// PostgreSQL's own transaction ids would not do, as it hands some out again after a crash.
type mark struct {
	connection string
	serial     int64
}

// writeOnce makes a change exactly once, however often the connection is lost.
func (db *DB) writeOnce(ctx context.Context, change func(tx Querier) error) error {
	var unanswered *mark
	err := db.Retry(ctx, func() (err error) {
		if unanswered != nil {
			if landed, err := db.landed(ctx, *unanswered); landed || err != nil {
				return err
			}
		}
		unanswered, err = db.tryWrite(ctx, change)
		return err
	})
	if err == nil || unanswered == nil {
		return err
	}
	return exitcode.New(exitcode.Server, ReasonUnavailable, "The server's database stopped answering, and may or may not have stored the change.").
		WithHint("Once the server's /readyz answers 200, look at the workspace before you repeat this.").WithCause(&Doubt{db, *unanswered})
}

// tryWrite returns a mark if it asked to commit and got no answer.
func (db *DB) tryWrite(ctx context.Context, change func(tx Querier) error) (unanswered *mark, err error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	var own mark
	if err := conn.Raw(func(raw any) error {
		s := socketOf(raw.(*stdlib.Conn).Conn().PgConn())
		s.serial++
		own = mark{s.name, s.serial}
		return nil
	}); err != nil {
		return nil, err
	}
	lasting, committed := context.WithoutCancel(ctx), false
	defer func() {
		if committed {
			return
		}
		// The change may have put the loss in words of its own.
		if _, failed := conn.ExecContext(lasting, "ROLLBACK"); failed != nil && !isLost(err) {
			err = errLost
		}
	}()
	// Our own values are written into the text, so that all of it takes one round trip.
	_, err = conn.ExecContext(ctx, fmt.Sprintf(`BEGIN; SET LOCAL idle_in_transaction_session_timeout = %d;
		INSERT INTO commits VALUES ('%s', %d, %d) ON CONFLICT (connection) DO UPDATE SET serial = excluded.serial, made_at = excluded.made_at`,
		db.link.stepLimit().Milliseconds(), own.connection, own.serial, Now()))
	if err == nil {
		err = change(plain{conn})
	}
	if err != nil {
		return nil, err
	}
	// Where a statement has failed, COMMIT alone would roll back and report no error.
	_, err = conn.ExecContext(lasting, "SELECT 1; COMMIT")
	if _, refused := errors.AsType[*pgconn.PgError](err); isLost(err) || err != nil && !refused {
		return &own, fmt.Errorf("%w: %w", errLost, err)
	}
	committed = err == nil
	return nil, err
}

// landed writes to the mark's row, and so waits for its transaction to end, if that is still open.
func (db *DB) landed(ctx context.Context, m mark) (bool, error) {
	serial, err := Single[int64](db.DB.QueryRowContext(ctx,
		"INSERT INTO commits VALUES ($1, 0, $2) ON CONFLICT (connection) DO UPDATE SET made_at = $2 RETURNING serial", m.connection, Now()))
	return serial == m.serial, err
}

// Doubt is the cause of a write's failure, if the write may have landed all the same.
type Doubt struct {
	db   *DB
	mark mark
}

func (*Doubt) Error() string { return "a commit was not answered" }

// DoubtOf is nil for any other failure.
func DoubtOf(err error) *Doubt {
	doubt, _ := errors.AsType[*Doubt](err)
	return doubt
}

// Landed waits until the database is back, and says what became of the write.
func (d *Doubt) Landed(ctx context.Context) (landed bool, err error) {
	err = d.db.Retry(Outlasting(ctx), func() (err error) {
		landed, err = d.db.landed(ctx, d.mark)
		return err
	})
	return landed, err
}

// QueryContext opens a result that its caller reads row by row. Only All can start again after the first row.
func (db *DB) QueryContext(ctx context.Context, query string, args ...any) (rows *sql.Rows, err error) {
	err = db.Retry(ctx, func() (err error) {
		rows, err = db.DB.QueryContext(ctx, query, args...) //nolint:sqlclosecheck,rowserrcheck // The caller does both.
		return err
	})
	return rows, err
}

// laterRow runs its statement when it is scanned, as only then is it known whether the row came.
type laterRow func(into ...any) error

func (r laterRow) Scan(into ...any) error { return r(into...) }
