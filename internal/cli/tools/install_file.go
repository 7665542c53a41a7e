package tools

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/base/suggest"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/install"
	"fruxon/internal/tool/toolfile"
)

func schemaCommand() command.Command {
	return command.Spec[struct{}, json.RawMessage]{
		Path: "tools schema", Summary: "Print the JSON Schema of a tool file.", Effect: command.Read,
		Help:     "A project's NAME.tool.yaml names scripts or an MCP server. tools install NAME approves it.",
		Examples: []command.Example{{Command: "fruxon tools schema --jq '.properties | keys'", Description: "List the keys of a tool file"}},
		Run:      func(c *command.Call, _ struct{}) (json.RawMessage, error) { return c.Schema("tool-file.json") },
	}
}

// toolFile is the tool file that the command line means, or "" if it means none.
func (in installInput) toolFile(c *command.Call) (string, error) {
	if in.From+in.Author+in.Listing != "" {
		return "", nil
	}
	for _, path := range []string{in.File, in.Name} {
		if toolfile.NameOf(path) != "" {
			return path, nil
		}
	}
	toolCatalog, err := openCatalog(c)
	if err != nil {
		return "", err
	}
	return toolCatalog.FileOf(in.Name)
}

func installFile(c *command.Call, in installInput, path string) (InstalledTool, error) {
	if in.Scripts || slices.Concat(in.Env, in.Args, in.Headers) != nil {
		return InstalledTool{}, exitcode.New(exitcode.Usage, "conflicting_flags", "%s says all that the tool runs and gets.", path).
			WithHint("Edit the file, and leave out --env, --arg, --header and --install-scripts.")
	}
	installer, err := openInstaller(c)
	if err != nil {
		return InstalledTool{}, err
	}
	tool, approved, err := installer.planFile(path, in.Unconfined)
	if err != nil {
		return InstalledTool{}, err
	}
	if name := tool.Definition.Name; in.Name != "" && in.Name != path && !strings.EqualFold(in.Name, name) {
		return InstalledTool{}, exitcode.New(exitcode.Usage, "conflicting_flags", "%s is the tool %s, not %s.", path, name, in.Name).WithHint("Name only the file.")
	}
	if approved != nil {
		warnOfPaths(c, *approved)
		return InstalledTool{Added: unchanged(*approved)}, nil
	}
	words := []string{"fruxon", "tools", "install", tool.Definition.Name}
	if path == in.File || path == in.Name {
		words = append(words, option("file", path)...)
	}
	added, err := installer.install(question{
		text:    "This approves a tool of this project:\n" + tool.offer.String(),
		hint:    "To approve it, run: " + shellescape.QuoteCommand(slices.Concat(words, switchIfOn("unconfined", in.Unconfined), []string{"--yes"})),
		details: []Offer{tool.offer},
	}, tool)
	if err != nil {
		return InstalledTool{}, err
	}
	return InstalledTool{Added: added[0]}, nil
}

// planFile also returns the catalog's entry, if that is the file as it now stands.
func (i installer) planFile(path string, unconfined bool) (_ plannedTool, approved *catalog.Definition, err error) {
	definition, err := catalog.DefineFile(path)
	if err != nil {
		return plannedTool{}, nil, err
	}
	if !i.catalog.Sees(definition) {
		return plannedTool{}, nil, exitcode.New(exitcode.Validation, "tool_of_other_project", "%s is not in the project of this folder.", path).
			WithHint("Run this in %s.", shellescape.Quote(definition.File.Folder()))
	}
	definition.Unconfined = unconfined
	plan := install.Plan{Definition: definition}
	tool := plannedTool{Plan: plan, offer: offerOf(plan), replace: true}
	old, undefined := i.catalog.Get(definition.Name)
	if undefined == nil && old.File != nil && old.File.Equal(*definition.File) && (old.Unconfined || !unconfined) {
		return tool, &old, nil
	}
	if undefined == nil {
		tool.offer.Replaces = old.Runs()
		if old.File != nil {
			tool.offer.Changes = definition.File.ChangesFrom(*old.File)
		}
		tool.offer.noteSecrets(old, i.catalog.SecretsLostTo(old, definition))
	}
	return tool, nil, definition.CheckConfinement()
}

// noteSecrets says which of the stored secrets of the replaced tool are kept, and which are lost.
func (o *Offer) noteSecrets(old catalog.Definition, lost []string) {
	if lost != nil {
		o.Notes = append(o.Notes, "This deletes the stored secrets "+strings.Join(lost, ", ")+".")
	}
	for i, variable := range o.Env {
		wasStored := slices.ContainsFunc(old.Env, func(v catalog.Variable) bool { return v.Name == variable.Name && v.Stored })
		if wasStored && !slices.Contains(lost, variable.Name) {
			o.Env[i].Source = catalog.FromKeychain
		}
	}
}

// suggestFile points the failure to find a name at the tool file that was probably meant, if there is one.
func suggestFile(c *command.Call, name string, cause error) error {
	toolCatalog, err := openCatalog(c)
	if cause == nil || name == "" || err != nil {
		return cause
	}
	failure := *exitcode.From(cause)
	if misnamed := toolCatalog.MisnamedFiles(filepath.Base(name)); misnamed != nil {
		failure.Message = misnamed[0] + " reads like a tool file, but is not named as one."
		return failure.WithHint("Rename it to NAME.tool.yaml (or .yml, .json), where NAME is its id. Then run: fruxon tools install NAME")
	}
	if near := suggest.Closest(name, command.Each(toolfile.NameOf)(toolCatalog.Files())); near != "" {
		failure.Message = fmt.Sprintf("This project has no tool file for %q, and no listing of it was found.", name)
		return failure.WithHint("Did you mean %s? Run: fruxon tools install %s", near, shellescape.Quote(near))
	}
	return cause
}

// OfferedFunction is a function of a tool file.
type OfferedFunction struct {
	Name     string `json:"name"`
	Runs     string `json:"runs"`
	ReadOnly bool   `json:"readOnly"`
}

// ToolFile is what a tool's file asks for.
type ToolFile struct {
	Path      string            `json:"path"`
	Functions []OfferedFunction `json:"functions,omitempty"` // An MCP server has none here.
	Allow     toolfile.Allow    `json:"allow"`               // What it may reach besides reading its folder.
	Confined  bool              `json:"confined"`            // If false, nothing holds it to that.
}

func fileOf(tool catalog.Definition) *ToolFile {
	if tool.File == nil {
		return nil
	}
	file := &ToolFile{Path: tool.File.Path, Allow: tool.File.Allow, Confined: tool.RunsConfined()}
	for _, script := range tool.Scripts() {
		file.Functions = append(file.Functions, OfferedFunction{script.Name, script.Command.String(), script.ReadOnly})
	}
	return file
}

// describe gives each line of a question by its label.
func (f ToolFile) describe(add func(label, text string)) {
	add("file", shellescape.Quote(f.Path))
	for _, function := range f.Functions {
		effect := " (may write)"
		if function.ReadOnly {
			effect = " (read-only)"
		}
		add(function.Name+effect+" runs", function.Runs)
	}
	if !f.Confined {
		add("reaches", "ALL THAT YOU CAN, as this system cannot confine it")
		return
	}
	add("may read", strings.TrimSuffix("its folder, "+shellescape.QuoteCommand(f.Allow.Read), ", "))
	add("may write", strings.TrimSuffix("a scratch folder, "+shellescape.QuoteCommand(f.Allow.Write), ", "))
	if f.Allow.Network {
		add("network", "YES")
	} else {
		add("network", "no")
	}
}

// unapprovedFiles shows the project's tool files that have no entry in the catalog.
func unapprovedFiles(toolCatalog *catalog.Catalog, listed []Tool) (tools []Tool) {
	for _, path := range toolCatalog.Files() {
		tool := Tool{Name: toolfile.NameOf(path), Args: []string{}, Env: []Variable{}}
		if definition, err := catalog.DefineFile(path); err == nil {
			tool = view(definition)
		}
		if slices.ContainsFunc(slices.Concat(listed, tools), func(other Tool) bool { return other.Name == tool.Name }) {
			continue
		}
		if _, err := toolCatalog.Get(tool.Name); err != nil {
			tool.lacks(err)
			tools = append(tools, tool)
		}
	}
	return tools
}
