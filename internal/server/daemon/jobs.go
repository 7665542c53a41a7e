package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"fruxon/internal/exitcode"
	"fruxon/internal/server"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/runs"
)

const (
	// handOnLimit is how long interrupted runs have to save their state.
	handOnLimit = 4 * time.Second
	// sweepsPerLease bounds how late a stale lease is noticed.
	sweepsPerLease = 10
)

// runJob offers a run to whichever replica is free.
type runJob struct{ runs.Ticket }

func (runJob) Kind() string { return "run" }

// jobs is one replica's share of the work.
type jobs struct {
	runner *runner.Runner
	logger *slog.Logger
	client *river.Client[pgx.Tx]
	// working is the context of every run. River's own would end them without saying why.
	working   context.Context
	interrupt context.CancelCauseFunc
}

// startJobs returns an app whose detached runs are shared with every replica on the PostgreSQL at address, until stop is called.
func startJobs(ctx context.Context, options server.Options, address string, logger *slog.Logger) (_ *server.App, stop func(context.Context) error, err error) {
	limit, err := leaseLimit(os.Getenv("FRUXON_LEASE_SECONDS"))
	if err != nil {
		return nil, nil, err
	}
	options.Runs.DB.WaitOut(limit, logger)
	pool, err := queuePool(ctx, options.Runs.DB, address)
	if err != nil {
		return nil, nil, err
	}
	defer func() {
		if err != nil {
			pool.Close()
			err = fmt.Errorf("cannot start the job queue: %w", err)
		}
	}()
	if err := migrateQueue(ctx, pool, logger); err != nil {
		return nil, nil, err
	}
	workers := river.NewWorkers()
	client, err := newQueue(pool, workers, logger)
	if err != nil {
		return nil, nil, err
	}
	options.Detach = offerTo(client)
	app := server.NewApp(options)
	lasting := context.WithoutCancel(ctx)
	working, interrupt := context.WithCancelCause(lasting)
	j := &jobs{runner: app.Runner, logger: logger, client: client, working: working, interrupt: interrupt}
	river.AddWorker(workers, river.WorkFunc(j.work))
	if err := client.Start(lasting); err != nil {
		return nil, nil, err
	}
	sweeping, stopSweeping := context.WithCancel(lasting)
	go j.sweep(sweeping, limit)
	return app, func(ctx context.Context) error {
		stopSweeping()
		err := j.leave(ctx)
		if err == nil { // Otherwise a connection may still be in use, and Close would wait for it.
			pool.Close()
		}
		return err
	}, nil
}

// queuePool gives River connections that share the outages of database.
func queuePool(ctx context.Context, database *db.DB, address string) (*pgxpool.Pool, error) {
	// River's listener is rightly silent for 5 seconds between its pings.
	const quiet = 7 * time.Second
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		return nil, err
	}
	database.Watch(&config.ConnConfig.Config, quiet)
	config.PrepareConn = func(_ context.Context, conn *pgx.Conn) (bool, error) { return !db.Outdated(conn.PgConn()), nil }
	return pgxpool.NewWithConfig(ctx, config)
}

// leaseLimit reads how long a run may go without a heartbeat.
func leaseLimit(setting string) (time.Duration, error) {
	const shortest, longest = 2, 3600 // The shortest is four heartbeats.
	if setting == "" {
		return runs.LeaseLimit, nil
	}
	seconds, err := strconv.Atoi(setting)
	if err != nil || seconds < shortest || seconds > longest {
		return 0, exitcode.New(exitcode.Validation, "invalid_lease", "FRUXON_LEASE_SECONDS is %q, not a whole number from %d to %d.", setting, shortest, longest).
			WithHint("Correct it, or unset it for %s.", runs.LeaseLimit)
	}
	return time.Duration(seconds) * time.Second, nil
}

// migrateQueue makes River's tables. Replicas that start together take turns.
func migrateQueue(ctx context.Context, pool *pgxpool.Pool, logger *slog.Logger) error {
	// The lock ends with this connection. It is not the pool's, which may have only one.
	lock, err := pgx.ConnectConfig(ctx, pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer lock.Close(context.WithoutCancel(ctx))
	if _, err := lock.Exec(ctx, "SELECT pg_advisory_lock(hashtext('fruxon queue migrations'))"); err != nil {
		return err
	}
	migrator, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Logger: logger})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return err
}

func newQueue(pool *pgxpool.Pool, workers *river.Workers, logger *slog.Logger) (*river.Client[pgx.Tx], error) {
	// The runner's own queue bounds what runs at once, and keeps the leases of the rest.
	return river.NewClient(riverpgxv5.New(pool), &river.Config{
		Logger: logger, Workers: workers,
		Queues:        map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: river.QueueNumWorkersMax}},
		FetchCooldown: 20 * time.Millisecond,
		// A run takes as long as it takes, and only its lease says when it needs another try.
		JobTimeout: -1, MaxAttempts: 1,
	})
}

func offerTo(queue *river.Client[pgx.Tx]) func(context.Context, *runner.Runner, runs.Ticket) error {
	return func(ctx context.Context, r *runner.Runner, ticket runs.Ticket) error {
		// The run exists, whether or not its caller stays.
		ctx = context.WithoutCancel(ctx)
		if err := r.Runs.Release(ctx, ticket); err != nil {
			return err
		}
		// Of two jobs with one ticket, only the first gets the run.
		return r.Runs.DB.Retry(ctx, func() error {
			_, err := queue.Insert(ctx, runJob{ticket}, nil)
			return err
		})
	}
}

func (j *jobs) work(ctx context.Context, job *river.Job[runJob]) error {
	run, err := j.runner.Adopt(db.Outlasting(ctx), job.Args.Ticket)
	if err == nil {
		run(db.Outlasting(j.working))
	} else if exitcode.HasReason(err, runs.LeaseLost) {
		return nil // The run has ended, or another job has it.
	}
	return err
}

// sweep offers stale runs again. Every replica does so: River's periodic jobs
// come from its leader, and stop for a while when that is the one that died.
func (j *jobs) sweep(ctx context.Context, limit time.Duration) {
	ticker := time.NewTicker(limit / sweepsPerLease)
	defer ticker.Stop()
	for {
		found, err := j.runner.Rescue(ctx, limit)
		if err != nil && ctx.Err() == nil {
			j.logger.Error("cannot take over stale runs", "error", err)
		} else if found > 0 {
			j.logger.Warn("took over stale runs", "count", found)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// leave takes no more jobs, and hands on the runs that have not ended when grace does.
func (j *jobs) leave(grace context.Context) error {
	err := j.client.Stop(grace)
	j.interrupt(runner.ErrShutdown)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(grace), handOnLimit)
	defer cancel()
	if err == nil {
		return j.runner.Runs.ReleaseAll(ctx)
	}
	select {
	case <-j.client.Stopped():
		return j.runner.Runs.ReleaseAll(ctx)
	case <-ctx.Done():
		return errors.New("some runs did not stop; they go on elsewhere once their leases are stale")
	}
}
