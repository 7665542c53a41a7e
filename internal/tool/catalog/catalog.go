// Package catalog holds the tools that are approved on this machine, and their secrets. It runs and installs nothing.
package catalog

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
)

// Catalog is the only source of commands that an agent may run.
type Catalog struct {
	file    catalogFile
	secrets *keychain.Keychain
	scope   scope
}

// Open does no I/O. The result sees no project until In says where it is.
func Open(home string, secrets *keychain.Keychain) *Catalog {
	return &Catalog{file: catalogFile{home: home}, secrets: secrets}
}

// Home is the state folder in which the catalog is kept.
func (c *Catalog) Home() string { return c.file.home }

// Inaccessible is the error for a file under Home that cannot be read or written.
func (c *Catalog) Inaccessible(cause error) error { return c.file.inaccessible(cause) }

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
	DeletedSecrets []string   // Variables whose secrets belonged to the replaced definition.
	Previous       Definition // The one that was replaced, if any.
}

// All returns the definitions of every project and of the machine.
func (c *Catalog) All() ([]Definition, error) {
	return c.file.read()
}

// List returns, by name, every definition that Get would.
func (c *Catalog) List() ([]Definition, error) {
	all, err := c.file.read()
	seen := []Definition{}
	for _, name := range all.names() {
		if tool, unusable := c.scope.resolve(all, name); unusable == nil {
			seen = append(seen, tool)
		}
	}
	return seen, err
}

// Get returns the definition that a name means here. That of a tool file is as it was approved: see CheckFile.
func (c *Catalog) Get(name string) (Definition, error) {
	all, err := c.file.read()
	if err != nil {
		return Definition{}, err
	}
	return c.scope.resolve(all, name)
}

// Add stores what Define returned. A different definition of the same name is
// a conflict unless replace is set.
func (c *Catalog) Add(ctx context.Context, definition Definition, replace bool) (Addition, error) {
	definition.Env = slices.Clone(definition.Env) // Carrying secrets over marks them.
	var addition Addition
	err := c.file.updateWith(ctx, func(all definitions) (definitions, error) {
		definition, at := c.scope.place(all, definition)
		addition = Addition{Definition: definition, Change: Added}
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
		addition.Change, addition.Previous = Replaced, old
		addition.DeletedSecrets, all[at] = handOverSecrets(old, definition), definition
		return all, nil
	}, func() error { return c.deleteSecrets(ctx, addition.Previous, addition.DeletedSecrets) })
	return addition, err
}

// CheckConflict fails if Add would need replace.
func (c *Catalog) CheckConflict(definition Definition) error {
	all, err := c.file.read()
	if definition, at := c.scope.place(all, definition); at >= 0 {
		if difference := all[at].differenceFrom(definition); difference != "" {
			return alreadyDefined(definition.Name, difference)
		}
	}
	return err
}

func alreadyDefined(name, difference string) error {
	return exitcode.New(exitcode.Conflict, "tool_exists", "The tool %s is already defined, with %s.", name, difference).
		WithHint("See it with `fruxon tools list`. Add --replace to overwrite it, or choose another name.")
}

// Remove deletes a definition and its secrets, and names the variables that had a secret.
// If the keychain fails the definition stays, so that no secret is orphaned.
func (c *Catalog) Remove(ctx context.Context, name string) (deletedSecrets []string, err error) {
	var removed Definition
	err = c.file.updateWith(ctx, func(all definitions) (definitions, error) {
		if removed, err = c.scope.resolve(all, name); err != nil {
			return nil, err
		}
		at := all.index(removed)
		if at < 0 {
			return nil, lentBy(removed)
		}
		deletedSecrets = handOverSecrets(removed, Definition{})
		return slices.Delete(all, at, at+1), nil
	}, func() error { return c.deleteSecrets(ctx, removed, deletedSecrets) })
	return deletedSecrets, err
}

type definitions []Definition

func (all definitions) index(tool Definition) int {
	return slices.IndexFunc(all, tool.sameEntry)
}

func (all definitions) names() []string {
	names := make([]string, len(all))
	for i, definition := range all {
		names[i] = definition.Name
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func undefined(name string, known definitions) *exitcode.Error {
	// The name may come from someone else's agent, and a hint gets pasted into a shell.
	nameInHint := name
	if checkToolName(name) != nil {
		nameInHint = "<name>"
	}
	return exitcode.New(exitcode.NotFound, ReasonNoDefinition, "This machine defines no tool named %q.", name).
		WithHint("%sIf an agent declares it, fruxon tools status says where to get it. Define your own with: fruxon tools add %s --command <program>",
			suggest.Sentence(name, known.names()), nameInHint)
}
