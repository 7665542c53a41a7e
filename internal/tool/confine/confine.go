// Package confine runs a tool so that it reaches only the files and the network that a policy names.
// This program starts itself as a helper, which gives up its rights and then becomes the tool.
package confine

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"fruxon/internal/exitcode"
	"fruxon/internal/tool/process"
)

const (
	// ReasonCannotConfine is for a system that lacks the means.
	ReasonCannotConfine = "cannot_confine"
	// ReasonInvalidPolicy is for a path that no tool can be given.
	ReasonInvalidPolicy = "invalid_policy"
)

// The limits of each confined process, in bytes. Whoever starts one limits its time and output.
const (
	// MostMemory counts writable memory, not the address space that Node and Go only reserve.
	MostMemory  = 4 << 30
	LargestFile = 1 << 30
)

// Policy is what a tool may reach besides its own folder. Its paths are absolute, and its JSON names are a storage format.
type Policy struct {
	Read    []string `json:"read,omitempty"`
	Write   []string `json:"write,omitempty"`
	Network bool     `json:"network,omitempty"`
}

// Equal takes nil, which confines nothing, to differ from every policy.
func (p *Policy) Equal(other *Policy) bool {
	if p == nil || other == nil {
		return p == other
	}
	return slices.Equal(p.Read, other.Read) && slices.Equal(p.Write, other.Write) && p.Network == other.Network
}

// Check returns nil if this system can confine, and otherwise says why not.
func Check() error {
	_, err := systemVersion()
	return err
}

func cannotConfine(why string) error {
	return exitcode.New(exitcode.Validation, ReasonCannotConfine, "This system cannot confine a tool: %s.", why).
		WithHint("Use Linux 6.2 or later with Landlock, or macOS. To run the tool with all your rights, approve it again with --unconfined.")
}

// Wrap returns a spec that runs spec confined. It may read spec.Dir, what its interpreter needs and policy.Read.
// It may write policy.Write, where a missing folder is made, and a fresh scratch folder, which is its TMPDIR and HOME,
// and its Dir if it has none. home is $FRUXON_HOME. release removes the scratch folder.
func Wrap(spec process.Spec, policy Policy, home string) (confined process.Spec, release func(), err error) {
	scratch := new(Scratch)
	if confined, err = scratch.Wrap(spec, policy, home); err != nil {
		scratch.Remove()
		return process.Spec{}, nil, err
	}
	return confined, scratch.Remove, nil
}

// Wrap is the function Wrap with a scratch folder that outlasts the process.
func (s *Scratch) Wrap(spec process.Spec, policy Policy, home string) (process.Spec, error) {
	version, err := systemVersion()
	if err != nil {
		return process.Spec{}, err
	}
	helper, err := helperProgram()
	if err != nil {
		return process.Spec{}, err
	}
	program, err := findProgram(spec)
	if err != nil {
		return process.Spec{}, err
	}
	allowed, err := planFor(program, spec, policy, home)
	if err != nil {
		return process.Spec{}, err
	}
	scratch, err := s.Path()
	if err != nil {
		return process.Spec{}, err
	}
	allowed.Version, allowed.Write = version, append(allowed.Write, scratch)
	encoded, _ := json.Marshal(allowed) // It holds only text and numbers.

	confined := spec
	confined.Path = helper
	confined.Args = append([]string{helperArgument, string(encoded), program}, spec.Args...)
	confined.Env = slices.DeleteFunc(slices.Clone(spec.Env), func(entry string) bool {
		return strings.HasPrefix(entry, "HOME=") || strings.HasPrefix(entry, "TMPDIR=")
	})
	confined.Env = append(confined.Env, "HOME="+scratch, "TMPDIR="+scratch)
	if spec.Dir == "" {
		confined.Dir = scratch
	}
	return confined, nil
}

// findProgram finds what process.Start would run, and fails as that would.
func findProgram(spec process.Spec) (string, error) {
	program := spec.Path
	if filepath.Base(program) != program && !filepath.IsAbs(program) {
		program = filepath.Join(spec.Dir, program)
	}
	found, err := exec.LookPath(program)
	if err != nil {
		return "", err
	}
	return filepath.Abs(found)
}
