package catalog

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/confine"
	"fruxon/internal/tool/toolfile"
)

const longestName = 64

// Definition is one approved tool: an MCP server, or the scripts of a tool file. Its JSON names are a storage format.
type Definition struct {
	Name string `json:"name"`
	// AddedIn is the folder that ties it to a project, and InProject the project that held that folder then.
	// An entry with neither, as all were before format 3, serves the whole machine.
	AddedIn   string `json:"addedIn,omitempty"`
	InProject string `json:"inProject,omitempty"`
	Global    bool   `json:"-"` // It is to be stored for the whole machine.
	LentBy    string `json:"-"` // The other project whose entry this is a copy of.
	// File is the tool file as it was approved.
	File *toolfile.Tool `json:"file,omitempty"`

	Description string  `json:"description,omitempty"`
	Stdio       Command `json:"stdio,omitzero"`
	// URL is the address of a Streamable HTTP server, which has no Stdio.
	URL string     `json:"url,omitempty"`
	Env []Variable `json:"env,omitempty"`
	// Source is the spec that it was installed from, without a version, and Version the one that is pinned.
	Source  string `json:"source,omitempty"`
	Version string `json:"version,omitempty"`
	// ReadOnly overrules, by function, what the server says of itself.
	ReadOnly map[string]bool `json:"readOnly,omitempty"`
	// Confine is all that the tool may reach besides its folder. With none, it has its user's rights.
	Confine *confine.Policy `json:"confine,omitempty"`
	// Unconfined lets a tool with a policy run without it on a system that cannot confine.
	Unconfined bool `json:"unconfined,omitempty"`
	// AcceptDefaults lets a form that the server sends during a call be answered with the form's own defaults.
	AcceptDefaults bool `json:"acceptDefaults,omitempty"`
	// Reuse lets live runs share one started server.
	Reuse bool `json:"reuse,omitempty"`
	// Login is state, and no part of what was approved.
	Login Login `json:"login,omitzero"`
}

// Command starts a server that speaks MCP on stdin and stdout.
type Command struct {
	Program string   `json:"command"` // An absolute path, or a name to find on PATH.
	Args    []string `json:"args,omitempty"`
	Dir     string   `json:"dir"`
}

// Variable names an environment variable that the server needs. It never holds the value.
type Variable struct {
	Name string `json:"name"`
	// Header, for a server with a URL, is the HTTP header that carries the value.
	Header string `json:"header,omitempty"`
	// FromEnvironment allows our own environment to supply the value.
	FromEnvironment bool `json:"fromEnvironment,omitempty"`
	// Stored records that a secret was set, so that the keychain is otherwise left alone.
	Stored bool `json:"stored,omitempty"`
}

// Proposal is a definition as a person gives it, with either Program or From.
type Proposal struct {
	Name        string
	Description string
	Program     string
	From        string // A source spec.
	Args        []string
	Env         []string
	Headers     []string // The names of an address's secret headers.
	ReadOnly    map[string]bool
	// InstallScripts lets a package run code of its own while it is installed.
	InstallScripts bool
	AcceptDefaults bool
	Reuse          bool
	Confine        *confine.Policy
	Unconfined     bool
	// Global makes it a tool of the whole machine, and not of the project at hand.
	Global bool
}

// Define checks the proposal of a command, and ties it to the current folder.
// One with a source needs an installer's plan.
func Define(proposal Proposal) (Definition, error) {
	if len(proposal.Headers) > 0 {
		return Definition{}, InvalidDefinition("Only a tool with an address takes headers.").WithHint("Declare a variable with --env instead.")
	}
	definition, err := describe(proposal)
	if err == nil {
		definition.Stdio, err = defineCommand(proposal.Program, proposal.Args)
	}
	return definition, err
}

// describe is the part of a definition that does not depend on how it is reached.
func describe(proposal Proposal) (Definition, error) {
	if err := checkToolName(proposal.Name); err != nil {
		return Definition{}, err
	}
	definition := Definition{Name: proposal.Name, Description: proposal.Description, ReadOnly: proposal.ReadOnly, Global: proposal.Global}
	definition.AcceptDefaults, definition.Reuse = proposal.AcceptDefaults, proposal.Reuse
	definition.Confine, definition.Unconfined = proposal.Confine, proposal.Unconfined
	for _, name := range slices.Compact(slices.Sorted(slices.Values(proposal.Env))) {
		if err := checkVariableName(name); err != nil {
			return Definition{}, err
		}
		definition.Env = append(definition.Env, Variable{Name: name, FromEnvironment: !isWithheld(name)})
	}
	return definition, nil
}

func defineCommand(program string, args []string) (Command, error) {
	if strings.TrimSpace(program) == "" {
		return Command{}, InvalidDefinition("The command is empty.").WithHint("Name the server's program with --command.")
	}
	dir, err := os.Getwd()
	if err != nil {
		return Command{}, InvalidDefinition("Cannot tell the current folder: %w", err).WithHint("Change to the folder in which the server should run.")
	}
	for _, word := range append([]string{program, dir}, args...) {
		if !utf8.ValidString(word) || strings.ContainsRune(word, 0) {
			return Command{}, InvalidDefinition("The command, an argument or the current folder's name is not UTF-8 text.").
				WithHint("Rename it, or start the server from a script.")
		}
	}
	command := Command{Program: program, Args: args, Dir: dir}
	if filepath.Base(program) != program && !filepath.IsAbs(program) {
		command.Program = filepath.Join(dir, program)
	}
	if strings.ContainsAny(program, " \t\n") && !command.Installed() {
		return Command{}, InvalidDefinition("The command holds a space, and no program has that name.").
			WithHint("No shell reads it. Give the program alone to --command, and each argument with --arg.")
	}
	return command, nil
}

func checkToolName(name string) error {
	legal := func(r rune) bool { return isWordCharacter(r) || strings.ContainsRune(".@/-", r) }
	if name == "" || len(name) > longestName || name[0] == '-' || !consistsOf(name, legal) {
		return InvalidDefinition("%q cannot name a tool.", name).
			WithHint("Use up to %d letters, digits and . _ @ / -, with no dash first.", longestName)
	}
	return nil
}

// checkVariableName never repeats an illegal name, which may be a pasted secret.
func checkVariableName(name string) error {
	switch {
	case strings.Contains(name, "="):
		return exitcode.New(exitcode.Validation, "secret_in_argument", "A variable is given by its name alone, never with a value.").
			WithHint("Give only NAME. Then export the value, or pipe it to: fruxon tools secret set <tool> NAME --stdin")
	case name == "" || len(name) > 2*longestName || name[0] >= '0' && name[0] <= '9' || !consistsOf(name, isWordCharacter):
		return InvalidDefinition("A variable's name is not valid.").
			WithHint("Use letters, digits and underscores, with no digit first, and one name at a time.")
	case isOwnVariable(name):
		return InvalidDefinition("%s is one of fruxon's own variables, which no tool receives.", name).
			WithHint("Have the server read a variable of another name.")
	}
	return nil
}

func isWordCharacter(r rune) bool {
	return r == '_' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
}

func consistsOf(text string, legal func(rune) bool) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !legal(r) })
}

// InvalidDefinition is the error for a proposal that breaks a rule.
func InvalidDefinition(format string, args ...any) *exitcode.Error {
	return exitcode.New(exitcode.Validation, "invalid_tool", format, args...)
}

// String is the command line, quoted for a POSIX shell.
func (c Command) String() string {
	return shellescape.QuoteCommand(append([]string{c.Program}, c.Args...))
}

// Installed reports whether the program can be found and executed.
func (c Command) Installed() bool {
	_, err := exec.LookPath(c.Program)
	return err == nil
}

// Runs is the quoted command, or the address.
func (d Definition) Runs() string {
	if d.URL != "" {
		return d.URL
	}
	var lines []string
	for _, command := range d.fileCommands() {
		lines = append(lines, command.String())
	}
	return strings.Join(lines, "; ")
}

// PinnedSource is the spec that gives this very tool again, or "" for a command.
func (d Definition) PinnedSource() string {
	if d.Version != "" {
		return d.Source + "@" + d.Version
	}
	return cmp.Or(d.URL, d.Source)
}

// Fingerprint identifies what was approved to run. The folder is part of it,
// because `node server.js` is another program in another folder.
func (d Definition) Fingerprint() string {
	words := append([]string{"stdio", d.Stdio.Dir, d.Stdio.Program}, d.Stdio.Args...)
	if d.URL != "" || d.Source != "" {
		words = append([]string{"source", d.URL, d.Source, d.Version}, words...)
	}
	if d.AddedIn != "" {
		words = append([]string{"project", d.AddedIn}, words...)
	}
	if d.File != nil { // A secret must not follow a tool to a wider reach.
		words = append(words, "file", d.Runs(), string(jsontext.Of(d.File.Allow)))
	}
	digest := sha256.Sum256([]byte(strings.Join(words, "\x00")))
	return hex.EncodeToString(digest[:16])
}

// variable returns the declared variable of that name, or nil.
func (d Definition) variable(name string) *Variable {
	for i := range d.Env {
		if d.Env[i].Name == name {
			return &d.Env[i]
		}
	}
	return nil
}

// differenceFrom names the first part in which two definitions differ, or "".
func (d Definition) differenceFrom(other Definition) string {
	sameGrant := func(a, b Variable) bool {
		return a.Name == b.Name && a.Header == b.Header && a.FromEnvironment == b.FromEnvironment
	}
	switch {
	case (d.File == nil) != (other.File == nil) || d.File != nil && !d.File.Equal(*other.File):
		return "another tool file"
	case other.Global && d.AddedIn != "":
		return "a tie to its folder"
	case d.URL != other.URL || d.Source != other.Source:
		return "another source"
	case d.Version != other.Version:
		return "version " + d.Version
	case d.Stdio.String() != other.Stdio.String():
		return "another command"
	case d.Stdio.Dir != other.Stdio.Dir:
		return "another folder"
	case !slices.EqualFunc(d.Env, other.Env, sameGrant):
		return "other variables"
	case !d.Confine.Equal(other.Confine) || d.Unconfined != other.Unconfined:
		return "another confinement"
	case !maps.Equal(d.ReadOnly, other.ReadOnly):
		return "other functions marked as read-only or writing"
	case d.AcceptDefaults != other.AcceptDefaults:
		return "another answer to its forms"
	case d.Reuse != other.Reuse:
		return "another setting of --reuse"
	case d.Description != other.Description:
		return "another description"
	}
	return ""
}
