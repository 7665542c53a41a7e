package tools

import (
	"cmp"
	"path/filepath"
	"slices"

	"fruxon/internal/base/userfile"
	"fruxon/internal/cli/command"
	"fruxon/internal/project/lockfile"
	"fruxon/internal/tool/confine"
	"fruxon/internal/tool/toolfile"
)

// lockRoot is where a lock file's paths start: the project, or the folder that the file makes one.
func lockRoot() string {
	here, _ := userfile.Real(".") // No path lies in a folder that is gone.
	return cmp.Or(toolfile.ProjectOf("."), here)
}

// lockedConfinement leaves out the paths outside the project, which mean nothing on another machine, and names them.
func lockedConfinement(policy *confine.Policy) (_ *lockfile.Confinement, leftOut []string) {
	if policy == nil {
		return nil, nil
	}
	root := lockRoot()
	relative := func(paths []string) (inside []string) {
		for _, path := range paths {
			real, _ := userfile.Real(path) // A path that cannot be followed lies in no project.
			if local, err := filepath.Rel(root, real); err == nil && filepath.IsLocal(local) {
				inside = append(inside, filepath.ToSlash(local))
			} else {
				leftOut = append(leftOut, path)
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(inside)))
	}
	locked := &lockfile.Confinement{Read: relative(policy.Read), Write: relative(policy.Write), Network: policy.Network}
	return locked, leftOut
}

// policyFromLock keeps this machine's policy, with its paths outside the project, unless the file asks for another.
func policyFromLock(locked *lockfile.Confinement, own *confine.Policy, home string) (*confine.Policy, error) {
	ownAsLocked, _ := lockedConfinement(own)
	if locked == nil || (lockfile.Origin{Confine: locked}).Equal(lockfile.Origin{Confine: ownAsLocked}) {
		return own, nil
	}
	root := lockRoot()
	// Links are followed, so that a person approves the place that is really reached.
	absolute := command.Each(func(path string) string {
		real, _ := userfile.Real(filepath.Join(root, filepath.FromSlash(path))) // Validate refuses what this leaves empty.
		return real
	})
	policy := &confine.Policy{Read: absolute(locked.Read), Write: absolute(locked.Write), Network: locked.Network}
	return policy, policy.Validate(home)
}

// satisfies reports whether a tool here is the locked one. A machine may confine a tool that the file does not.
func satisfies(own, locked lockfile.Origin) bool {
	if locked.Confine == nil {
		own.Confine = nil
	}
	return own.Equal(locked)
}

// excuseOwnConfinement keeps a check from failing on a machine that is only stricter than the file.
func excuseOwnConfinement(c *command.Call, locked, now lockfile.Tools, names []string) {
	for _, name := range names {
		if tool := now[name]; tool.Confine != nil && satisfies(tool.Origin, locked[name].Origin) && locked[name].Confine == nil {
			tool.Confine = nil
			now[name] = tool
			c.Notice(command.Notice{
				Reason: "confinement_not_locked", Message: name + " is confined here, but the lock file would install it unconfined.",
				Hint: "To record its confinement, run: fruxon tools lock",
			})
		}
	}
}
