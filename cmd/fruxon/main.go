// Fruxon builds, runs, tests and debugs AI agents.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"fruxon/internal/api/client"
	"fruxon/internal/base/buildinfo"
	"fruxon/internal/base/heap"
	"fruxon/internal/base/tracecontext"
	"fruxon/internal/cli"
	"fruxon/internal/cli/command"
	"fruxon/internal/machine/keychain"
	"fruxon/internal/machine/nodbus"
	"fruxon/internal/server/daemon"
	"fruxon/internal/server/embedded"
	"fruxon/internal/tool/confine"
)

// engine gives the commands the two ways to run agents: in this process, and as a server.
type engine struct{ daemon.Host }

func (engine) OpenLocal(ctx context.Context, home, version string, getenv func(string) string) (*client.Client, error) {
	return embedded.Open(ctx, home, version, getenv)
}

func (engine) CheckLocal(ctx context.Context, home string) error { return embedded.Check(ctx, home) }

func main() { os.Exit(run()) }

func run() int {
	nodbus.Restore()
	heap.DelayFirstCollection()
	if exit, handled := keychain.RunHelper(os.Args[1:]); handled {
		return exit
	}
	if exit, handled := confine.RunHelper(os.Args[1:]); handled {
		return exit
	}
	// A closed stdout must be a failed write, which cleans up, and not a sudden death.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		<-stop
		cancel()
	}()
	if embedded.RunWorker(ctx, os.Args[1:], os.Getenv) {
		return 0
	}
	ctx = tracecontext.With(ctx, tracecontext.Parse(os.Getenv("TRACEPARENT"), os.Getenv("TRACESTATE")))
	process := command.Process{Args: os.Args[1:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv}
	return int(cli.App(buildinfo.Read().Version, engine{}).Run(ctx, process))
}
