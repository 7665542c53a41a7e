package tools

import (
	"slices"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/agentfile"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/market"
	"fruxon/internal/tool/source"
)

type installInput struct {
	Name       string   `arg:"name" optional:"true" help:"The tool, as its file names it, the agent declares it or the market lists it."`
	Agent      string   `flag:"agent" value:"AGENT" help:"The agent that declares it."`
	From       string   `flag:"from" value:"SPEC" help:"Your choice of source, which is written back into the agent's file."`
	File       string   `flag:"file,f" value:"FILE" help:"The agent's file, a tool file or, with --locked, the lock file."`
	Env        []string `flag:"env" value:"NAME" help:"A variable that the server gets."`
	Args       []string `flag:"arg" value:"TEXT" help:"An argument for the server."`
	Headers    []string `flag:"header" value:"NAME" help:"A secret header, for a source that is an address."`
	Scripts    bool     `flag:"install-scripts" help:"Let the package run code of its own while it is installed."`
	Locked     bool     `flag:"locked" help:"Install every tool of fruxon.lock, and every tool file, instead."`
	Unconfined bool     `flag:"unconfined" help:"Let the tool run with all your rights where the system cannot confine it."`
	Replace    bool     `flag:"replace" help:"With --locked, overwrite tools that are defined otherwise here."`

	Author    string `flag:"author" value:"KEY" help:"Use this author's listing: a public key in hex, or an npub."`
	Listing   string `flag:"listing" value:"ID" help:"Install this very listing, or nothing if it has been followed by another."`
	NoReceipt bool   `flag:"no-receipt" help:"Do not tell the relays that a listing was installed."`
	RelayOption
}

// InstalledTool is the tool as it now stands.
type InstalledTool struct {
	Added
	DeclaredIn string          `json:"declaredIn,omitempty"` // The file that the source was written into.
	Listing    *market.Listing `json:"listing,omitempty"`
	Receipt    *Receipt        `json:"receipt,omitempty"`
}

func installCommand() command.Command {
	return command.Spec[installInput, any]{
		Path: "tools install", Summary: "Approve and install a tool.", Effect: command.Write,
		Help: "It shows what would be installed and run, and asks. A NAME.tool.yaml of the project comes first, and needs approving again when it changes. " +
			"An agent's bare name is never resolved, fez-* excepted: choose with --from or --author. " +
			"With no agent, the name is looked up in the market, and a signed receipt is sent. " +
			"Any other tool that this machine already defines is left as it is.",
		Guard: &command.Guard{When: "something would be installed", Bypass: "--yes"},
		Examples: []command.Example{
			{Command: "fruxon tools install wiki --agent helper --from https://wiki.example.com/mcp --yes", Description: "Approve a source, and write it into the agent's file"},
			{Command: `fruxon tools install handbook --author "$AUTHOR" --relay "$RELAY" --yes`, Description: "Install an author's listing"},
		},
		Shapes: []any{InstalledTool{}, []Added{}},
		Run:    installTools, Text: printInstallResult,
		IDs: func(result any) []string {
			if tool, single := result.(InstalledTool); single {
				return []string{tool.Name}
			}
			return command.Each(func(added Added) string { return added.Name })(result.([]Added))
		},
	}
}

func installTools(c *command.Call, in installInput) (any, error) {
	switch {
	case in.Locked && (in.Name+in.Agent+in.From+in.Author+in.Listing != "" || in.Scripts || in.NoReceipt || slices.Concat(in.Env, in.Args, in.Headers, in.Relays) != nil):
		return nil, exitcode.New(exitcode.Usage, "conflicting_flags",
			"--locked installs what the lock file says, and takes only --file, --replace and --unconfined.").
			WithHint("Leave out the rest, or --locked.")
	case in.Locked:
		return installFromLock(c, in)
	case in.Replace:
		return nil, exitcode.New(exitcode.Usage, "conflicting_flags", "--replace goes with --locked. Otherwise a local definition always wins.").WithHint("Use fruxon tools add with --replace.")
	}
	path, err := in.toolFile(c)
	switch {
	case err != nil:
		return nil, err
	case path != "":
		return installFile(c, in, path)
	case in.Unconfined:
		return nil, exitcode.New(exitcode.Usage, "conflicting_flags", "--unconfined is for a tool file, and this names none.").WithHint("Leave it out.")
	case in.Name == "":
		return nil, suggestFile(c, in.File, exitcode.New(exitcode.Usage, "missing_argument", "Name a tool.").
			WithHint("Run fruxon tools install NAME --agent AGENT, fruxon tools install NAME for a listing, or fruxon tools install --locked."))
	case in.Author+in.Listing != "":
		return installListed(c, in)
	case in.Agent+in.File == "":
		installed, err := installListed(c, in)
		if exitcode.HasReason(err, reasonNoRelay) || exitcode.HasReason(err, "no_listing") || checkInstallableName(in.Name) != nil {
			err = suggestFile(c, in.Name, err)
		}
		return installed, err
	case in.Relays != nil:
		return nil, exitcode.New(exitcode.Usage, "missing_flag", "An agent's tool comes from a listing only if you choose its author.").
			WithHint("Pass --author KEY, or leave out --relay. See the authors with: %s", marketLine(in.Name, in.RelayOption))
	}
	return installDeclared(c, in)
}

// choice is the source to install, and the file that must be told of it, if any.
type choice struct {
	spec    source.Spec
	writeTo string
}

func installDeclared(c *command.Call, in installInput) (InstalledTool, error) {
	if err := checkInstallableName(in.Name); err != nil {
		return InstalledTool{}, err
	}
	var from source.Spec
	if in.From != "" {
		var err error
		if from, err = source.Parse(in.From); err != nil {
			return InstalledTool{}, err
		}
	}
	d, err := findDeclarer(c, in)
	if err != nil {
		return InstalledTool{}, err
	}
	toolCatalog, local, err := openTool(c, in.Name)
	defined := err == nil && local.LentBy == ""
	if err != nil && !exitcode.HasReason(err, catalog.ReasonNoDefinition) {
		return InstalledTool{}, err
	}
	if defined {
		noteLocalWins(c, in, d, local)
		if in.From == "" || !isInstalledFrom(local, from) {
			return InstalledTool{Added: Added{Tool: view(local), Change: catalog.Unchanged}}, nil
		}
	}
	chosen, err := d.choose(c, in.Name, from)
	if err != nil {
		return InstalledTool{}, err
	}
	added := unchanged(local)
	if !defined {
		if added, err = in.installChosen(installer{c, toolCatalog}, chosen); err != nil {
			return InstalledTool{}, err
		}
	}
	if chosen.writeTo != "" {
		if err := agentfile.Declare(chosen.writeTo, in.Name, chosen.spec.String()); err != nil {
			return InstalledTool{}, exitcode.From(err).WithHint("The tool is installed, but its source is not in the file. Mend that, and run this again.")
		}
	}
	return InstalledTool{Added: added, DeclaredIn: chosen.writeTo}, nil
}

// findDeclarer turns to the agent's file for what has not been applied yet.
func findDeclarer(c *command.Call, in installInput) (d declarer, err error) {
	if in.File != "" {
		d, err = declarerInFile(c, in.Agent, in.File)
	} else if d, err = declarerInWorkspace(c, in.Agent); err == nil || exitcode.Is(err, exitcode.NotFound) {
		if _, unusable := d.sourceOf(in.Name); unusable != nil || !d.listsServer(in.Name) {
			if path, missing := declaringFile(c, in.Agent); missing == nil {
				if inFile, unread := declarerInFile(c, in.Agent, path); unread == nil && inFile.listsServer(in.Name) {
					return inFile, nil
				}
			}
		}
	}
	if err == nil && !d.listsServer(in.Name) {
		err = exitcode.New(exitcode.NotFound, "not_declared", "The agent does not list %s in mcpServers.", in.Name).
			WithHint("fruxon tools status shows what it lists. To define a tool regardless: fruxon tools add %s --from SOURCE", in.Name)
	}
	return d, err
}

func (d declarer) choose(c *command.Call, name string, from source.Spec) (choice, error) {
	declared, err := d.sourceOf(name)
	if from == (source.Spec{}) {
		return choice{spec: declared}, err
	}
	// Pinning the declared package, as our own hint does, is no new choice.
	if err == nil && covers(declared, from) {
		return choice{spec: from}, nil
	}
	path := d.file
	if path == "" {
		if path, err = declaringFile(c, d.agent); err != nil {
			return choice{}, err
		}
	}
	return choice{spec: from, writeTo: path}, agentfile.CheckDeclare(path, name, from.String())
}

// covers reports whether exact is wanted itself, or a version that it leaves open.
func covers(wanted, exact source.Spec) bool {
	if wanted.Version == "" {
		exact.Version = ""
	}
	return wanted == exact
}

func isInstalledFrom(local catalog.Definition, wanted source.Spec) bool {
	installed, err := source.Parse(local.PinnedSource())
	return err == nil && covers(wanted, installed)
}

func noteLocalWins(c *command.Call, in installInput, d declarer, local catalog.Definition) {
	wanted, err := d.sourceOf(in.Name)
	if in.From != "" {
		wanted, err = source.Parse(in.From)
	}
	if err == nil && !isInstalledFrom(local, wanted) || slices.Concat(in.Env, in.Args, in.Headers) != nil {
		c.Notice(command.Notice{
			Reason: "local_definition_wins", Message: "This machine already defines " + in.Name + ", and that definition stays as it is.",
			Hint: "To change it, use fruxon tools add " + in.Name + " with --replace.",
		})
	}
}

func (in installInput) installChosen(installer installer, chosen choice) (Added, error) {
	tool, err := installer.plan(in.proposal(chosen.spec), false)
	if err != nil {
		return Added{}, err
	}
	tool.offer.Notes = chosen.notes()
	again := declarer{agent: in.Agent, file: in.File}.installLine(in.Name, append(in.approving(tool.offer), "--yes")...)
	added, err := installer.install(questionAbout(tool.offer, again), tool)
	if err != nil {
		return Added{}, err
	}
	return added[0], nil
}

func (in installInput) proposal(from source.Spec) catalog.Proposal {
	return catalog.Proposal{Name: in.Name, From: from.String(), Args: in.Args, Env: in.Env, Headers: in.Headers, InstallScripts: in.Scripts}
}

// questionAbout asks for one tool. again is the command that approves exactly this offer.
func questionAbout(offer Offer, again string) question {
	return question{
		text:    "This defines a tool, which runs as you, with no sandbox:\n" + offer.String(),
		hint:    "To approve exactly this, run: " + again,
		details: []Offer{offer},
	}
}

func (chosen choice) notes() []string {
	if chosen.writeTo == "" {
		return nil
	}
	return []string{"The source is written into " + shellescape.Quote(chosen.writeTo) + "."}
}

// approving is the options that give the offered definition again.
func (in installInput) approving(offer Offer) []string {
	return slices.Concat(option("from", offer.Source), option("env", in.Env...), option("header", in.Headers...), option("arg", in.Args...), switchIfOn("install-scripts", in.Scripts))
}

func printInstallResult(p *render.Printer, result any) {
	tool, single := result.(InstalledTool)
	if !single {
		printTools(p, command.Each(func(added Added) Tool { return added.Tool })(result.([]Added)))
		return
	}
	if printAdded(p, tool.Added); tool.DeclaredIn != "" {
		p.Line("Its source is now in %s. Apply or push that file to store it.", tool.DeclaredIn)
	}
	if tool.Listing != nil {
		p.Fields("Listed by", tool.Listing.Author, "Receipt", tool.Receipt.Status)
	}
}
