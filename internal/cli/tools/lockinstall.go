package tools

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/lockfile"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/toolfile"
)

// lockedPlan is what a person approves of one tool in a lock file.
type lockedPlan struct {
	Name        string          `json:"name"`
	Source      string          `json:"source"`
	Install     []string        `json:"install,omitempty"`
	Runs        string          `json:"runs"`
	Env         []Variable      `json:"env"`
	ReadOnly    map[string]bool `json:"readOnly,omitempty"`
	Confinement *Confinement    `json:"confinement,omitempty"`
	Reuse       bool            `json:"reuse,omitempty"`
	Replaces    bool            `json:"replaces,omitempty"`
	File        *ToolFile       `json:"file,omitempty"`

	tool plannedTool
}

// installFromLock installs what a lock file names and this machine lacks, after
// one approval. A tool that is defined otherwise here is a conflict, unless replace is set.
func installFromLock(c *command.Call, in installInput) ([]Added, error) {
	installer, err := openInstaller(c)
	if err != nil {
		return nil, err
	}
	path, replace := cmp.Or(in.File, lockfile.Name), in.Replace
	locked, err := lockfile.Read(path)
	onlyFiles := in.File == "" && exitcode.HasReason(err, "no_lock_file") && installer.catalog.Files() != nil
	if err != nil && !onlyFiles {
		return nil, err
	}
	defined, err := installer.catalog.List()
	if err != nil {
		return nil, err
	}
	defined = slices.DeleteFunc(defined, func(tool catalog.Definition) bool {
		return locked[tool.Name].Source != "" && installer.catalog.IsAnothers(tool)
	})
	added, plans, err := planFiles(installer, locked, in.Unconfined)
	if err != nil {
		return nil, err
	}
	for _, tool := range added {
		delete(locked, tool.Name)
	}
	for _, plan := range plans {
		delete(locked, plan.Name)
	}
	var sourceless []string
	for _, name := range slices.Sorted(maps.Keys(locked)) {
		origin := locked[name].Origin
		at := slices.IndexFunc(defined, func(tool catalog.Definition) bool { return tool.Name == name })
		same := at >= 0 && satisfies(lockOrigin(installer.catalog, defined[at]), origin)
		switch {
		case at < 0 && origin.Source == "":
			sourceless = append(sourceless, name)
		case origin.Source == "" || same && (defined[at].URL != "" || defined[at].Stdio.Installed()):
			added = append(added, unchanged(defined[at]))
		case at >= 0 && !same && !replace:
			return nil, exitcode.New(exitcode.Conflict, "tool_exists", "The tool %s is defined here otherwise than in %s.", name, path).
				WithHint("Nothing was installed. Add --replace to take the file's, or keep yours with: fruxon tools lock")
		default:
			var old catalog.Definition
			if at >= 0 {
				old = defined[at]
			}
			plan, err := planLocked(installer, name, origin, old, in.Unconfined)
			if err != nil {
				return nil, err
			}
			plans = append(plans, plan)
		}
	}
	installed, err := installer.install(lockedQuestion(plans), command.Each(func(p lockedPlan) plannedTool { return p.tool })(plans)...)
	if err != nil {
		return nil, err
	}
	added = append(added, installed...)
	slices.SortFunc(added, func(a, b Added) int { return strings.Compare(a.Name, b.Name) })
	if len(sourceless) > 0 {
		return added, command.Verdict(exitcode.New(exitcode.NotFound, catalog.ReasonNoDefinition,
			"%s has no source for %s. Any other tool in it is installed.", path, strings.Join(sourceless, ", ")).
			WithHint("Define each with fruxon tools add, before this command.").WithDetails(sourceless))
	}
	return added, nil
}

// planFiles sorts the project's tool files into those that are approved, and the rest. A source in the lock file comes first.
func planFiles(installer installer, locked lockfile.Tools, unconfined bool) (approved []Added, plans []lockedPlan, err error) {
	approved = []Added{}
	names := command.Each(toolfile.NameOf)(installer.catalog.Files())
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if locked[name].Source != "" {
			continue
		}
		path, err := installer.catalog.FileOf(name)
		if err != nil {
			return nil, nil, err
		}
		tool, stored, err := installer.planFile(path, unconfined)
		switch {
		case err != nil:
			return nil, nil, err
		case stored != nil:
			approved = append(approved, unchanged(*stored))
		default:
			plans = append(plans, lockedPlan{
				Name: tool.offer.Name, Source: path, Runs: tool.offer.Runs, Env: tool.variables(),
				File: tool.offer.File, Reuse: tool.offer.Reuse, Replaces: tool.offer.Replaces != "", tool: tool,
			})
		}
	}
	return approved, plans, nil
}

// planLocked keeps the confinement of the tool that it replaces, if the lock file holds none.
func planLocked(installer installer, name string, origin lockfile.Origin, old catalog.Definition, unconfined bool) (lockedPlan, error) {
	policy, err := policyFromLock(origin.Confine, old.Confine, installer.catalog.Home())
	if err != nil {
		return lockedPlan{}, err
	}
	replaces := old.Name != ""
	tool, err := installer.plan(catalog.Proposal{
		Name: name, From: origin.Pinned(), Args: origin.Args, Env: origin.Env, Headers: origin.Headers,
		ReadOnly: origin.ReadOnly, InstallScripts: origin.InstallScripts, AcceptDefaults: old.AcceptDefaults,
		Reuse: origin.Reuse, Confine: policy, Unconfined: old.Unconfined || unconfined && policy != nil,
	}, replaces)
	if err == nil {
		err = tool.Definition.CheckConfinement()
	}
	return lockedPlan{
		Name: name, Source: origin.Pinned(), Install: tool.Install, Runs: tool.Definition.Runs(), Reuse: origin.Reuse,
		Env: view(tool.Definition).Env, ReadOnly: origin.ReadOnly, Confinement: tool.offer.Confinement, Replaces: replaces, tool: tool,
	}, err
}

// variables counts the secrets that the tool keeps from the one it replaces.
func (t plannedTool) variables() []Variable {
	variables := view(t.Definition).Env
	for i := range variables {
		variables[i].Source = t.offer.Env[i].Source
	}
	return variables
}

func lockedQuestion(plans []lockedPlan) question {
	if len(plans) == 0 {
		return question{}
	}
	lines := append([]string{"This installs tools that will run as you."}, command.Each(lockedPlan.String)(plans)...)
	return question{text: strings.Join(lines, "\n"), hint: "Pass --yes to go ahead.", details: plans}
}

func (p lockedPlan) String() string {
	if p.File != nil {
		return p.tool.offer.String()
	}
	lines := []string{p.Name + ", from " + p.Source}
	if p.Replaces {
		lines = append(lines, "replaces the tool of that name, which may delete its secrets")
	}
	for _, step := range p.Install {
		lines = append(lines, "installs with: "+step)
	}
	lines = append(lines, "runs: "+p.Runs)
	if p.Confinement != nil {
		lines = append(lines, "confined: "+p.Confinement.String())
	}
	if p.Reuse {
		lines = append(lines, "reused: "+reuseNote(p.Reuse))
	}
	for _, variable := range p.tool.Definition.Env {
		line := "gets: " + variable.Name
		if variable.Source() == catalog.FromEnvironment {
			line += ", taken from this environment"
		}
		lines = append(lines, line)
	}
	for _, function := range slices.Sorted(maps.Keys(p.ReadOnly)) {
		if p.ReadOnly[function] {
			lines = append(lines, "counts as read-only: "+function)
		}
	}
	return strings.Join(lines, "\n  ")
}
