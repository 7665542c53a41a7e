package tools

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/mcpconfig"
	"fruxon/internal/tool/source"
	"fruxon/internal/tool/toolbox"
)

// arrival is one server of a config on its way into the catalog.
type arrival struct {
	line      int
	plan      toolbox.Plan
	offer     Offer
	secrets   map[string]string // The values to store, by variable.
	hadInline bool
	settled   bool // The catalog has it just so already.
}

func planArrival(ctx context.Context, catalog *toolbox.Catalog, server mcpconfig.Server, pin string, replace bool) (arrival, error) {
	if server.Fault != nil {
		return arrival{}, server.Fault
	}
	old, err := catalog.Get(server.Name)
	exists := err == nil
	nameOf := command.Each(func(value mcpconfig.Value) string { return value.Name })
	proposal := toolbox.Proposal{Name: server.Name, From: server.URL, Program: server.Program, Args: server.Args, Env: nameOf(server.Env), Headers: nameOf(server.Headers)}
	text, args, launched := server.Package()
	if spec, err := source.Parse(text); err == nil {
		switch {
		case pin != "":
			spec.Version = pin
		case !replace && isInstalledFrom(old, spec):
			spec.Version = old.Version // A newer release is no reason for a second import to fail.
		}
		proposal.From, proposal.Program, proposal.Args = spec.String(), "", args
	}
	plan, err := catalog.Plan(ctx, proposal)
	if err != nil {
		return arrival{}, err
	}
	if server.URL == "" {
		plan.Definition.Stdio.Dir = server.Dir
	}
	conflict := catalog.CheckConflict(plan)
	if conflict != nil && !replace {
		return arrival{}, conflict
	}
	a := arrival{line: server.Line, plan: plan, offer: offerOf(plan), secrets: map[string]string{}}
	if conflict != nil {
		a.offer.Replaces = old.Runs()
	}
	if launched && proposal.From == "" {
		a.offer.Notes = append(a.offer.Notes, "Its version is not pinned, as no source can say what its launcher is given. It may fetch other code at any start.")
	}
	for _, value := range slices.Concat(server.Env, server.Headers) {
		if err := a.take(value, old, replace); err != nil {
			return arrival{}, err
		}
	}
	a.settled = exists && conflict == nil && len(a.secrets) == 0 && catalog.Resolves(server.Name) == nil
	return a, nil
}

// take decides where one of the server's values will come from.
func (a *arrival) take(value mcpconfig.Value, old toolbox.Definition, replace bool) error {
	at := slices.IndexFunc(a.offer.Env, func(v OfferedVariable) bool {
		return v.Header == "" && v.Name == value.Name || strings.EqualFold(v.Header, value.Name)
	})
	variable := &a.offer.Env[at]
	note := func(format string, args ...any) { a.offer.Notes = append(a.offer.Notes, fmt.Sprintf(format, args...)) }
	stored := slices.ContainsFunc(old.Env, func(v toolbox.Variable) bool { return v.Name == variable.Name && v.Stored })
	a.hadInline = a.hadInline || value.Inline != ""
	switch {
	case stored && !replace:
		if variable.Source = toolbox.FromKeychain; value.Inline != "" {
			note("%s keeps its stored value. --replace takes the file's.", variable.Name)
		}
	case len(value.Inline) > toolbox.LongestSecret || strings.ContainsRune(value.Inline, 0):
		return exitcode.New(exitcode.Validation, "invalid_secret", "The value of %s is over %d KiB, or holds a NUL byte.", variable.Name, toolbox.LongestSecret>>10).
			WithHint("Put it in a file, and give the server that file's path.")
	case value.Inline != "":
		variable.Source, a.secrets[variable.Name] = toolbox.FromKeychain, value.Inline
	case value.Composed:
		note("Set %s to its whole value, any prefix such as Bearer included. The text and defaults around the file's reference are not kept.", variable.Name)
	case value.Refers != "" && value.Refers != variable.Name:
		note("Set %s. It is not read from %s, which the file refers to.", variable.Name, value.Refers)
	}
	return nil
}

// carryOut leaves no new tool without its secrets.
func (a arrival) carryOut(ctx context.Context, catalog *toolbox.Catalog, replace bool) (ImportedTool, error) {
	addition, err := catalog.Install(ctx, a.plan, replace)
	if err != nil {
		return ImportedTool{}, err
	}
	names := slices.Sorted(maps.Keys(a.secrets))
	for _, name := range names {
		if _, err := catalog.SetSecret(ctx, addition.Definition, name, a.secrets[name]); err != nil {
			if addition.Change == toolbox.Added {
				if _, stuck := catalog.Remove(context.WithoutCancel(ctx), a.offer.Name); stuck == nil {
					return ImportedTool{}, err
				}
			}
			fault := exitcode.From(err)
			fault.Message += " The tool is defined, but " + name + " is not stored. Import it again with --replace."
			return ImportedTool{}, fault
		}
	}
	if addition.Definition, err = catalog.Get(a.offer.Name); err != nil {
		return ImportedTool{}, err
	}
	return ImportedTool{Added: addedFrom(addition), StoredSecrets: names, Notes: a.offer.Notes}, nil
}
