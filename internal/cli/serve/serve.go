// Package serve declares the commands that run a server and give it its first key.
package serve

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"fruxon/internal/base/lazy"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/workspace"
	"fruxon/internal/ndjson"
)

// CutOffLimit is how long runs have to save their state once the grace period is over.
const CutOffLimit = 6 * time.Second

// Host runs servers. Only main knows one, so no command can reach past the API.
type Host interface {
	// Serve calls ready once it takes requests, and returns when ctx has ended and it has shut down.
	Serve(ctx context.Context, settings Settings, ready func(url, address string) error) error
	// Bootstrap returns a new admin key of the site's workspace.
	Bootstrap(ctx context.Context, site Site, user string, force bool) (FirstKey, error)
	// Allow changes what the site's workspace may use of this machine, and returns all that it then may.
	Allow(ctx context.Context, site Site, add, withdraw Names) (Allowances, error)
}

// Site is a workspace and where it is kept.
type Site struct {
	Home, Name string
	Database   string // Empty for the database of the local workspace.
}

// Settings is all that a server is told.
type Settings struct {
	Site
	Options
	Retention time.Duration // Zero keeps every run.
	Version   string
	Getenv    func(string) string
	Logger    *slog.Logger
}

// Options says how a server meets the network.
type Options struct {
	Listen    string        `flag:"listen" value:"ADDR" default:"127.0.0.1:8417" help:"The host and port to listen on. Port 0 picks a free one."`
	TLSCert   string        `flag:"tls-cert" value:"FILE" help:"Serve HTTPS with this PEM certificate chain."`
	TLSKey    string        `flag:"tls-key" value:"FILE" help:"The certificate's PEM private key."`
	AllowHTTP bool          `flag:"allow-http" help:"Serve plain HTTP beyond loopback, as behind a proxy that ends TLS."`
	PublicURL string        `flag:"public-url" value:"URL" help:"The address that clients use, if it is not the one listened on."`
	Rate      int           `flag:"rate" default:"1000" min:"1" help:"Requests a second for each key, and for each address without one. A burst may be five times that."`
	MaxBody   int           `flag:"max-body" value:"BYTES" default:"67108864" min:"1" help:"The largest request body. It can only be lowered."`
	MaxRuns   int           `flag:"max-runs" min:"1" help:"How many runs go on at once; the rest wait. Default: what the machine's open files and memory allow."`
	MaxQueued int           `flag:"max-queued" default:"1000" min:"1" help:"How many runs may wait. One more is refused with 429."`
	Grace     time.Duration `flag:"grace" value:"DURATION" default:"5s" help:"How long runs may go on after SIGINT or SIGTERM."`
}

type siteInput struct {
	Name     string `flag:"name" value:"WORKSPACE" default:"team" help:"The workspace's name for those who sign in."`
	Database string `flag:"database" value:"URL" help:"A postgres:// address or a SQLite file. Default: FRUXON_DATABASE_URL, else the data of local."`
}

var workspaceName = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)

func (in siteInput) site(c *command.Call) (Site, error) {
	if in.Name == workspace.Local || len(in.Name) > 63 || !workspaceName().MatchString(in.Name) {
		return Site{}, exitcode.New(exitcode.Validation, "invalid_workspace_name", "A served workspace cannot be named %q.", in.Name).
			WithHint("Pass --name with up to 63 letters, digits, - and _, other than local.")
	}
	home, err := c.Home()
	return Site{Home: home, Name: in.Name, Database: cmp.Or(in.Database, c.Getenv("FRUXON_DATABASE_URL"))}, err
}

type serveInput struct {
	siteInput
	Options
	Retain string `flag:"retain" value:"AGE" help:"Delete runs that ended longer ago than this, such as 30d. Left out, all are kept."`
}

// Listening says that the server takes requests.
type Listening struct {
	URL       string `json:"url"` // What clients pass as --base-url.
	Workspace string `json:"workspace"`
	Address   string `json:"address"` // The host and port listened on.
}

func (Listening) FrameType() string { return "start" }

// Commands returns serve and its subcommands.
func Commands(version string, host Host) []command.Command {
	return []command.Command{
		command.Spec[serveInput, command.Streamed]{
			Path: "serve", Summary: "Serve the API to a team.", Effect: command.Spends,
			Help:     "It runs until SIGINT or SIGTERM, fires schedules and takes webhooks. The first line of stdout has its url and workspace; stderr has JSON logs. fruxon serve bootstrap makes the first key.",
			Examples: []command.Example{{Command: "fruxon serve --name team", Description: "Share the local workspace on loopback"}},
			Stream:   &command.Stream{Frames: []ndjson.Frame{Listening{}, ndjson.Stopped{}, ndjson.Error{}}, OutlivesReader: true},
			Run: func(c *command.Call, in serveInput) (command.Streamed, error) {
				return command.Streamed{}, serve(c, in, version, host)
			},
		},
		bootstrapCommand(host), allowCommand(host), disallowCommand(host), allowancesCommand(host),
	}
}

func serve(c *command.Call, in serveInput, version string, host Host) error {
	site, err := in.site(c)
	if err != nil {
		return err
	}
	c.ExtendCleanup(in.Grace)
	settings := Settings{Site: site, Options: in.Options, Version: version, Getenv: c.Getenv, Logger: c.Logger()}
	if in.Retain != "" {
		if settings.Retention, err = command.ParseAge("--retain", in.Retain); err != nil {
			return err
		}
	}
	err = host.Serve(c.Ctx, settings, func(url, address string) error {
		return c.Stream().Emit(Listening{URL: url, Workspace: site.Name, Address: address})
	})
	if err == nil {
		_ = c.Stream().Emit(ndjson.Stopped{}) // Whoever started it may have read only the first line.
	}
	return err
}

type bootstrapInput struct {
	siteInput
	User  string `flag:"user" default:"owner" help:"Whose key it is."`
	Force bool   `flag:"force" help:"Add an admin key although the workspace has keys, as when the last one is lost."`
}

// FirstKey is the admin key that opens a workspace.
type FirstKey struct {
	Workspace string `json:"workspace"`
	ID        string `json:"id"`
	User      string `json:"user"`
	Token     string `json:"token"` // Shown only here.
}

func bootstrapCommand(host Host) command.Command {
	return command.Spec[bootstrapInput, FirstKey]{
		Path: "serve bootstrap", Summary: "Make a workspace's first admin key.", Effect: command.Write,
		Help:     "It opens the database itself, so it needs no key and no running server. In the default database, the key is one of local.",
		Examples: []command.Example{{Command: "fruxon serve bootstrap --name acme --database team.db", Description: "Create a workspace in a database of its own"}},
		Run: func(c *command.Call, in bootstrapInput) (FirstKey, error) {
			site, err := in.site(c)
			if err != nil {
				return FirstKey{}, err
			}
			return host.Bootstrap(c.Ctx, site, in.User, in.Force)
		},
		Text: func(p *render.Printer, key FirstKey) {
			p.Line("The admin key of %s in %s, shown only now:", key.User, key.Workspace)
			p.Line("%s", key.Token)
		},
	}
}
