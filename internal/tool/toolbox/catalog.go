// Package toolbox is this machine's catalog of MCP servers, and runs them for agents.
package toolbox

import (
	"context"
	"slices"

	"fruxon/internal/base/suggest"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/keychain"
)

// The reasons for which a tool cannot be used, besides those of a failing
// catalog or keychain.
const (
	ReasonNoDefinition = "no_definition"
	ReasonNeedsSecret  = "needs_secret"
	ReasonStartFailed  = "start_failed"
)

// Catalog is the only source of commands that an agent may run.
type Catalog struct {
	file    catalogFile
	secrets *keychain.Keychain
}

// Open does no I/O.
func Open(home string, secrets *keychain.Keychain) *Catalog {
	return &Catalog{file: catalogFile{home: home}, secrets: secrets}
}

// Change is what Add did.
type Change string

const (
	Added     Change = "added"
	Replaced  Change = "replaced"
	Unchanged Change = "unchanged"
)

// Addition is the outcome of Add.
type Addition struct {
	Definition     Definition
	Change         Change
	DeletedSecrets []string // Variables whose secrets belonged to the replaced definition.
	replaced       Definition
}

// List returns every definition, by name.
func (c *Catalog) List() ([]Definition, error) {
	return c.file.read()
}

// Get returns one definition.
func (c *Catalog) Get(name string) (Definition, error) {
	all, err := c.file.read()
	if err != nil {
		return Definition{}, err
	}
	at, err := all.find(name)
	if err != nil {
		return Definition{}, err
	}
	return all[at], nil
}

// Add stores what Define returned. A different definition of the same name is
// a conflict unless replace is set.
func (c *Catalog) Add(ctx context.Context, definition Definition, replace bool) (Addition, error) {
	addition, err := c.store(ctx, definition, replace)
	c.discardUnused(ctx, addition.replaced)
	return addition, err
}

func (c *Catalog) store(ctx context.Context, definition Definition, replace bool) (Addition, error) {
	definition.Env = slices.Clone(definition.Env) // Carrying secrets over marks them.
	addition := Addition{Definition: definition, Change: Added}
	err := c.file.updateWith(ctx, func(all definitions) (definitions, error) {
		at := all.index(definition.Name)
		if at < 0 {
			return append(all, definition), nil
		}
		old := all[at]
		difference := old.differenceFrom(definition)
		if difference == "" {
			addition = Addition{Definition: old, Change: Unchanged}
			return all, nil
		}
		if !replace {
			return nil, alreadyDefined(old.Name, difference)
		}
		addition.Change, addition.replaced = Replaced, old
		addition.DeletedSecrets, all[at] = handOverSecrets(old, definition), definition
		return all, nil
	}, func() error { return c.deleteSecrets(ctx, addition.replaced, addition.DeletedSecrets) })
	return addition, err
}

func alreadyDefined(name, difference string) error {
	return exitcode.New(exitcode.Conflict, "tool_exists", "The tool %s is already defined, with %s.", name, difference).
		WithHint("See it with `fruxon tools list`. Add --replace to overwrite it, or choose another name.")
}

// Remove deletes a definition, its secrets and an installation that no other
// tool uses, and names the variables that had a secret.
// If the keychain fails the definition stays, so that no secret is orphaned.
func (c *Catalog) Remove(ctx context.Context, name string) (deletedSecrets []string, err error) {
	var removed Definition
	err = c.file.updateWith(ctx, func(all definitions) (definitions, error) {
		at, err := all.find(name)
		if err != nil {
			return nil, err
		}
		removed = all[at]
		deletedSecrets = handOverSecrets(removed, Definition{})
		return slices.Delete(all, at, at+1), nil
	}, func() error { return c.deleteSecrets(ctx, removed, deletedSecrets) })
	c.discardUnused(ctx, removed)
	return deletedSecrets, err
}

type definitions []Definition

func (all definitions) index(name string) int {
	return slices.IndexFunc(all, func(d Definition) bool { return d.Name == name })
}

func (all definitions) find(name string) (int, error) {
	if at := all.index(name); at >= 0 {
		return at, nil
	}
	names := make([]string, len(all))
	for i, definition := range all {
		names[i] = definition.Name
	}
	// The name may come from someone else's agent, and a hint gets pasted into a shell.
	nameInHint := name
	if checkToolName(name) != nil {
		nameInHint = "<name>"
	}
	return 0, exitcode.New(exitcode.NotFound, ReasonNoDefinition, "This machine defines no tool named %q.", name).
		WithHint("%sIf an agent declares it, fruxon tools status says where to get it. Define your own with: fruxon tools add %s --command <program>", suggest.Sentence(name, names), nameInHint)
}
