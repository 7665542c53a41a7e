package tools

import (
	"maps"
	"os"
	"slices"
	"strings"

	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/lockfile"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/mcp"
)

type lockInput struct {
	Agents []string `arg:"agent" optional:"true" help:"Only these agents' tools; the file's others stay as they are."`
	File   string   `flag:"file" value:"PATH" default:"fruxon.lock" help:"The lock file."`
	Check  bool     `flag:"check" help:"Write nothing, and exit 12 if a tool differs from the file."`
}

// Locked is the tools that were started, and how they differ from the file as it was.
type Locked struct {
	File    string           `json:"file"`
	Written bool             `json:"written"`
	Tools   []LockedTool     `json:"tools"`
	Drift   []lockfile.Drift `json:"drift"`
}

// LockedTool has no source if it cannot be installed from the file.
type LockedTool struct {
	Name      string `json:"name"`
	Source    string `json:"source,omitempty"`
	Version   string `json:"version,omitempty"`
	Functions int    `json:"functions"`
}

func lockCommands() []command.Command {
	return []command.Command{command.Spec[lockInput, Locked]{
		Path: "tools lock", Summary: "Record declared tools, or check for drift.", Effect: command.Write,
		Help: "It starts each tool that the agent files under this folder declare, or else the workspace's agents, " +
			"and records its source, version and functions. No function is called.",
		Examples: []command.Example{
			{Command: "fruxon tools lock", Description: "Write fruxon.lock, to commit"},
			{Command: "fruxon tools lock --check", Description: "Fail if a server has changed"},
		},
		Run: lockTools, Text: printLocked,
		IDs: func(locked Locked) []string {
			return command.Each(func(tool LockedTool) string { return tool.Name })(locked.Tools)
		},
	}}
}

func lockTools(c *command.Call, in lockInput) (Locked, error) {
	before := lockfile.Tools{}
	_, absent := os.Stat(in.File)
	if absent == nil || in.Check {
		read, err := lockfile.Read(in.File)
		if err != nil {
			return Locked{}, err
		}
		maps.Copy(before, read)
	}
	toolCatalog, err := openCatalog(c)
	if err != nil {
		return Locked{}, err
	}
	names, err := toolsToLock(c, toolCatalog, in.Agents)
	if err != nil {
		return Locked{}, err
	}
	started, err := observeTools(c, toolCatalog, names)
	if err != nil {
		return Locked{}, err
	}
	now := lockfile.Tools{}
	if len(in.Agents) > 0 {
		maps.Copy(now, before)
	}
	maps.Copy(now, started)
	if in.Check {
		excuseOwnConfinement(c, before, now, names)
	}
	locked := Locked{File: in.File, Tools: []LockedTool{}, Drift: lockfile.Compare(before, now)}
	for _, name := range names {
		locked.Tools = append(locked.Tools, LockedTool{name, now[name].Source, now[name].Version, len(now[name].Functions)})
	}
	switch {
	case in.Check && len(locked.Drift) > 0:
		changes := command.Each(func(d lockfile.Drift) string { return d.Subject() + " (" + d.Change + ")" })(locked.Drift)
		return locked, command.Verdict(exitcode.New(exitcode.Validation, "lock_drift", "The tools differ from %s: %s.", in.File, strings.Join(changes, ", ")).
			WithHint("Read the diff. To accept it, run the command again without --check."))
	case absent != nil || len(locked.Drift) > 0:
		locked.Written = true
		return locked, lockfile.Write(in.File, now)
	}
	return locked, nil
}

// observeTools asks the servers themselves, as a cached list could not show drift.
func observeTools(c *command.Call, toolCatalog *catalog.Catalog, names []string) (lockfile.Tools, error) {
	tools := lockfile.Tools{}
	var servers []string
	for _, name := range names {
		definition, err := toolCatalog.Get(name)
		if err != nil {
			return nil, err
		}
		origin := lockOrigin(toolCatalog, definition)
		if why := origin.Private(); why != "" {
			origin = lockfile.Origin{}
			c.Notice(command.Notice{
				Reason: "locked_without_source", Message: "Only the functions of " + name + " are locked, as " + why + ".",
				Hint: "To install it from the file, add it with relative paths, and with keys in --env or --header.",
			})
		}
		if _, leftOut := lockedConfinement(definition.Confine); origin.Confine != nil && leftOut != nil {
			c.Notice(command.Notice{
				Reason:  "path_not_locked",
				Message: name + " is locked without the paths outside the project: " + strings.Join(leftOut, ", ") + ".",
				Hint:    "Move them into the project, or allow them on each machine with fruxon tools add --replace.",
			})
		}
		if err := definition.CheckFile(); err != nil {
			return nil, err
		}
		tools[name] = lockfile.Tool{Origin: origin, Functions: scriptFunctions(definition)}
		if definition.Scripts() == nil {
			servers = append(servers, name)
		}
	}
	running := mcp.StartNow(c.Ctx, toolCatalog, servers)
	defer running.Close()
	if missing := running.Missing(); len(missing) > 0 {
		return nil, missing[0].Err
	}
	for _, f := range running.Functions() {
		tools[f.Tool].Functions[f.Name] = lockfile.Function{
			Title: f.Title, Description: f.Description, ReadOnly: f.ReadOnly,
			InputSchema: lockfile.Canonical(f.InputSchema), OutputSchema: lockfile.Canonical(f.OutputSchema),
		}
	}
	return tools, nil
}

// scriptFunctions are declared in the tool's file, so listing them takes no secret.
func scriptFunctions(tool catalog.Definition) map[string]lockfile.Function {
	functions := map[string]lockfile.Function{}
	for _, script := range tool.Scripts() {
		functions[script.Name] = lockfile.Function{
			Description: script.Description, ReadOnly: script.ReadOnly, InputSchema: lockfile.Canonical(script.InputSchema()),
		}
	}
	return functions
}

// lockOrigin is empty for a command, which must not travel.
func lockOrigin(toolCatalog *catalog.Catalog, tool catalog.Definition) lockfile.Origin {
	if tool.Source == "" {
		return lockfile.Origin{}
	}
	origin := lockfile.Origin{
		Source: tool.Source, Version: tool.Version, Args: tool.Stdio.Args, ReadOnly: tool.ReadOnly, InstallScripts: packagesOf(toolCatalog).RanInstallScripts(tool),
	}
	for _, variable := range tool.Env {
		if variable.Header != "" {
			origin.Headers = append(origin.Headers, variable.Header)
		} else {
			origin.Env = append(origin.Env, variable.Name)
		}
	}
	slices.Sort(origin.Headers)
	origin.Confine, _ = lockedConfinement(tool.Confine)
	origin.Reuse = tool.Reuse
	return origin
}

func printLocked(p *render.Printer, locked Locked) {
	p.Table([]string{"tool", "source", "version", "functions"}, command.Each(func(tool LockedTool) render.Row {
		return render.Row{tool.Name, tool.Source, tool.Version, tool.Functions}
	})(locked.Tools))
	for _, drift := range locked.Drift {
		p.Line("%s %s", p.Warn(drift.Change), drift.Subject())
		for line := range strings.Lines(drift.Diff) {
			p.Line("  %s", strings.TrimSuffix(line, "\n"))
		}
	}
	if locked.Written {
		p.Line("Wrote %s.", locked.File)
	} else if len(locked.Drift) == 0 {
		p.Line("%s is up to date.", locked.File)
	}
}
