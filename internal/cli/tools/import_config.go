package tools

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/base/suggest"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/mcpconfig"
)

func importConfig(c *command.Call, in importInput) (Imported, error) {
	servers, pins, err := readServers(c, in)
	if err != nil {
		return Imported{}, err
	}
	installer, err := openInstaller(c)
	if err != nil {
		return Imported{}, err
	}
	if _, err := installer.catalog.List(); err != nil {
		return Imported{}, err
	}
	result := Imported{Tools: []ImportedTool{}, Refused: []Refusal{}}
	var imports []serverImport
	for _, server := range servers {
		planned, err := planServerImport(installer, server, pins[server.Name], in.Replace)
		switch {
		case c.Ctx.Err() != nil:
			return Imported{}, c.Ctx.Err()
		case err != nil:
			result.Refused = append(result.Refused, refusalOf(server.Name, server.Line, err))
		default:
			imports = append(imports, planned)
		}
	}
	tools := command.Each(func(s serverImport) plannedTool { return s.plannedTool })(imports)
	if err := installer.approve(configQuestion(in, imports, result.Refused), tools...); err != nil {
		return Imported{}, err
	}
	for _, s := range imports {
		added, err := installer.apply(s.plannedTool)
		if err != nil {
			result.Refused = append(result.Refused, refusalOf(s.offer.Name, s.line, err))
			continue
		}
		result.Tools = append(result.Tools, ImportedTool{Added: added, StoredSecrets: s.secretNames(), Notes: s.offer.Notes})
	}
	if in.File != "-" && slices.ContainsFunc(imports, func(s serverImport) bool { return s.hadInline }) {
		c.Notice(command.Notice{
			Reason: "secrets_still_in_file", Message: in.File + " was not changed, so its secrets are still in it.",
			Hint: "Remove them once no other program needs them. If the file was ever shared or committed, replace them.",
		})
	}
	return result, result.verdict()
}

// readServers returns the servers to import, and the versions that --pin gives them.
func readServers(c *command.Call, in importInput) ([]mcpconfig.Server, map[string]string, error) {
	name, data, err := c.ReadFile(in.File)
	if err != nil {
		return nil, nil, err
	}
	folder, err := mcpconfig.FolderOf(in.File)
	if err != nil {
		return nil, nil, err
	}
	servers, err := mcpconfig.Parse(name, data, folder)
	if err != nil {
		return nil, nil, err
	}
	pins := map[string]string{}
	for _, pin := range in.Pins {
		server, version, _ := strings.Cut(pin, "=")
		if pins[server] = version; version == "" {
			return nil, nil, exitcode.New(exitcode.Validation, "invalid_flag_value", "--pin %q gives no version.", pin).WithHint("Write --pin NAME=VERSION.")
		}
	}
	names := command.Each(func(server mcpconfig.Server) string { return server.Name })(servers)
	for _, wanted := range append(slices.Sorted(maps.Keys(pins)), in.Only...) {
		if !slices.Contains(names, wanted) {
			return nil, nil, exitcode.New(exitcode.NotFound, "no_such_server", "%s has no server named %q.", name, wanted).
				WithHint("%sIt has: %s.", suggest.Sentence(wanted, names), shellescape.QuoteCommand(names)).WithDetails(names)
		}
	}
	return slices.DeleteFunc(servers, func(server mcpconfig.Server) bool {
		if len(in.Only) > 0 {
			return !slices.Contains(in.Only, server.Name)
		}
		if server.Disabled {
			c.Notice(command.Notice{Reason: "server_disabled", Message: fmt.Sprintf("%q is disabled, so it was left out.", server.Name), Hint: "--only imports it all the same."})
		}
		return server.Disabled
	}), pins, nil
}

// configQuestion asks once for all. Its hint names each server and version, so that a yes covers no other.
func configQuestion(in importInput, imports []serverImport, refused []Refusal) question {
	var offers []Offer
	words := []string{"fruxon", "tools", "import", in.File}
	if strings.HasPrefix(in.File, "-") && in.File != "-" {
		words[3] = "./" + in.File
	}
	for _, s := range imports {
		if s.settled {
			continue
		}
		offers, words = append(offers, s.offer), append(words, option("only", s.offer.Name)...)
		if version := s.Definition.Version; version != "" {
			words = append(words, option("pin", s.offer.Name+"="+version)...)
		}
	}
	if offers == nil {
		return question{}
	}
	if in.Replace {
		words = append(words, "--replace")
	}
	lines := append([]string{"This defines " + render.Count(len(offers), "tool") + ". Each runs as you, with no sandbox:"}, command.Each(Offer.String)(offers)...)
	for _, refusal := range refused {
		lines = append(lines, fmt.Sprintf("%q cannot be imported. %s %s", refusal.Name, refusal.Message, refusal.Hint))
	}
	return question{
		text:    strings.Join(lines, "\n"),
		hint:    "To approve exactly these, run: " + shellescape.QuoteCommand(append(words, "--yes")),
		details: offers,
	}
}
