// Package daemon is the server as a process: its database, socket, limits, clock and shutdown.
package daemon

import (
	"context"
	"log/slog"
	"net/http"
	"path/filepath"
	"time"

	"fruxon/internal/cli/serve"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/store/runs"
)

const (
	headerLimit    = 10 * time.Second
	uploadLimit    = 2 * time.Minute
	idleLimit      = 2 * time.Minute
	maxHeaderBytes = 64 << 10
	// lastFrames is how long those who follow a run have to read its end.
	lastFrames = 500 * time.Millisecond
)

// Host runs servers in this process.
type Host struct{}

// Serve answers requests until ctx ends.
func (Host) Serve(ctx context.Context, settings serve.Settings, ready func(url, address string) error) error {
	socket, err := listen(settings.Options)
	if err != nil {
		return err
	}
	defer socket.Close()
	store, err := openSite(ctx, settings.Site)
	if err != nil {
		return err
	}
	defer store.Close()
	owner := runs.NewOwner(filepath.Join(settings.Home, "owners"))
	defer owner.Close()
	r := runner.New(store.DB, owner, settings.Home, settings.Getenv)
	r.Background = true
	r.GuardNetwork()

	// Work outlives the signal by the grace period.
	working, cutOff := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cutOff(runner.ErrShutdown)
	p := &process{settings: settings, store: store, runner: r, cutOff: cutOff, stopJobs: func(context.Context) error { return nil }}
	if store.postgres {
		if p.stopJobs, err = startJobs(working, r, settings.Database, settings.Logger); err != nil {
			return err
		}
	} else {
		r.Detach = p.detachInto(working)
	}
	p.http = &http.Server{
		Handler: socket.asPublished(p.handler()), BaseContext: baseContext(working), TLSConfig: socket.tls,
		ReadHeaderTimeout: headerLimit, ReadTimeout: uploadLimit, IdleTimeout: idleLimit, MaxHeaderBytes: maxHeaderBytes,
		ErrorLog: slog.NewLogLogger(settings.Logger.Handler(), slog.LevelWarn),
	}
	defer p.shutDown()
	ctx, stopClock := context.WithCancel(ctx)
	defer stopClock()
	p.work.start(func() { p.keepTime(working, ctx.Done()) })
	failed := make(chan error, 1)
	go func() { failed <- socket.serve(p.http) }()

	url := socket.url()
	settings.Logger.Info("listening", "url", url, "workspace", settings.Name, "version", settings.Version)
	p.warnIfLocked(working)
	if err := ready(url, socket.Addr().String()); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return nil
	case err := <-failed:
		return exitcode.New(exitcode.Network, "listen_failed", "The server can take no more connections: %w.", err).WithHint("Start it again.")
	}
}

// process is one running server.
type process struct {
	settings serve.Settings
	store    site
	runner   *runner.Runner
	http     *http.Server
	work     activity // Runs, and requests that may change something.
	cutOff   context.CancelCauseFunc
	stopJobs func(context.Context) error
}

func (p *process) warnIfLocked(ctx context.Context) {
	if opened, err := p.store.hasKeys(ctx); err == nil && !opened {
		p.settings.Logger.Warn("the workspace has no key yet", "workspace", p.settings.Name, "hint", "fruxon serve bootstrap makes the first.")
	}
}

// shutDown stops listening, lets work finish for the grace period, and cuts off the rest, which stays resumable.
func (p *process) shutDown() {
	log := p.settings.Logger
	log.Info("stopping", "grace", p.settings.Grace.String())
	grace, endGrace := context.WithTimeout(context.Background(), p.settings.Grace)
	defer endGrace()
	last, giveUp := context.WithTimeout(context.Background(), p.settings.Grace+serve.CutOffLimit)
	defer giveUp()
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		if p.http.Shutdown(last) != nil {
			p.http.Close()
		}
	}()
	p.work.start(func() { // It hands on the runs that outlast the grace period.
		if err := p.stopJobs(grace); err != nil {
			log.Warn("jobs did not finish", "error", err)
		}
	})
	if p.work.wait(grace) {
		// What is left only reads, and a watch would never end by itself.
		select {
		case <-closed:
		case <-time.After(lastFrames):
		}
	} else {
		log.Warn("cutting off the runs that are left")
	}
	p.cutOff(runner.ErrShutdown)
	p.work.wait(last)
	<-closed
	log.Info("stopped")
}
