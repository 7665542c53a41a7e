package toolfile

import (
	"fmt"
	"slices"

	"fruxon/internal/base/jsontext"
)

// ChangesFrom says, a line for each, how the file differs from an earlier state of it.
func (t Tool) ChangesFrom(old Tool) (changes []string) {
	compare := func(what string, before, now any) {
		if from, to := jsontext.Of(before), jsontext.Of(now); !jsontext.Equal(from, to) {
			changes = append(changes, fmt.Sprintf("%s, from %s to %s", what, from, to))
		}
	}
	list := func(words []string) []string { return append([]string{}, words...) }
	compare("the file", old.Path, t.Path)
	compare("id", old.ID, t.ID)
	compare("description", old.Description, t.Description)
	compare("command", list(old.Command), list(t.Command))
	compare("env", list(old.Env), list(t.Env))
	compare("reuse", old.Reuse, t.Reuse)
	compare("allow.read", list(old.Allow.Read), list(t.Allow.Read))
	compare("allow.write", list(old.Allow.Write), list(t.Allow.Write))
	compare("allow.network", old.Allow.Network, t.Allow.Network)
	for _, now := range t.Functions {
		at := old.indexOf(now.Name)
		if at < 0 {
			changes = append(changes, "the function "+now.Name+" is new")
			continue
		}
		before := old.Functions[at]
		compare(now.Name+".run", before.Run, now.Run)
		compare(now.Name+".readOnly", before.ReadOnly, now.ReadOnly)
		compare(now.Name+".description", before.Description, now.Description)
		compare(now.Name+".parameters", before.InputSchema(), now.InputSchema())
	}
	for _, before := range old.Functions {
		if t.indexOf(before.Name) < 0 {
			changes = append(changes, "the function "+before.Name+" is gone")
		}
	}
	if changes == nil && !t.Equal(old) {
		return []string{"only the order or the form of its functions"}
	}
	return changes
}

func (t Tool) indexOf(function string) int {
	return slices.IndexFunc(t.Functions, func(f Function) bool { return f.Name == function })
}
