package catalog

import (
	"path/filepath"
	"slices"
	"strings"

	"fruxon/internal/tool/confine"
	"fruxon/internal/tool/process"
)

// CheckConfinement fails if the tool must be confined, and this system cannot do that.
func (d Definition) CheckConfinement() error {
	if d.Confine == nil || d.Unconfined {
		return nil
	}
	return confine.Check()
}

// RunsConfined reports whether the tool's policy is enforced on this system.
func (d Definition) RunsConfined() bool {
	return d.Confine != nil && confine.Check() == nil
}

// Confined returns spec as the tool was approved to run: under its policy, if it has one.
// Call release when the process has ended. home is $FRUXON_HOME.
func (d Definition) Confined(spec process.Spec, home string) (_ process.Spec, release func(), err error) {
	if !d.RunsConfined() {
		return spec, func() {}, d.CheckConfinement()
	}
	return confine.Wrap(spec, d.policy(home), home)
}

// ConfinedWith is Confined for processes that share a scratch folder. It is their TMPDIR even where they run unconfined.
func (d Definition) ConfinedWith(scratch *confine.Scratch, spec process.Spec, home string) (process.Spec, error) {
	if d.RunsConfined() {
		return scratch.Wrap(spec, d.policy(home), home)
	}
	if err := d.CheckConfinement(); err != nil {
		return process.Spec{}, err
	}
	folder, err := scratch.Path()
	spec.Env = append(slices.Clone(spec.Env), "TMPDIR="+folder) // The last of a name counts.
	return spec, err
}

// MayWriteOutside reports whether what the tool writes can outlast its scratch folder.
func (d Definition) MayWriteOutside() bool {
	if scripts := d.Scripts(); len(scripts) > 0 && !slices.ContainsFunc(scripts, func(script Script) bool { return !script.ReadOnly }) {
		return false
	}
	return !d.RunsConfined() || len(d.Confine.Write) > 0 || d.Confine.Network
}

func (d Definition) policy(home string) confine.Policy {
	policy := *d.Confine
	policy.Read = slices.Clone(policy.Read)
	for _, path := range []string{d.Stdio.Program, d.Stdio.Dir} {
		if folder := InstallationHolding(home, path); folder != "" {
			policy.Read = append(policy.Read, folder)
		}
	}
	return policy
}

// InstallationHolding is the folder packages/KIND/NAME of home that a path lies in, or "".
func InstallationHolding(home, path string) string {
	const separator = string(filepath.Separator)
	packages := filepath.Join(home, "packages")
	inside, ours := strings.CutPrefix(filepath.Clean(path), packages+separator)
	if steps := strings.Split(inside, separator); ours && len(steps) > 2 {
		return filepath.Join(packages, steps[0], steps[1])
	}
	return ""
}
