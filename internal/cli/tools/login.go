package tools

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/url"
	"strings"
	"time"

	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/browser"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/mcp"
	"fruxon/internal/tool/oauth"
)

const (
	personsPatience = 10 * time.Minute
	driversPatience = 90 * time.Second // Drivers stop a command after about two minutes.
)

type loginInput struct {
	Name              string        `arg:"name" help:"A tool with an address."`
	Wait              bool          `flag:"wait" help:"Finish the login that was begun last, by waiting for a browser on this machine."`
	Redirect          string        `flag:"redirect" value:"ADDRESS" help:"Finish it with the address at which the browser ended; - reads that from standard input."`
	Timeout           time.Duration `flag:"timeout" value:"TIME" help:"Stop waiting for the browser after this long, with exit 14. Left out, 10 minutes, or 90 s with --wait."`
	NoBrowser         bool          `flag:"no-browser" help:"Show a person the address, and open nothing."`
	ClientCredentials bool          `flag:"client-credentials" help:"Log in as a machine, with no browser. Runs read the secret from <TOOL>_CLIENT_SECRET."`
	ClientID          string        `flag:"client-id" value:"ID" help:"A client that you registered. Its secret, if any, is <TOOL>_CLIENT_SECRET."`
	Stdin             bool          `flag:"stdin" help:"Read the client's secret from standard input instead, and keep it in the keychain."`
	ClientMetadata    string        `flag:"client-metadata" value:"URL" help:"The https address of your Client ID Metadata Document, for a server that takes one."`
	Issuer            string        `flag:"issuer" value:"URL" help:"Refuse any other authorization server."`
	Scopes            []string      `flag:"scope" value:"SCOPE" help:"Ask for this scope, in place of those that the server names."`
	Port              int           `flag:"port" value:"PORT" help:"The port in the redirect address http://127.0.0.1:PORT/callback. Left out, a free one."`
}

// LoggedIn describes a login. It holds no token.
type LoggedIn struct {
	Tool     string   `json:"tool"`
	Issuer   string   `json:"issuer"`
	ClientID string   `json:"clientId"`
	Grant    string   `json:"grant" jsonschema:"enum=authorization_code,enum=client_credentials"`
	Scopes   []string `json:"scopes"`
}

// handOver is the details of exit 16.
type handOver struct {
	URL         string `json:"url"`
	RedirectURI string `json:"redirectUri"`
}

func loginCommand() command.Command {
	return command.Spec[loginInput, LoggedIn]{
		Path: "tools login", Summary: "Log in to a tool's server with OAuth.", Effect: command.Write,
		Help: "A person gets a browser. A program gets exit 16, with the address to hand over in details.url, " +
			"and finishes with --wait or --redirect. Tokens go to the keychain, and runs renew them.",
		Guard: &command.Guard{When: "a person must approve in a browser", Bypass: "--client-credentials"},
		Examples: []command.Example{
			{
				Command:     "fruxon tools login wiki --client-credentials --client-id ci",
				Description: "Log in from CI, with WIKI_CLIENT_SECRET exported",
			},
		},
		Run: logIn,
		IDs: func(done LoggedIn) []string { return []string{done.Tool} },
		Text: func(p *render.Printer, done LoggedIn) {
			p.Fields("Logged in to", done.Tool, "Through", done.Issuer, "Client", done.ClientID, "Scopes", done.Scopes)
		},
	}
}

func logIn(c *command.Call, in loginInput) (LoggedIn, error) {
	if err := in.check(); err != nil {
		return LoggedIn{}, err
	}
	login, err := openLogin(c, in.Name)
	if err != nil {
		return LoggedIn{}, err
	}
	var client catalog.Client
	if in.finishes() {
		client, err = finishLogin(c, login, in)
	} else {
		client, err = beginLogin(c, login, in)
	}
	if err != nil {
		return LoggedIn{}, err
	}
	done := LoggedIn{
		Tool: in.Name, Issuer: client.Issuer, ClientID: client.ID, Grant: "authorization_code", Scopes: append([]string{}, client.Scopes...),
	}
	if in.ClientCredentials {
		done.Grant = "client_credentials"
	}
	// A token is of no use until the tool's own server takes it.
	set := mcp.StartNow(c.Ctx, login.Catalog, []string{in.Name})
	defer set.Close()
	if err := set.Ensure(c.Ctx, in.Name); err != nil {
		failure := *exitcode.From(err)
		failure.Message = "The login is stored, but the tool did not start with it. " + failure.Message
		return LoggedIn{}, &failure
	}
	return done, nil
}

func (in loginInput) finishes() bool { return in.Wait || in.Redirect != "" }

func (in loginInput) check() error {
	conflict := func(message string) error {
		return exitcode.New(exitcode.Usage, "conflicting_flags", "%s", message).WithHint("See: fruxon tools login --help")
	}
	forBrowser := in.ClientMetadata != "" || in.Port != 0
	begins := forBrowser || in.ClientCredentials || in.ClientID != "" || in.Stdin || in.Issuer != "" || len(in.Scopes) > 0
	document, err := url.Parse(in.ClientMetadata)
	switch {
	case in.finishes() && begins, in.Wait && in.Redirect != "":
		return conflict("--wait and --redirect each finish a login that has been begun, and take no other option for it.")
	case in.ClientCredentials && forBrowser:
		return conflict("--port and --client-metadata are for a login in a browser.")
	case in.Stdin && in.ClientID == "":
		return conflict("--stdin reads the secret of the client that --client-id names.")
	case in.Port < 0 || in.Port > math.MaxUint16:
		return exitcode.New(exitcode.Validation, "invalid_port", "%d is not a port.", in.Port).WithHint("Give one from 1 to 65535.")
	case in.ClientMetadata != "" && (err != nil || document.Scheme != "https" || len(document.Path) < 2):
		return exitcode.New(exitcode.Validation, "invalid_url", "--client-metadata is not an https address with a path.").
			WithHint("Give the address at which you publish the document.")
	}
	return nil
}

func openLogin(c *command.Call, name string) (oauth.Login, error) {
	toolCatalog, tool, err := openTool(c, name)
	switch {
	case err != nil:
	case tool.URL == "":
		err = exitcode.New(exitcode.Validation, oauth.ReasonNoOAuth,
			"The tool %s is a program, and only one with an address has a login.", name).
			WithHint("Store its keys with: fruxon tools secret set %s NAME --stdin", name)
	case !tool.CanLogIn():
		err = exitcode.New(exitcode.Validation, oauth.ReasonNoOAuth, "The tool %s sends an Authorization header of its own.", name).
			WithHint("To log in instead, add it again with --replace and without that --header.")
	}
	return oauth.Login{Catalog: toolCatalog, Tool: tool}, err
}

func beginLogin(c *command.Call, login oauth.Login, in loginInput) (catalog.Client, error) {
	options := oauth.Options{ClientID: in.ClientID, MetadataURL: in.ClientMetadata, Issuer: in.Issuer, Scopes: in.Scopes, Port: in.Port}
	if in.Stdin {
		secret, err := c.ReadStdin()
		if err != nil {
			return catalog.Client{}, err
		}
		if options.Secret = strings.TrimSpace(string(secret)); options.Secret == "" || len(secret) > catalog.LongestSecret {
			return catalog.Client{}, exitcode.New(exitcode.Validation, "invalid_secret",
				"The secret is empty, or is over %d KiB.", catalog.LongestSecret>>10).
				WithHint("Check what is piped in.")
		}
	}
	challenge, err := mcp.Challenge(c.Ctx, login.Catalog, login.Tool)
	if err != nil {
		return catalog.Client{}, err
	}
	if in.ClientCredentials {
		return login.AsMachine(c.Ctx, challenge, options)
	}
	pending, err := login.Begin(c.Ctx, challenge, options)
	if err != nil {
		return catalog.Client{}, err
	}
	if c.RequirePerson("", "") != nil {
		return catalog.Client{}, exitcode.New(exitcode.Interactive, "needs_a_person",
			"A person must approve the login to the tool %s at %s", in.Name, pending.Address).
			WithHint("Hand over that address. %s With no person, use --client-credentials.", howToFinish(in.Name)).
			WithDetails(handOver{URL: pending.Address, RedirectURI: pending.Redirect})
	}
	login.Tool.Login.Stored = true // As Begin has recorded.
	return awaitBrowser(c, login, pending, cmp.Or(in.Timeout, personsPatience), func() {
		// A notice, unlike progress, is shown with every output format.
		c.Notice(command.Notice{
			Reason: "approve_login", Message: "Approve the login at " + pending.Address,
			Hint: "If the browser is on another machine, press Ctrl-C, and give the address at which it ends to --redirect.",
		})
		if !in.NoBrowser {
			browser.Open(pending.Address)
		}
	})
}

func howToFinish(name string) string {
	return "If the browser is on this machine, run `fruxon tools login " + name + " --wait` now. " +
		"Otherwise it ends on a page that does not load: give that page's address to `fruxon tools login " + name + " --redirect 'ADDRESS'`."
}

func finishLogin(c *command.Call, login oauth.Login, in loginInput) (catalog.Client, error) {
	pending, err := login.Waiting(c.Ctx)
	if err != nil {
		return catalog.Client{}, err
	}
	if in.Wait {
		return awaitBrowser(c, login, pending, cmp.Or(in.Timeout, driversPatience), func() {
			c.Notice(command.Notice{
				Reason: "waiting", Message: "Waiting for the browser.", Hint: "If it already shows a page that did not load, reload that.",
			})
		})
	}
	address := in.Redirect
	if address == "-" {
		piped, err := c.ReadStdin()
		if err != nil {
			return catalog.Client{}, err
		}
		address = string(piped)
	}
	address, _, _ = strings.Cut(strings.TrimSpace(address), "#")
	_, query, _ := strings.Cut(address, "?")
	answer, _ := url.ParseQuery(query) // Finish names what is missing.
	return login.Finish(c.Ctx, pending, answer)
}

func awaitBrowser(
	c *command.Call, login oauth.Login, pending oauth.Pending, patience time.Duration, listening func(),
) (catalog.Client, error) {
	waiting, cancel := context.WithTimeout(c.Ctx, patience)
	defer cancel()
	answer, err := pending.Await(waiting, listening)
	if errors.Is(err, context.DeadlineExceeded) {
		err = exitcode.New(exitcode.Server, "timeout", "No browser came within %s. The login still waits.", patience).
			WithHint("%s", howToFinish(login.Tool.Name)).AsRetryable()
	}
	if err != nil {
		return catalog.Client{}, err
	}
	return login.Finish(c.Ctx, pending, answer)
}
