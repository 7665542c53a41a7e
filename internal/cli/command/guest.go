package command

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/agentmode"
	"fruxon/internal/api/client"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/ndjson"
)

// Offer is what a guest may use of one command.
type Offer struct {
	Flags []string
	Body  bool // The text of its --file can come with the request.
}

// Guest runs commands for a model that has no shell. It gets only what is
// offered, in one workspace, with no standard input and no --yes.
type Guest struct {
	app       App
	offers    map[string]Offer
	workspace string
	getenv    func(string) string
}

// Guest offers commands by their paths. connect opens the named workspace afresh.
func (c *Call) Guest(offers map[string]Offer, workspace string, connect func(*Call) (*client.Client, error)) *Guest {
	guest := &Guest{app: *c.app, offers: offers, workspace: workspace, getenv: c.Getenv}
	guest.app.Connect = connect
	return guest
}

// IsGuest reports whether the call was made through a Guest.
func (c *Call) IsGuest() bool { return c.guest != nil }

// Stdio is for a command that speaks a protocol of its own there.
func (c *Call) Stdio() (io.Reader, io.Writer, error) {
	if agentmode.IsTerminal(c.driver.Stdin) {
		return nil, nil, exitcode.New(exitcode.Interactive, "stdin_is_a_terminal", "This command talks to a program, and standard input is a terminal.").
			WithHint("Put it in that program's settings. Its --help shows how.")
	}
	return c.driver.Stdin, c.out.screen, nil
}

// GuestRequest is one command line of a guest's.
type GuestRequest struct {
	Command  string
	Args     []string
	Body     []byte
	ReadOnly bool
	// Confirm stands in for the person. Its error is the command's.
	Confirm func(agentmode.Question) error
	// Frame gets each frame of a stream, and Progress the lines that a person would see meanwhile.
	Frame    func(ndjson.Frame)
	Progress io.Writer
	Notice   func(Notice)
	Result   func(json.RawMessage)
}

// Line is the request as a person would type it.
func (r GuestRequest) Line() string {
	return shellescape.QuoteCommand(append([]string{"fruxon"}, r.words()...))
}

func (r GuestRequest) words() []string {
	return append(commandWords(r.Command), r.Args...)
}

func commandWords(command string) []string {
	return strings.Fields(strings.TrimPrefix(strings.TrimSpace(command)+" ", "fruxon "))
}

// Run runs the request. A result may come before a failure, as a verdict does.
func (g *Guest) Run(ctx context.Context, request GuestRequest) error {
	commands := g.app.tree()
	l, err := g.admit(commands, request)
	if err != nil {
		return err
	}
	sink := resultWriter(request.Result)
	call := &Call{
		Ctx: ctx, Getenv: g.getenv, Workspace: g.workspace, app: &g.app, guest: &request,
		driver: agentmode.Driver{Agent: true, Getenv: g.getenv},
		out: &output{
			format: "json", machine: true, guest: &request, stdout: &stdout{Writer: sink}, screen: io.Discard, stderr: io.Discard,
			json: render.JSON{Out: sink}, diagnostics: render.JSON{Out: io.Discard}, aside: render.NewPrinter(request.Progress, false),
		},
	}
	finished := make(chan error, 1)
	go func() { finished <- call.runAndClean(commands, l) }()
	return call.await(ctx, finished)
}

// resultWriter takes a result, which is written in one piece.
type resultWriter func(json.RawMessage)

func (take resultWriter) Write(document []byte) (int, error) {
	take(bytes.Clone(bytes.TrimSpace(document)))
	return len(document), nil
}

func (g *Guest) admit(commands tree, request GuestRequest) (line, error) {
	path := commandWords(request.Command)
	if _, err := commands.find(path); err != nil {
		return line{}, unknownPath(commands, path, err)
	}
	l, fault := commands.parse(request.words())
	d := l.command
	offer, offered := g.offers[d.path]
	switch {
	case !offered && !d.group:
		return l, notOffered(d.invocation())
	case d.group:
		return l, usageError("missing_command", "%s needs a command.", d.invocation()).WithHint("The describe tool lists them.")
	}
	for _, used := range l.options {
		switch name := used.param.name; {
		case name == "yes":
			return l, usageError("not_offered", "Only a person can say yes.").WithHint("Leave out --yes: the person is then asked.")
		case name == "help":
			return l, usageError("not_offered", "--help is not offered here.").WithHint("Use the describe tool.")
		case !offer.allows(name):
			return l, notOffered("--" + name)
		case name == "file" && request.Body != nil:
			return l, usageError("conflicting_flags", "body stands in for --file.").WithHint("Pass only one.")
		case name == "fields" && d.stream != nil:
			return l, usageError("not_offered", "--fields is not offered on a stream.").WithHint("Leave it out. For a run's outcome alone, pass --final.")
		case name == "file" && used.value == "-":
			return l, noStdin()
		}
	}
	switch {
	case exitcode.HasReason(fault, "unknown_flag"):
		return l, exitcode.From(fault).WithHint("Its flags: --%s.", strings.Join(append(slices.Clone(offer.Flags), "fields"), ", --"))
	case fault != nil:
		return l, fault
	case request.ReadOnly && d.effect != Read:
		return l, usageError("not_read_only", "%s is not a read command.", d.invocation()).WithHint("Use the run tool.")
	case request.Body != nil && !offer.Body:
		return l, usageError("unexpected_body", "%s takes no body.", d.invocation()).WithHint("Leave it out.")
	case request.Body != nil:
		l.give(l.values["file"], "-")
	}
	return l, nil
}

func (o Offer) allows(flag string) bool { return flag == "fields" || slices.Contains(o.Flags, flag) }

// unknownPath tells a misspelt command from one that has its arguments attached.
func unknownPath(commands tree, path []string, fault error) error {
	if l, _ := commands.parse(path); l.command.group {
		return fault
	}
	return usageError("unknown_command", "command holds more than a command's path.").WithHint(`Put arguments and flags in args, one word each: {"command":"agents get","args":["assistant"]}.`)
}

func notOffered(what string) error {
	return usageError("not_offered", "%s is not offered here.", what).WithHint("The describe tool shows what is. A person can run the rest in a terminal.")
}

func noStdin() error {
	return usageError("not_offered", "There is no standard input here.").WithHint("Name a file in the working folder or, in place of --file, pass body.")
}
