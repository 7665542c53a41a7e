package tools

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"

	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/keychain"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/install"
)

// installer is the one way by which a command puts a tool into the catalog: plan, approve, apply.
// The commands differ only in where a proposal comes from, and in the words of their question.
type installer struct {
	call    *command.Call
	catalog *catalog.Catalog
}

// plannedTool is a tool that is ready to be approved. Nothing of it is installed yet.
type plannedTool struct {
	install.Plan
	offer   Offer
	replace bool              // It may overwrite a different tool of its name.
	secrets map[string]string // The values to store with it, by variable.
}

// question asks for one approval. With the zero value nothing is asked: either
// nothing would change, or the command line itself spells the tool out.
type question struct {
	text    string
	hint    string // For a caller that cannot be asked. It must name --yes.
	details any
}

func openInstaller(c *command.Call) (installer, error) {
	toolCatalog, err := openCatalog(c)
	return installer{c, toolCatalog}, err
}

func packagesOf(toolCatalog *catalog.Catalog) install.Installer {
	return install.Installer{Catalog: toolCatalog}
}

func (i installer) plan(proposal catalog.Proposal, replace bool) (plannedTool, error) {
	plan, err := packagesOf(i.catalog).Plan(i.call.Ctx, proposal)
	return plannedTool{Plan: plan, offer: offerOf(plan), replace: replace}, err
}

func (i installer) planCarried(carried install.Carried, replace bool) (plannedTool, error) {
	plan, err := packagesOf(i.catalog).PlanCarried(carried)
	return plannedTool{Plan: plan, offer: offerOf(plan), replace: replace}, err
}

// install asks once for all the tools, and applies them in order until one fails.
func (i installer) install(ask question, tools ...plannedTool) ([]Added, error) {
	for _, tool := range tools {
		warnOfPaths(i.call, tool.Definition)
	}
	if err := i.approve(ask, tools...); err != nil {
		return nil, err
	}
	var all []Added
	for _, tool := range tools {
		added, err := i.apply(tool)
		if err != nil {
			return nil, err
		}
		all = append(all, added)
	}
	return all, nil
}

// approve asks, and then makes sure that the keychain will take the tools' secrets.
func (i installer) approve(ask question, tools ...plannedTool) error {
	if ask.text != "" {
		if err := i.call.ConfirmOr(ask.text, ask.hint, ask.details); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(tools, func(tool plannedTool) bool { return len(tool.secrets) > 0 }) {
		return i.tryKeychain()
	}
	return nil
}

// tryKeychain stores and deletes an item, since only a write shows that a store takes one.
func (i installer) tryKeychain() error {
	store, account := keychain.Open(i.catalog.Home()), "probe/"+rand.Text()
	if err := store.Set(i.call.Ctx, account, "probe"); err != nil {
		fault := exitcode.From(err)
		fault.Message += " Nothing was imported."
		return fault
	}
	return store.Delete(context.WithoutCancel(i.call.Ctx), account)
}

// apply installs an approved tool. It leaves no new tool without its secrets.
func (i installer) apply(tool plannedTool) (Added, error) {
	addition, err := tellingOfKept(i.call, packagesOf(i.catalog)).Install(i.call.Ctx, tool.Plan, tool.replace)
	if err != nil {
		return Added{}, err
	}
	for _, name := range tool.secretNames() {
		if _, err := i.catalog.SetSecret(i.call.Ctx, addition.Definition, name, tool.secrets[name]); err != nil {
			if i.takeBack(addedFrom(addition)) {
				return Added{}, err
			}
			fault := exitcode.From(err)
			fault.Message += " The tool is defined, but " + name + " is not stored. Import it again with --replace."
			return Added{}, fault
		}
	}
	if len(tool.secrets) > 0 { // The definition records which are stored.
		addition.Definition, err = i.catalog.Get(addition.Definition.Name)
	}
	return addedFrom(addition), err
}

// takeBack removes a tool that apply added, and reports whether it is gone. One that was there before stays.
func (i installer) takeBack(tool Added) bool {
	if tool.Change != catalog.Added {
		return false
	}
	_, err := packagesOf(i.catalog).Remove(context.WithoutCancel(i.call.Ctx), tool.Name)
	return err == nil
}

func (t plannedTool) secretNames() []string {
	return slices.Sorted(maps.Keys(t.secrets))
}
