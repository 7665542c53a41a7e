package tools

import (
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/mcpconfig"
	"fruxon/internal/tool/source"
)

// serverImport is one server of a config on its way into the catalog.
type serverImport struct {
	plannedTool
	line      int
	hadInline bool
	settled   bool // The catalog has it just so already.
}

func planServerImport(installer installer, server mcpconfig.Server, pin string, replace bool) (serverImport, error) {
	if server.Fault != nil {
		return serverImport{}, server.Fault
	}
	old, err := installer.catalog.Get(server.Name)
	exists := err == nil
	nameOf := command.Each(func(value mcpconfig.Value) string { return value.Name })
	proposal := catalog.Proposal{
		Name: server.Name, From: server.URL, Program: server.Program, Args: server.Args, Env: nameOf(server.Env),
		Headers: nameOf(server.Headers),
	}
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
	tool, err := installer.plan(proposal, replace)
	if err != nil {
		return serverImport{}, err
	}
	if server.URL == "" {
		tool.Definition.Stdio.Dir, tool.offer.Dir = server.Dir, server.Dir
	}
	conflict := installer.catalog.CheckConflict(tool.Definition)
	if conflict != nil && !replace {
		return serverImport{}, conflict
	}
	tool.secrets = map[string]string{}
	s := serverImport{plannedTool: tool, line: server.Line}
	if conflict != nil {
		s.offer.Replaces = old.Runs()
	}
	if launched && proposal.From == "" {
		s.offer.Notes = append(s.offer.Notes, "Its version is not pinned, as no source can say what its launcher is given. It may fetch other code at any start.")
	}
	if server.Filter != "" {
		s.offer.Notes = append(s.offer.Notes,
			"Its "+server.Filter+" is not kept: mcpServers offers every function. To offer only some, list them in the agent's definition.tools.")
	}
	for _, value := range slices.Concat(server.Env, server.Headers) {
		if err := s.take(value, old); err != nil {
			return serverImport{}, err
		}
	}
	s.settled = exists && conflict == nil && len(s.secrets) == 0 && installer.catalog.Resolves(server.Name) == nil
	return s, nil
}

// take decides where one of the server's values will come from.
func (s *serverImport) take(value mcpconfig.Value, old catalog.Definition) error {
	at := slices.IndexFunc(s.offer.Env, func(v OfferedVariable) bool {
		return v.Header == "" && v.Name == value.Name || strings.EqualFold(v.Header, value.Name)
	})
	variable := &s.offer.Env[at]
	note := func(format string, args ...any) { s.offer.Notes = append(s.offer.Notes, fmt.Sprintf(format, args...)) }
	stored := slices.ContainsFunc(old.Env, func(v catalog.Variable) bool { return v.Name == variable.Name && v.Stored })
	s.hadInline = s.hadInline || value.Inline != ""
	switch {
	case stored && !s.replace:
		if variable.Source = catalog.FromKeychain; value.Inline != "" {
			note("%s keeps its stored value. --replace takes the file's.", variable.Name)
		}
	case len(value.Inline) > catalog.LongestSecret || strings.ContainsRune(value.Inline, 0):
		return exitcode.New(exitcode.Validation, "invalid_secret", "The value of %s is over %d KiB, or holds a NUL byte.", variable.Name, catalog.LongestSecret>>10).
			WithHint("Put it in a file, and give the server that file's path.")
	case value.Inline != "":
		variable.Source, s.secrets[variable.Name] = catalog.FromKeychain, value.Inline
	case value.Composed:
		note("Set %s to its whole value, any prefix such as Bearer included. The text and defaults around the file's reference are not kept.", variable.Name)
	case value.Refers != "" && value.Refers != variable.Name:
		note("Set %s. It is not read from %s, which the file refers to.", variable.Name, value.Refers)
	}
	return nil
}
