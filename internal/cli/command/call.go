package command

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"fruxon/internal/agentmode"
	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/base/document"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/ndjson"
)

// Call is a running command's only link to the outside.
type Call struct {
	Ctx    context.Context
	Getenv func(string) string
	// Workspace and BaseURL are the global options, as given.
	Workspace, BaseURL string

	app    *App
	driver agentmode.Driver
	out    *output
	stream *ndjson.Stream
	client *client.Client
	yes    bool
	debug  bool
	stdin  []byte
	guest  *GuestRequest

	moreCleanup atomic.Int64 // A time.Duration.
}

// Home is the folder that holds this user's state. It may not exist yet.
func (c *Call) Home() (string, error) {
	if home := c.Getenv("FRUXON_HOME"); home != "" {
		return filepath.Abs(home)
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", exitcode.New(exitcode.Validation, "no_home", "There is no home folder to keep state in: %w.", err).WithHint("Set FRUXON_HOME.")
	}
	return filepath.Join(user, ".fruxon"), nil
}

// Client connects to the call's workspace.
func (c *Call) Client() (*client.Client, error) {
	if c.client == nil {
		connected, err := c.app.Connect(c)
		if err != nil {
			return nil, err
		}
		c.client = c.Observed(connected)
	}
	return c.client, nil
}

// Observed makes a client pass on its notices, and log its requests if --debug asks for that.
func (c *Call) Observed(workspace *client.Client) *client.Client {
	workspace.NotifyTo(func(notice api.Notice) { c.Notice(Notice(notice)) })
	if c.debug {
		workspace.LogTo(func(line client.DebugLine) { c.out.diagnostic(map[string]client.DebugLine{"debug": line}) })
	}
	return workspace
}

// Notice remarks on something that does not fail the command.
func (c *Call) Notice(notice Notice) { c.out.notice(notice) }

// Logger writes JSON lines to stderr, for a command that runs unattended.
func (c *Call) Logger() *slog.Logger { return slog.New(slog.NewJSONHandler(c.out.stderr, nil)) }

// ExtendCleanup gives the command that much longer to end once it is cancelled.
func (c *Call) ExtendCleanup(by time.Duration) { c.moreCleanup.Store(int64(by)) }

// AgentMode reports whether a program is driving.
func (c *Call) AgentMode() bool { return c.driver.Agent }

// Progress shows people how long work is going. Programs see none of it.
func (c *Call) Progress(show func(*render.Printer)) { show(c.out.aside) }

// Stream is where a streaming command emits its frames.
func (c *Call) Stream() *ndjson.Stream { return c.stream }

// Yes reports whether --yes was given.
func (c *Call) Yes() bool { return c.yes }

// Confirm goes on after --yes or a person's yes. consequence is a sentence that
// says what will happen; details, if not nil, go into the envelope.
func (c *Call) Confirm(consequence string, details any) error {
	return c.ConfirmOr(consequence, "Pass --yes to go ahead.", details)
}

// ConfirmOr is Confirm with a hint of the caller's own, which must name --yes.
func (c *Call) ConfirmOr(consequence, bypass string, details any) error {
	// Checked before --yes, so that every test of a command would catch it.
	if c.client != nil && c.client.HasWritten() {
		return errors.New("a guard was reached after a change had been made")
	}
	if c.yes {
		return nil
	}
	question := agentmode.Question{Text: render.Safe(consequence), Bypass: bypass, Details: details}
	if c.guest != nil {
		return c.guest.Confirm(question)
	}
	return c.driver.Confirm(c.Ctx, question)
}

// AskSecret reads a hidden line from a person. bypass says what a program does instead.
func (c *Call) AskSecret(prompt, bypass string) (string, error) {
	return c.driver.AskSecret(c.Ctx, agentmode.Question{Text: render.Safe(prompt), Bypass: bypass})
}

// Editor returns the function that lets a person edit text, or exit 16 if none is there.
func (c *Call) Editor(bypass string) (func(text string) (string, error), error) {
	question := agentmode.Question{Text: "--edit needs a person at a terminal.", Bypass: bypass}
	edit := func(text string) (string, error) { return c.driver.Edit(c.Ctx, question, text) }
	return edit, c.driver.Require(question)
}

// ReadStdin reads all of standard input. Call it only when a flag asked for that.
func (c *Call) ReadStdin() ([]byte, error) {
	if c.stdin != nil {
		return nil, exitcode.New(exitcode.Validation, "stdin_used_twice", "Two options both read standard input.").
			WithHint("Put one of the two in a file.")
	}
	if c.guest != nil {
		if c.guest.Body == nil {
			return nil, noStdin()
		}
		data, err := document.ReadAll("body", bytes.NewReader(c.guest.Body))
		c.stdin = data
		return data, err
	}
	if agentmode.IsTerminal(c.driver.Stdin) {
		question := agentmode.Question{Text: "Standard input is a terminal, so reading it would wait for a person.", Bypass: "Pipe the input in, or name a file."}
		if err := c.driver.Require(question); err != nil {
			return nil, err
		}
		fmt.Fprintln(c.out.stderr, "Reading standard input; end it with Ctrl-D.")
	}
	data, err := agentmode.Interruptible(c.Ctx, func() ([]byte, error) { return document.ReadAll(stdinName, c.driver.Stdin) })
	c.stdin = data
	return data, err
}

const stdinName = "standard input"

// ReadFile reads a file that the user named, or standard input for "-".
func (c *Call) ReadFile(path string) (name string, data []byte, err error) {
	if path == "-" {
		data, err = c.ReadStdin()
		if c.guest != nil {
			return "body", data, err
		}
		return stdinName, data, err
	}
	data, err = agentmode.Interruptible(c.Ctx, func() ([]byte, error) { return document.ReadFile(path) })
	return path, data, err
}

// ReadDocument reads a JSON or YAML file that the user named, or standard input for "-".
func (c *Call) ReadDocument(path string) (*document.Document, error) {
	name, data, err := c.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return document.Parse(name, data)
}

// Do calls one operation of the call's workspace.
func Do[Req, Resp any](c *Call, op api.Op[Req, Resp], request Req) (Resp, error) {
	workspace, err := c.Client()
	if err != nil {
		return *new(Resp), err
	}
	return client.Do(c.Ctx, workspace, op, request)
}

// Each turns a function of one item into one of a list, for a list command's IDs or table rows.
func Each[T, U any](convert func(T) U) func([]T) []U {
	return func(items []T) []U {
		converted := make([]U, len(items))
		for i, item := range items {
			converted[i] = convert(item)
		}
		return converted
	}
}
