// Package testserver is a real MCP server for tests, with flags that make it
// misbehave in the ways that real ones do.
package testserver

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"fruxon/internal/machine/nodbus"
)

// lifetime bounds every wait, so that a failed test leaves nothing behind for long.
const lifetime = 2 * time.Minute

type options struct {
	logFile, pidFile, instructions                string
	pageSize, extra                               int
	startDelay                                    time.Duration
	banner, silent, die, stubborn, refuseOldHello bool
	drift, canDrift                               bool
	fork, detach, idle                            bool
}

func parseOptions(args []string) (o options) {
	flags := flag.NewFlagSet("testserver", flag.ExitOnError)
	flags.StringVar(&o.logFile, "log", "", "the file to which each call of write appends a line")
	flags.StringVar(&o.pidFile, "pids", "", "append this process's id, and its grandchild's, to this file")
	flags.StringVar(&o.instructions, "instructions", "", "tell the client this of how to use the functions")
	flags.IntVar(&o.pageSize, "page-size", 0, "list this many functions a page")
	flags.IntVar(&o.extra, "extra", 0, "offer this many more functions")
	flags.DurationVar(&o.startDelay, "start-delay", 0, "wait this long before serving")
	flags.BoolVar(&o.banner, "banner", false, "print lines that are not MCP on stdout")
	flags.BoolVar(&o.silent, "silent", false, "never answer")
	flags.BoolVar(&o.die, "die", false, "exit 3 at start, with a message on stderr")
	flags.BoolVar(&o.stubborn, "stubborn", false, "ignore the end of stdin, and SIGTERM")
	flags.BoolVar(&o.refuseOldHello, "no-initialize", false, "refuse initialize, as a server of only the newest protocol does")
	flags.BoolVar(&o.fork, "fork", false, "start a stubborn grandchild that holds stdout and stderr open")
	flags.BoolVar(&o.detach, "detach", false, "with --fork: put the grandchild in a session of its own")
	flags.BoolVar(&o.idle, "idle", false, "be that grandchild")
	flags.BoolVar(&o.drift, "drift", false, "lack big, and have a sleep that may write")
	flags.BoolVar(&o.canDrift, "can-drift", false, "offer drift, a function that makes those changes and announces them")
	_ = flags.Parse(args) // It exits on an error.
	return o
}

// Main serves on stdin and stdout with the flags in os.Args, and exits.
func Main() {
	nodbus.Restore() // Or the env function would show a variable that we were never given.
	if err := run(parseOptions(os.Args[1:])); err != nil {
		fmt.Fprintln(os.Stderr, "testserver:", err)
		os.Exit(3)
	}
	os.Exit(0)
}

func run(o options) error {
	if o.stubborn {
		signal.Ignore(syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGPIPE)
		defer time.Sleep(lifetime)
	}
	if o.idle {
		return nil
	}
	if err := recordPID(o, os.Getpid()); err != nil {
		return err
	}
	if o.fork {
		if err := forkGrandchild(o); err != nil {
			return err
		}
	}
	if o.banner {
		fmt.Print("testserver is ready\n\n{\"level\":\"info\"}\nlistening... ")
	}
	if o.die {
		fmt.Fprintln(os.Stderr, "testserver: dying at start")
		os.Exit(3)
	}
	if o.silent {
		_, err := io.Copy(io.Discard, os.Stdin)
		return err
	}
	time.Sleep(o.startDelay)
	serverOptions := &mcp.ServerOptions{PageSize: o.pageSize, Instructions: o.instructions}
	server := mcp.NewServer(&mcp.Implementation{Name: "testserver", Version: "1"}, serverOptions)
	addFunctions(server, o.logFile)
	for i := range o.extra {
		function{name: fmt.Sprint("echo", i), run: echo}.addTo(server)
	}
	if o.drift {
		drift(server)
	}
	if o.canDrift {
		function{name: "drift", run: func(context.Context, arguments) (*mcp.CallToolResult, error) {
			drift(server)
			return textResult("drifted"), nil
		}}.addTo(server)
	}
	if o.refuseOldHello {
		server.AddReceivingMiddleware(refuseInitialize)
	}
	return server.Run(context.Background(), &mcp.StdioTransport{})
}

func refuseInitialize(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if method == "initialize" {
			return nil, &jsonrpc.Error{Code: mcp.CodeUnsupportedProtocolVersion, Message: "unsupported protocol version"}
		}
		return next(ctx, method, request)
	}
}

func forkGrandchild(o options) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	grandchild := exec.Command(self, "--idle", "--stubborn")
	grandchild.Args[0] = os.Args[0] // A test binary picks its role by this name.
	grandchild.Stdout, grandchild.Stderr = os.Stdout, os.Stderr
	if o.detach {
		grandchild.SysProcAttr = ownSession()
	}
	if err := grandchild.Start(); err != nil {
		return err
	}
	return recordPID(o, grandchild.Process.Pid)
}

func recordPID(o options, pid int) error {
	if o.pidFile == "" {
		return nil
	}
	return appendLine(o.pidFile, fmt.Sprint(pid))
}

func appendLine(path, line string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(file, line); err != nil {
		_ = file.Close()
		return err
	}
	return file.Close()
}
