package catalog

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"fruxon/internal/base/userfile"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/toolfile"
)

// scope is the place from which the catalog is seen. It decides which entry a name means.
type scope struct {
	folder  string // A real path, or "" for nowhere in particular.
	project string // The project that holds it, if one does.
	gone    string // The project of a run, if that is a project no more. The other fields are then empty.
	files   func() []string
}

// In returns the catalog as a command or a run in that folder sees it. Make one for each, as it looks for tool files only once.
func (c *Catalog) In(folder string) *Catalog {
	seen := *c
	if real, err := userfile.Real(folder); err == nil {
		seen.scope = scope{folder: real, project: toolfile.Root(real), files: sync.OnceValue(func() []string { return toolfile.Find(real) })}
	}
	return &seen
}

// OfRun returns the catalog as a run sees it that began in that folder and project. It never searches upwards
// from a place that is gone, where it would find the checkout around a removed worktree.
func (c *Catalog) OfRun(folder, project string) *Catalog {
	seen := *c
	switch {
	case project != "" && toolfile.Root(project) == project:
		return c.In(project)
	case project != "":
		seen.scope = scope{gone: project}
	case folder != "" && !exists(folder) && toolfile.ProjectOf(folder) != "":
		seen.scope = scope{gone: folder}
	default:
		return c.In(folder)
	}
	return &seen
}

// Project is the project that the tool belongs to, or "" for a tool of the whole machine. It is worked out each time,
// as a folder often becomes a project after its tools were added.
func (d Definition) Project() string {
	if d.AddedIn == "" {
		return ""
	}
	if root := toolfile.Root(d.AddedIn); root != "" && (root == d.InProject || exists(d.AddedIn)) {
		return root
	}
	if d.InProject != "" || d.File != nil {
		return d.AddedIn
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// owns reports whether an entry is one of this place's own.
func (s scope) owns(d Definition) bool {
	if s.project == "" && d.File != nil && s.folder != "" && toolfile.Root(d.AddedIn) == "" {
		return userfile.Within(s.folder, d.AddedIn) || userfile.Within(d.AddedIn, s.folder)
	}
	return s.project != "" && d.Project() == s.project
}

// resolve finds what a name means here: the project's own entry, else its tool file, which is not approved,
// else the machine's entry, else that of another project.
func (s scope) resolve(all definitions, name string) (Definition, error) {
	named := all.where(func(d Definition) bool { return d.Name == name })
	if s.gone != "" {
		return s.resolveInGone(named, name)
	}
	own := named.where(s.owns)
	if present := own.where(func(d Definition) bool { return d.File == nil || exists(d.File.Path) }); len(present) > 0 {
		own = present
	}
	if len(own) > 1 && own[0].File != nil && own[1].File != nil {
		return Definition{}, ambiguous(name, []string{own[0].File.Path, own[1].File.Path})
	} else if len(own) > 0 {
		return own[0], nil
	}
	if paths := s.filesNamed(name); len(paths) > 0 {
		return Definition{}, unapproved(name, paths)
	}
	if machine := named.where(func(d Definition) bool { return d.Project() == "" }); len(machine) > 0 {
		return machine[0], nil
	}
	if tool, found := s.borrow(named.where(func(d Definition) bool { return d.File == nil })); found {
		return tool, nil
	}
	missing := undefined(name, all.where(func(d Definition) bool { return s.owns(d) || d.Project() == "" }))
	if len(named) > 0 {
		missing.Message += " Another project has one, which is not this project's to use."
	}
	return Definition{}, missing
}

// resolveInGone leaves a run only the machine's tools, and none of those in place of its project's own.
func (s scope) resolveInGone(named definitions, name string) (Definition, error) {
	reason := ReasonNoDefinition // The name may still be an integration's.
	if slices.ContainsFunc(named, func(d Definition) bool { return d.InProject == s.gone }) {
		reason = "project_gone"
	} else if machine := named.where(func(d Definition) bool { return d.Project() == "" }); len(machine) > 0 {
		return machine[0], nil
	}
	return Definition{}, exitcode.New(exitcode.NotFound, reason, "The run has no tool %q, as its project %s is gone.", name, s.gone).
		WithHint("Restore that checkout, or cancel the run and start another.")
}

// claim returns the index of the entry that a name means. A lent tool becomes the project's own, so that it can have secrets.
func (s scope) claim(all definitions, name string) (definitions, int, error) {
	tool, err := s.resolve(all, name)
	if err == nil && all.index(tool) < 0 {
		all = append(all, tool)
	}
	return all, all.index(tool), err
}

// withLent adds the entry of a tool that is still lent to this project.
func (s scope) withLent(all definitions, tool Definition) definitions {
	if tool.LentBy == "" {
		return all
	}
	claimed, _, _ := s.claim(all, tool.Name) // If it is no longer lent, the caller does not find it.
	return claimed
}

// borrow gives a project the package or the address that other projects agree on, to run here and with none of their secrets.
// A command is the other checkout's own code, so it is not lent. Outside any project, a name that only one project has means that tool.
func (s scope) borrow(others definitions) (Definition, bool) {
	if s.project == "" {
		if len(others) != 1 || s.folder != "" && !exists(s.folder) {
			return Definition{}, false
		}
		return others[0], true
	}
	var lent Definition
	for i, other := range others {
		namesLender := slices.ContainsFunc(other.Stdio.Args, func(arg string) bool { return strings.Contains(arg, other.Project()) })
		if other.Source == "" || namesLender {
			return Definition{}, false
		}
		moved := other.movedTo(s.project)
		if i > 0 && moved.differenceFrom(lent) != "" {
			return Definition{}, false
		}
		lent = moved
	}
	return lent, len(others) > 0
}

func (d Definition) movedTo(project string) Definition {
	lender := d.Project()
	move := func(path string) string {
		real, _ := userfile.Real(path) // A path that cannot be followed lies in no project.
		if inside, err := filepath.Rel(lender, real); path != "" && err == nil && filepath.IsLocal(inside) {
			return filepath.Join(project, inside)
		}
		return path
	}
	d.AddedIn, d.InProject, d.LentBy = move(d.AddedIn), project, lender
	if d.Stdio.Dir = move(d.Stdio.Dir); d.Stdio.Dir != "" && !exists(d.Stdio.Dir) {
		d.AddedIn, d.Stdio.Dir = project, project
	}
	if d.Confine != nil {
		policy := *d.Confine
		policy.Read, policy.Write = slices.Clone(policy.Read), slices.Clone(policy.Write)
		for _, paths := range [][]string{policy.Read, policy.Write} {
			for i, path := range paths {
				paths[i] = move(path)
			}
		}
		d.Confine = &policy
	}
	d.Login = Login{Needed: d.Login.Needed || d.Login.Stored}
	d.Env = slices.Clone(d.Env)
	for i := range d.Env {
		d.Env[i].Stored = false
	}
	return d
}

// place ties a new definition to this place, and returns the index of the entry that it would replace, or -1.
// It takes over a tool of the whole machine only if that one was not added in some other folder.
func (s scope) place(all definitions, d Definition) (Definition, int) {
	switch {
	case d.File != nil:
		d.AddedIn, d.InProject = d.File.Folder(), toolfile.Root(d.File.Folder())
	case !d.Global:
		d.AddedIn, d.InProject = s.folder, s.project
	}
	at := all.index(d)
	if at < 0 && !d.Global {
		at = slices.IndexFunc(all, func(old Definition) bool { return old.Name == d.Name && s.owns(old) })
	}
	if at < 0 && d.File == nil {
		at = slices.IndexFunc(all, func(old Definition) bool {
			return old.Name == d.Name && old.Project() == "" && (d.Global || s.project == "" || !s.isElsewhere(old))
		})
	}
	if at >= 0 && d.File == nil && all[at].File == nil && all[at].Stdio.Dir == d.Stdio.Dir && !d.Global {
		d.AddedIn, d.InProject = all[at].AddedIn, all[at].InProject // Its secrets are bound to that.
	}
	return d, at
}

// IsAnothers reports whether a tool that is seen here is only lent, or would work in another project's folder.
func (c *Catalog) IsAnothers(d Definition) bool {
	return d.LentBy != "" || c.scope.isElsewhere(d) && toolfile.Root(d.Stdio.Dir) != ""
}

func (s scope) isElsewhere(d Definition) bool {
	if s.project == "" || d.Stdio.Dir == "" {
		return false
	}
	real, _ := userfile.Real(d.Stdio.Dir) // A path that cannot be followed lies in no project.
	return toolfile.Root(real) != s.project
}

func (d Definition) sameEntry(other Definition) bool {
	return d.Name == other.Name && d.AddedIn == other.AddedIn
}

func (all definitions) where(wanted func(Definition) bool) definitions {
	return slices.DeleteFunc(slices.Clone(all), func(d Definition) bool { return !wanted(d) })
}

func lentBy(d Definition) error {
	return exitcode.New(exitcode.Conflict, "tool_of_other_project", "The tool %s was added in the project %s, and is only lent to this one.", d.Name, d.LentBy).
		WithHint("Remove it there or, if that folder is gone, from a folder outside any project.")
}
