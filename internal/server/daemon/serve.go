// Package daemon is the server as a process: its database, socket, limits, clock and shutdown.
package daemon

import (
	"context"
	"log/slog"
	"net/http"
	"path/filepath"
	"runtime"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/base/tracecontext"
	"fruxon/internal/cli/serve"
	"fruxon/internal/exitcode"
	"fruxon/internal/server"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/store/runs"
)

const (
	headerLimit    = 10 * time.Second
	uploadLimit    = 2 * time.Minute
	idleLimit      = 2 * time.Minute
	ballastBytes   = 16 << 20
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
	// A quiet server keeps so little that it would collect garbage every few runs. This counts as kept, and is never touched.
	ballast := make([]byte, ballastBytes)
	defer runtime.KeepAlive(ballast)
	store, err := openSite(ctx, settings.Site)
	if err != nil {
		return err
	}
	defer store.Close()
	owner := runs.NewOwner(filepath.Join(settings.Home, "owners"))
	defer owner.Close()
	// A server's runs join their callers' traces, and not that of whatever started the server.
	ctx = tracecontext.With(ctx, tracecontext.Parent{})
	// Work outlives the signal by the grace period.
	working, cutOff := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cutOff(runner.ErrShutdown)
	p := &process{settings: settings, store: store, cutOff: cutOff, stopJobs: func(context.Context) error { return nil }}
	options := server.Options{
		Runs: runs.Store{DB: store.DB, Owner: owner, Replicated: store.postgres},
		Home: settings.Home, Getenv: settings.Getenv, Served: true, Detach: p.detachInto(working),
		Notify: func(notice api.Notice) {
			settings.Logger.Warn(notice.Message, "reason", notice.Reason, "hint", notice.Hint)
		},
	}
	files, memory := machineLimits()
	options.Capacity = capacityOf(settings.Options, files, memory)
	if !store.postgres {
		p.app = server.NewApp(options)
	} else if p.app, p.stopJobs, err = startJobs(working, options, settings.Database, settings.Logger); err != nil {
		return err
	}
	p.http = &http.Server{
		Handler: socket.asPublished(tracecontext.Joining(p.handler())), BaseContext: baseContext(working), TLSConfig: socket.tls,
		ReadHeaderTimeout: headerLimit, ReadTimeout: uploadLimit, IdleTimeout: idleLimit, MaxHeaderBytes: maxHeaderBytes,
		ErrorLog: slog.NewLogLogger(settings.Logger.Handler(), slog.LevelWarn),
	}
	p.handOnEvaluations = p.startEvaluations(working)
	defer p.app.Close()
	defer p.shutDown()
	ctx, stopClock := context.WithCancel(ctx)
	defer stopClock()
	p.work.start(func() { p.keepTime(working, ctx.Done()) })
	p.work.start(func() { p.retain(ctx) })
	failed := make(chan error, 1)
	go func() { failed <- socket.serve(p.http) }()

	url := socket.url()
	settings.Logger.Info("listening", "url", url, "workspace", settings.Name, "version", settings.Version)
	most := options.Capacity
	settings.Logger.Info("capacity", "max_runs", most.Runs, "max_tool_servers", most.Servers, "max_queued", most.Queued)
	p.warnIfLocked(working)
	if p.app.Runner.Spans.On() {
		settings.Logger.Info("sending spans")
	}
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
	app      *server.App
	http     *http.Server
	work     activity // Runs, and requests that may change something.
	cutOff   context.CancelCauseFunc
	stopJobs func(context.Context) error

	handOnEvaluations func(context.Context)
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
		p.handOnEvaluations(grace) // First, so that their runs are cancelled and not handed on too.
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
