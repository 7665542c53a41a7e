package catalog

import (
	"net/http"
	"slices"
	"strings"

	"fruxon/internal/exitcode"
)

// DefineAddress checks the proposal of a server that is reached over HTTP.
func DefineAddress(proposal Proposal, address string) (Definition, error) {
	if len(proposal.Args) > 0 || len(proposal.Env) > 0 {
		return Definition{}, InvalidDefinition("A tool with an address takes no arguments or variables.").WithHint("Declare a secret header with --header NAME.")
	}
	if proposal.Confine != nil {
		return Definition{}, InvalidDefinition("A tool with an address runs elsewhere, and cannot be confined.").WithHint("Leave out --confine.")
	}
	definition, err := describe(proposal)
	if err != nil {
		return Definition{}, err
	}
	definition.URL, definition.Source = address, address
	for _, header := range proposal.Headers {
		variable, err := headerVariable(proposal.Name, header)
		if err != nil {
			return Definition{}, err
		}
		if twin := definition.variable(variable.Name); twin == nil {
			definition.Env = append(definition.Env, variable)
		} else if twin.Header != variable.Header {
			return Definition{}, InvalidDefinition("The headers %s and %s would share the variable %s.", twin.Header, variable.Header, twin.Name).
				WithHint("Leave one out.")
		}
	}
	slices.SortFunc(definition.Env, func(a, b Variable) int { return strings.Compare(a.Name, b.Name) })
	return definition, nil
}

// headerVariable is named TOOL_HEADER, so that a value exported for one server
// does not go to every other that wants the same header.
func headerVariable(tool, header string) (Variable, error) {
	if strings.ContainsAny(header, ":= ") {
		return Variable{}, exitcode.New(exitcode.Validation, "secret_in_argument", "A header is given by its name alone, never with a value.").
			WithHint("Give only NAME. The result then says how to set the value.")
	}
	if header == "" || len(header) >= longestName || !consistsOf(header, func(r rune) bool { return isWordCharacter(r) || r == '-' }) {
		return Variable{}, InvalidDefinition("A header's name is not valid.").WithHint("Use letters, digits, - and _, and one name at a time.")
	}
	header = http.CanonicalHeaderKey(header)
	reserved := []string{"Accept", "Connection", "Content-Length", "Content-Type", "Host", "Last-Event-Id", "Transfer-Encoding"}
	if slices.Contains(reserved, header) || strings.HasPrefix(header, "Mcp-") {
		return Variable{}, InvalidDefinition("The header %s belongs to the protocol.", header).WithHint("Leave it out.")
	}
	name := prefixedVariable(tool, header)
	return Variable{Name: name, Header: header, FromEnvironment: !isWithheld(name)}, checkVariableName(name)
}

func prefixedVariable(tool, suffix string) string {
	name := strings.Map(func(r rune) rune {
		if isWordCharacter(r) {
			return r
		}
		return '_'
	}, strings.ToUpper(tool+"_"+suffix))
	if name[0] <= '9' {
		name = "_" + name
	}
	return name
}
