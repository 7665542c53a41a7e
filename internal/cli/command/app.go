package command

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"reflect"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"fruxon/internal/agentmode"
	"fruxon/internal/api/client"
	"fruxon/internal/base/buildinfo"
	"fruxon/internal/base/stack"
	"fruxon/internal/exitcode"
	"fruxon/internal/ndjson"
)

// App is the whole command line.
type App struct {
	Version  string
	Commands []Command
	// Schemas holds the generated files that SchemaFiles names.
	Schemas fs.FS
	// Connect opens the call's workspace. It runs at most once a call.
	Connect func(*Call) (*client.Client, error)
}

// Process is what the operating system gives a command.
type Process struct {
	Args                  []string // Without the program's name.
	Stdin, Stdout, Stderr *os.File
	Getenv                func(string) string
}

// cleanupLimit is how long a cancelled command has to save its state and stop its tools.
const cleanupLimit = 8 * time.Second

func (a *App) tree() tree { return append(a.discovery(), a.Commands...) }

// Run runs one command line, and returns its exit code.
func (a *App) Run(ctx context.Context, process Process) exitcode.Code {
	commands := a.tree()
	l, err := commands.parse(process.Args)
	driver := agentmode.Driver{Agent: agentmode.Detect(process.Getenv), Stdin: process.Stdin, Stderr: process.Stderr, Getenv: process.Getenv}
	call := &Call{Ctx: ctx, Getenv: process.Getenv, app: a, driver: driver, out: newOutput(process, driver.Agent, l)}
	if err == nil {
		finished := make(chan error, 1)
		go func() {
			stack.Reserve()
			finished <- call.runAndClean(commands, l)
		}()
		err = call.await(ctx, finished)
	}
	if err == nil {
		return exitcode.OK
	}
	failure := exitcode.From(err)
	call.out.failure(failure)
	return failure.Code
}

// await gives up on a cancelled command that is stuck, as on a pipe that nobody reads.
func (c *Call) await(ctx context.Context, finished <-chan error) error {
	select {
	case err := <-finished:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-finished:
		return err
	case <-time.After(cleanupLimit + time.Duration(c.moreCleanup.Load())):
		return exitcode.Cancelled()
	}
}

func (c *Call) runAndClean(commands tree, l line) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = exitcode.Panicked(fault, debug.Stack())
		}
		if c.client != nil {
			c.client.Close()
		}
		if err != nil && c.stream != nil {
			c.stream.Fail(exitcode.From(err))
		}
	}()
	return c.run(commands, l)
}

func (c *Call) run(commands tree, l line) error {
	d := l.command
	if l.has("help") {
		commands.printHelp(c.out.screen, d)
		return c.out.stdout.err
	}
	if !l.has("version") {
		if err := commands.checkComplete(l); err != nil {
			return err
		}
	}
	bound, err := bind(l, reflect.TypeFor[globals]())
	if err != nil {
		return err
	}
	g := bound.(globals)
	c.Workspace, c.BaseURL = cmp.Or(c.Workspace, g.Workspace), g.BaseURL
	debugByDefault, _ := strconv.ParseBool(c.Getenv("FRUXON_DEBUG")) // Anything else is off.
	c.debug = g.Debug || debugByDefault && !l.has("debug")
	if c.yes, err = layerSwitch(l, "yes"); err != nil {
		return err
	}
	wantsSchema, err := layerSwitch(l, "schema")
	if err != nil {
		return err
	}
	if wantsSchema && d.body != nil {
		d = c.app.bodySchemaCommand(d)
	}
	if g.Version {
		if err := c.out.configure(g, d); err != nil {
			return err
		}
		return c.out.version(c.Ctx, buildinfo.Read())
	}
	in, err := bind(l, d.input)
	if err != nil {
		return err
	}
	if either, can := in.(Streaming); can && !either.Streams() {
		d.stream = nil
	}
	if err := c.out.configure(g, d); err != nil {
		return err
	}
	return c.execute(d, in)
}

// layerSwitch reads a switch that belongs to no input struct.
func layerSwitch(l line, name string) (bool, error) {
	word, found := l.value(name)
	if !found {
		return false, nil
	}
	on, err := strconv.ParseBool(strings.ToLower(word))
	if err != nil {
		return false, badValue("--"+name, word).WithHint("Pass --%s alone.", name)
	}
	return on, nil
}

func (c *Call) execute(d *declaration, in any) error {
	if d.confirm != nil {
		if err := c.Confirm(d.confirm(in), nil); err != nil {
			return err
		}
	}
	if d.stream != nil {
		c.stream = ndjson.NewStream(c.out.frames(c.Ctx, d.stream))
		if file, isFile := c.out.stdout.Writer.(*os.File); isFile && !d.stream.OutlivesReader {
			defer c.stopWithReader(file)()
		}
	}
	result, err := d.run(c, in)
	if err != nil && !errors.As(err, new(verdict)) {
		return err
	}
	if unwritten := c.out.result(c.Ctx, d, result); err == nil {
		return unwritten
	}
	return err
}

// stopWithReader cancels the call once nobody reads its stream.
func (c *Call) stopWithReader(stream *os.File) (release func()) {
	ctx, cancel := context.WithCancelCause(c.Ctx)
	c.Ctx = ctx
	go func() {
		if readerLeft(ctx, stream) {
			cancel(outputClosed(errors.New("its reader has gone")))
		}
	}()
	return func() { cancel(nil) }
}
