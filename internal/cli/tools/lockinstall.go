package tools

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/lockfile"
	"fruxon/internal/tool/toolbox"
)

// lockedPlan is what a person approves of one tool in a lock file.
type lockedPlan struct {
	Name     string          `json:"name"`
	Source   string          `json:"source"`
	Install  []string        `json:"install,omitempty"`
	Runs     string          `json:"runs"`
	Env      []Variable      `json:"env"`
	ReadOnly map[string]bool `json:"readOnly,omitempty"`
	Replaces bool            `json:"replaces,omitempty"`

	plan toolbox.Plan
}

// installFromLock installs what a lock file names and this machine lacks, after
// one approval. A tool that is defined otherwise here is a conflict, unless replace is set.
func installFromLock(c *command.Call, path string, replace bool) ([]Added, error) {
	path = cmp.Or(path, "fruxon.lock")
	locked, err := lockfile.Read(path)
	if err != nil {
		return nil, err
	}
	catalog, err := openCatalog(c)
	if err != nil {
		return nil, err
	}
	defined, err := catalog.List()
	if err != nil {
		return nil, err
	}
	added := []Added{}
	var plans []lockedPlan
	var sourceless []string
	for _, name := range slices.Sorted(maps.Keys(locked)) {
		origin := locked[name].Origin
		at := slices.IndexFunc(defined, func(tool toolbox.Definition) bool { return tool.Name == name })
		same := at >= 0 && origin.Equal(lockOrigin(catalog, defined[at]))
		switch {
		case at < 0 && origin.Source == "":
			sourceless = append(sourceless, name)
		case origin.Source == "" || same && (defined[at].URL != "" || defined[at].Stdio.Installed()):
			added = append(added, addedFrom(toolbox.Addition{Definition: defined[at], Change: toolbox.Unchanged}))
		case at >= 0 && !same && !replace:
			return nil, exitcode.New(exitcode.Conflict, "tool_exists", "The tool %s is defined here otherwise than in %s.", name, path).
				WithHint("Nothing was installed. Add --replace to take the file's, or keep yours with: fruxon tools lock")
		default:
			plan, err := planLocked(c, catalog, name, origin)
			if err != nil {
				return nil, err
			}
			plan.Replaces = at >= 0
			plans = append(plans, plan)
		}
	}
	installed, err := installApproved(c, catalog, plans)
	if err != nil {
		return nil, err
	}
	added = append(added, installed...)
	slices.SortFunc(added, func(a, b Added) int { return strings.Compare(a.Name, b.Name) })
	if len(sourceless) > 0 {
		return added, command.Verdict(exitcode.New(exitcode.NotFound, toolbox.ReasonNoDefinition, "%s has no source for %s. Any other tool in it is installed.", path, strings.Join(sourceless, ", ")).
			WithHint("Define each with fruxon tools add, before this command.").WithDetails(sourceless))
	}
	return added, nil
}

func planLocked(c *command.Call, catalog *toolbox.Catalog, name string, origin lockfile.Origin) (lockedPlan, error) {
	plan, err := catalog.Plan(c.Ctx, toolbox.Proposal{
		Name: name, From: origin.Pinned(), Args: origin.Args, Env: origin.Env, Headers: origin.Headers,
		ReadOnly: origin.ReadOnly, InstallScripts: origin.InstallScripts,
	})
	return lockedPlan{
		Name: name, Source: origin.Pinned(), Install: plan.Install, Runs: plan.Definition.Runs(),
		Env: view(plan.Definition).Env, ReadOnly: origin.ReadOnly, plan: plan,
	}, err
}

func installApproved(c *command.Call, catalog *toolbox.Catalog, plans []lockedPlan) ([]Added, error) {
	if len(plans) == 0 {
		return nil, nil
	}
	question := "This installs tools that will run as you."
	for _, plan := range plans {
		question += "\n" + plan.String()
	}
	if err := c.Confirm(question, plans); err != nil {
		return nil, err
	}
	var added []Added
	for _, plan := range plans {
		addition, err := catalog.Install(c.Ctx, plan.plan, plan.Replaces)
		if err != nil {
			return nil, err
		}
		added = append(added, addedFrom(addition))
	}
	return added, nil
}

func (p lockedPlan) String() string {
	lines := []string{p.Name + ", from " + p.Source}
	if p.Replaces {
		lines = append(lines, "replaces the tool of that name, which may delete its secrets")
	}
	for _, step := range p.Install {
		lines = append(lines, "installs with: "+step)
	}
	lines = append(lines, "runs: "+p.Runs)
	for _, variable := range p.plan.Definition.Env {
		line := "gets: " + variable.Name
		if variable.Source() == toolbox.FromEnvironment {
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
