package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"fruxon/internal/exitcode"
)

// ReasonUnavailable is that of a call that could not wait out an outage of PostgreSQL.
const ReasonUnavailable = "database_unavailable"

// Unavailable keeps nothing of the driver's error, which names the database's user and address.
func Unavailable() *exitcode.Error {
	return exitcode.New(exitcode.Server, ReasonUnavailable, "The server's database does not answer.").
		WithHint("Try again once the server's /readyz answers 200.").AsRetryable()
}

// link is what this process knows of its way to PostgreSQL. Once one connection is lost, all are
// closed, as the others may be silent, and calls wait until a new one is answered.
type link struct {
	direct   *pgconn.Config // For connections of no pool.
	patience atomic.Int64   // How long a call waits, as a time.Duration.
	open     context.Context
	close    context.CancelFunc

	mu      sync.Mutex // Guards the rest.
	logger  *slog.Logger
	current *era
}

// era is the time from the end of one outage to the end of the next.
type era struct {
	began  time.Time // Zero for the first.
	up     context.Context
	lose   context.CancelFunc
	lostAt time.Time // Set before up ends.
	over   chan struct{}
}

func newEra(began time.Time) *era {
	up, lose := context.WithCancel(context.Background())
	return &era{began: began, up: up, lose: lose, over: make(chan struct{})}
}

func newLink(direct *pgconn.Config) *link {
	l := &link{direct: direct, logger: slog.New(slog.DiscardHandler), current: newEra(time.Time{})}
	l.open, l.close = context.WithCancel(context.Background())
	l.patience.Store(int64(30 * time.Second))
	return l
}

func (l *link) limit() time.Duration { return time.Duration(l.patience.Load()) }

// stepLimit is for making a connection, and is how long PostgreSQL keeps the locks of a client that has gone silent.
func (l *link) stepLimit() time.Duration { return max(l.limit()/4, 2*time.Second) }

func (l *link) era() *era {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.current
}

// WaitOut sets how long an outage of PostgreSQL may last before calls fail, and where its cause is logged.
func (db *DB) WaitOut(limit time.Duration, logger *slog.Logger) {
	db.link.patience.Store(int64(limit))
	db.link.mu.Lock()
	defer db.link.mu.Unlock()
	db.link.logger = logger
}

type outlastingKey struct{}

// Outlasting makes calls wait out an outage of any length. It is for work on which no caller waits directly.
func Outlasting(ctx context.Context) context.Context {
	return context.WithValue(ctx, outlastingKey{}, true)
}

// StaleBefore is the time before which a heartbeat shows that its owner has died. Nobody
// can send one in an outage, so just after one, only a heartbeat that was set to 0 is stale.
func (db *DB) StaleBefore(limit time.Duration) int64 {
	if db.link != nil {
		if now := db.link.era(); now.up.Err() != nil || time.Since(now.began) < limit/2 {
			return 1
		}
	}
	return Now() - limit.Milliseconds()
}

// Retry calls attempt again for as long as it loses its connection, so that must be safe to repeat.
func (db *DB) Retry(ctx context.Context, attempt func() error) error {
	if db.link == nil {
		return attempt()
	}
	var firstLoss time.Time
	for {
		during, err := db.link.await(ctx)
		if err != nil {
			return err
		}
		if err = attempt(); !isLost(err) {
			return err
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		db.link.lost(during, err)
		// A database may take connections and yet drop each, or be a standby.
		if firstLoss.IsZero() {
			firstLoss = time.Now()
		} else if time.Since(firstLoss) > db.link.limit() && ctx.Value(outlastingKey{}) == nil {
			return Unavailable()
		}
	}
}

// errLost stands for any failure of a connection that was open.
var errLost = errors.New("the connection was lost")

func isLost(err error) bool {
	if err == nil {
		return false
	}
	if _, failed := errors.AsType[*pgconn.ConnectError](err); failed {
		return true
	}
	if fault, answered := errors.AsType[*pgconn.PgError](err); answered {
		const readOnly = "25006" // The primary has become a standby.
		return fault.SeverityUnlocalized == "FATAL" || fault.SeverityUnlocalized == "PANIC" || fault.Code == readOnly
	}
	return errors.Is(err, errLost) || errors.Is(err, driver.ErrBadConn) || errors.Is(err, sql.ErrConnDone) || errors.Is(err, pgconn.ErrConnClosed)
}

// await returns once there is no outage, or fails once this one has lasted too long.
func (l *link) await(ctx context.Context) (*era, error) {
	for {
		now := l.era()
		if now.up.Err() == nil {
			return now, nil
		}
		var tooLong <-chan time.Time
		if ctx.Value(outlastingKey{}) == nil {
			tooLong = time.After(time.Until(now.lostAt.Add(l.limit())))
		}
		select {
		case <-now.over:
		case <-tooLong:
			return nil, Unavailable()
		case <-l.open.Done():
			return nil, Unavailable()
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// lost begins an outage, unless that of this era has begun.
func (l *link) lost(during *era, cause error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if during.up.Err() != nil {
		return
	}
	during.lostAt = time.Now()
	during.lose()
	l.logger.Error("lost the database", "error", cause)
	go l.reconnect(during)
}

// reconnect ends an outage. Its tries overlap, so that a silent one does not delay the next.
func (l *link) reconnect(ending *era) {
	trying, answered := context.WithCancel(l.open)
	defer answered()
	var explained sync.Once
	for wait := 50 * time.Millisecond; Pause(trying, wait) == nil; wait = min(2*wait, 500*time.Millisecond) {
		go func() {
			_, err := l.ask(trying, "SELECT 1")
			if err == nil {
				answered()
			} else if trying.Err() == nil {
				explained.Do(func() { l.log().Error("cannot reach the database", "error", err) })
			}
		}()
	}
	if l.open.Err() != nil {
		return
	}
	l.log().Info("the database is back", "after", time.Since(ending.lostAt).Round(time.Millisecond).String())
	l.mu.Lock()
	defer l.mu.Unlock()
	l.current = newEra(time.Now())
	close(ending.over)
}

func (l *link) log() *slog.Logger {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.logger
}

// ask reports whether a query, on a connection of its own, finds a row.
func (l *link) ask(ctx context.Context, query string) (found bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, l.stepLimit())
	defer cancel()
	conn, err := pgconn.ConnectConfig(ctx, l.direct)
	if err != nil {
		return false, err
	}
	defer conn.Close(ctx)
	results, err := conn.Exec(ctx, query).ReadAll()
	return err == nil && len(results[0].Rows) > 0, err
}
