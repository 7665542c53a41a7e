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
	"fruxon/internal/server/runner"
	"fruxon/internal/server/store/runs"
)

const (
	// runWorkers is how many runs one replica holds at once. The rest wait in the queue.
	runWorkers = 2000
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

// startJobs shares r's detached runs with every replica on the PostgreSQL at
// address, until stop is called. It changes r, so it comes before r's routes are made.
func startJobs(ctx context.Context, r *runner.Runner, address string, logger *slog.Logger) (stop func(context.Context) error, err error) {
	limit, err := leaseLimit(os.Getenv("FRUXON_LEASE_SECONDS"))
	if err != nil {
		return nil, err
	}
	pool, err := pgxpool.New(ctx, address)
	if err != nil {
		return nil, err
	}
	lasting := context.WithoutCancel(ctx)
	j := &jobs{runner: r, logger: logger}
	j.working, j.interrupt = context.WithCancelCause(lasting)
	r.Detach, r.Runs.Replicated = j.offer, true
	if err = migrateQueue(ctx, pool, logger); err == nil {
		err = j.join(lasting, pool)
	}
	if err != nil {
		pool.Close()
		return nil, fmt.Errorf("cannot start the job queue: %w", err)
	}
	sweeping, stopSweeping := context.WithCancel(lasting)
	go j.sweep(sweeping, limit)
	return func(ctx context.Context) error {
		stopSweeping()
		err := j.leave(ctx)
		if err == nil { // Otherwise a connection may still be in use, and Close would wait for it.
			pool.Close()
		}
		return err
	}, nil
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

func (j *jobs) join(ctx context.Context, pool *pgxpool.Pool) (err error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(j.work))
	j.client, err = river.NewClient(riverpgxv5.New(pool), &river.Config{
		Logger: j.logger, Workers: workers,
		Queues:        map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: runWorkers}},
		FetchCooldown: 20 * time.Millisecond,
		// A run takes as long as it takes, and only its lease says when it needs another try.
		JobTimeout: -1, MaxAttempts: 1,
	})
	if err != nil {
		return err
	}
	return j.client.Start(ctx)
}

func (j *jobs) offer(ctx context.Context, ticket runs.Ticket) error {
	// The run exists, whether or not its caller stays.
	ctx = context.WithoutCancel(ctx)
	err := j.runner.Runs.Release(ctx, ticket)
	if err == nil {
		_, err = j.client.Insert(ctx, runJob{ticket}, nil)
	}
	return err
}

func (j *jobs) work(ctx context.Context, job *river.Job[runJob]) error {
	run, err := j.runner.Adopt(ctx, job.Args.Ticket)
	if err == nil {
		run(j.working)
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
