package catalog

import (
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/exitcode"
	"fruxon/internal/tool/confine"
	"fruxon/internal/tool/toolfile"
)

// ReasonNeedsApproval is the reason of a tool file that nobody has approved as it now stands.
const ReasonNeedsApproval = "needs_approval"

// DefineFile reads a tool file as the definition that approving it would store.
func DefineFile(path string) (Definition, error) {
	file, err := toolfile.Load(path)
	if err != nil {
		return Definition{}, err
	}
	definition, err := describe(Proposal{Name: file.ID, Description: file.Description, Env: file.Env, Reuse: file.Reuse})
	if err != nil {
		failure := exitcode.From(err)
		failure.Reason, failure.Message = toolfile.ReasonInvalid, file.Path+": "+failure.Message
		return Definition{}, failure
	}
	definition.File, definition.Stdio.Dir = &file, file.Folder()
	if file.Command != nil {
		definition.Stdio = definition.commandOf(file.Command)
	}
	definition.Confine = &confine.Policy{Read: file.Allow.Read, Write: file.Allow.Write, Network: file.Allow.Network}
	return definition, nil
}

// Script is a function of a tool file, and the command that a call of it starts.
type Script struct {
	toolfile.Function
	Command Command
}

// Scripts is empty for an MCP server.
func (d Definition) Scripts() (scripts []Script) {
	if d.File != nil {
		for _, function := range d.File.Functions {
			scripts = append(scripts, Script{function, d.commandOf(function.Run)})
		}
	}
	return scripts
}

func (d Definition) commandOf(words []string) Command {
	command := Command{Program: words[0], Args: words[1:], Dir: d.File.Folder()}
	if filepath.Base(command.Program) != command.Program && !filepath.IsAbs(command.Program) {
		command.Program = filepath.Join(command.Dir, command.Program)
	}
	return command
}

// fileCommands is all that a tool file may start.
func (d Definition) fileCommands() (commands []Command) {
	for _, script := range d.Scripts() {
		commands = append(commands, script.Command)
	}
	if commands == nil {
		return []Command{d.Stdio}
	}
	return commands
}

// CheckFile fails unless a tool's file is still what was approved, and its programs can be run. A tool with no file passes.
func (d Definition) CheckFile() error {
	if d.File == nil {
		return nil
	}
	if !exists(d.File.Path) {
		return exitcode.New(exitcode.NotFound, ReasonNeedsApproval, "The file of the tool %s is gone: %s.", d.Name, d.File.Path).
			WithHint("If it has moved, approve it again with: fruxon tools install %s. Otherwise run: fruxon tools remove %[1]s", d.Name)
	}
	now, err := DefineFile(d.File.Path)
	if err != nil {
		return err
	}
	if !now.File.Equal(*d.File) {
		return needsApproval(d.Name, "has changed since it was approved", d.File.Path)
	}
	for _, command := range d.fileCommands() {
		if !command.Installed() {
			return exitcode.New(exitcode.NotFound, "no_executable", "The tool %s runs %s, which is missing or not executable.", d.Name, command.Program).
				WithHint("Install it, or correct %s. A program beside that file is written ./NAME, and needs chmod +x.", d.File.Path)
		}
		if err := d.checkScript(command); err != nil {
			return err
		}
	}
	return d.CheckConfinement()
}

func needsApproval(name, state, path string) error {
	return exitcode.New(exitcode.Conflict, ReasonNeedsApproval, "The tool %s, in %s, %s.", name, path, state).
		WithHint("See what it runs, and approve it, with: fruxon tools install %s", shellescape.Quote(name))
}

// unapproved is what stands between a tool file and its first use.
func unapproved(name string, paths []string) error {
	if len(paths) > 1 {
		return ambiguous(name, paths)
	}
	file, err := DefineFile(paths[0])
	if err != nil {
		return err
	}
	if file.Name != name {
		return undefined(name, definitions{file})
	}
	return needsApproval(name, "is not approved on this machine", paths[0])
}

func ambiguous(name string, paths []string) error {
	return exitcode.New(exitcode.Validation, toolfile.ReasonInvalid, "Several files are the tool %s: %s.", name, strings.Join(paths, ", ")).
		WithHint("Rename all but one. If they are separate projects, work from the folder of one, and mark it with git init.").WithDetails(paths)
}

// Files lists the tool files that are found from here, approved or not.
func (c *Catalog) Files() []string {
	if c.scope.files == nil {
		return nil
	}
	return c.scope.files()
}

// MisnamedFiles lists the files that would be the tool of that name, if they were named as tool files are.
func (c *Catalog) MisnamedFiles(name string) []string {
	if c.scope.folder == "" {
		return nil
	}
	return toolfile.FindMisnamed(c.scope.folder, name)
}

// FileOf is the path of the tool file of that name, or "" if there is none.
func (c *Catalog) FileOf(name string) (string, error) {
	if tool, err := c.Get(name); err == nil && tool.File != nil && exists(tool.File.Path) {
		return tool.File.Path, nil
	}
	switch paths := c.scope.filesNamed(name); len(paths) {
	case 0:
		return "", nil
	case 1:
		return paths[0], nil
	default:
		return "", ambiguous(name, paths)
	}
}

// Sees reports whether a tool file's definition, once stored, would be this place's own.
func (c *Catalog) Sees(file Definition) bool {
	placed, _ := c.scope.place(nil, file)
	return c.scope.owns(placed)
}

// SecretsLostTo names the variables whose stored secrets would be deleted if next replaced old.
func (c *Catalog) SecretsLostTo(old, next Definition) []string {
	next.Env = slices.Clone(next.Env)
	placed, _ := c.scope.place(nil, next)
	return handOverSecrets(old, placed)
}

func (s scope) filesNamed(name string) []string {
	if s.files == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.files()), func(path string) bool { return !strings.EqualFold(toolfile.NameOf(path), name) })
}
