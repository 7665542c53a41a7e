package mcpconfig

import (
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/lazy"
	"fruxon/internal/exitcode"
)

// largestTOML bounds the parser's depth, which it does not bound itself.
const largestTOML = 256 << 10

var tomlServers = lazy.Regexp(`(?m)^\s*\[mcp_servers[.\]]`)

// listed is a server's entry, not yet read.
type listed struct {
	name   string
	line   int
	raw    json.RawMessage
	folder string // Its project's, where the config says which that is.
}

// listPaths are the places where programs keep their servers.
func listPaths() [][]string {
	return [][]string{
		{"mcpServers"}, {"servers"}, {"mcp", "servers"}, {"mcp.servers"}, {"mcp_servers"}, {"context_servers"}, {"amp.mcpServers"},
		{"settings", "mcp", "servers"}, {"customizations", "vscode", "mcp", "servers"},
	}
}

func list(name string, data []byte) ([]listed, error) {
	text, err := document.Text(name, data)
	if err != nil {
		return nil, err
	}
	if strings.EqualFold(filepath.Ext(name), ".toml") || !document.IsYAML(name) && tomlServers().MatchString(text) {
		return listTOML(name, text)
	}
	config, err := document.Parse(name, data)
	if exitcode.HasReason(err, "syntax_error") {
		return nil, withoutExcerpt(exitcode.From(err))
	} else if err != nil {
		return nil, err
	}
	var entries []listed
	for _, path := range listPaths() {
		entries = append(entries, entriesAt(config, path...)...)
	}
	// Claude Code's own file has more for each project. Those of other projects are not this one's to start.
	if here, err := filepath.Abs("."); err == nil {
		for _, one := range entriesAt(config, "projects", here, "mcpServers") {
			one.folder = here
			entries = append(slices.DeleteFunc(entries, func(general listed) bool { return general.name == one.name }), one)
		}
	}
	// opencode, Goose and a plugin's bare list keep servers where other things may be too.
	for _, path := range [][]string{{"mcp"}, {"extensions"}, nil} {
		if shared := entriesAt(config, path...); len(entries) == 0 {
			entries = slices.DeleteFunc(shared, func(one listed) bool { return !looksLikeServer(one.raw) })
		}
	}
	if len(entries) == 0 {
		return nil, noServers(name, config.JSON)
	}
	return entries, nil
}

// entriesAt reads an object of servers by name, or a list of servers that each have one.
func entriesAt(config *document.Document, path ...string) (entries []listed) {
	value, pointer := config.JSON, ""
	for _, key := range path {
		value, pointer = objectOf(value).Get(key), jsontext.Pointer(pointer, key)
	}
	for _, member := range objectOf(value) {
		entries = append(entries, listed{name: member.Key, line: config.Line(jsontext.Pointer(pointer, member.Key)), raw: member.Value})
	}
	var items []json.RawMessage
	_ = json.Unmarshal(value, &items) // It is not a list.
	for i, item := range items {
		if name, named := scalar(objectOf(item).Get("name")); named {
			entries = append(entries, listed{name: name, line: config.Line(jsontext.Pointer(pointer, i)), raw: item})
		}
	}
	return entries
}

func objectOf(value json.RawMessage) (object jsontext.Object) {
	_ = json.Unmarshal(value, &object) // Anything else has no members.
	return object
}

func looksLikeServer(raw json.RawMessage) bool {
	return slices.ContainsFunc(objectOf(raw), func(member jsontext.Member) bool {
		return slices.Contains([]string{"command", "cmd", "url", "serverUrl", "httpUrl", "uri"}, member.Key)
	})
}

func noServers(name string, config json.RawMessage) error {
	fault := exitcode.New(exitcode.Validation, "no_servers", "%s lists no MCP servers.", name).
		WithHint(`It must hold {"mcpServers": {"NAME": {"command": ...}}}, or [mcp_servers.NAME] in TOML.`)
	switch {
	case looksLikeServer(config):
		fault.Message = name + " holds one server, with no name around it."
	case objectOf(config).Get("projects") != nil:
		fault.Message = name + " lists no MCP servers for all projects, nor for this folder."
		fault.Hint = "Run the command in the folder of the project whose servers you want."
	}
	return fault
}

// listTOML reads Codex's config.
func listTOML(name, text string) (entries []listed, _ error) {
	if len(text) > largestTOML {
		return nil, exitcode.New(exitcode.Validation, "file_too_large", "%s is larger than the limit of %d KiB for TOML.",
			name, largestTOML>>10).
			WithHint("Copy its [mcp_servers.NAME] tables into a file of their own.")
	}
	var config map[string]any
	if err := toml.Unmarshal([]byte(text), &config); err != nil {
		// The parser's own words may quote a secret.
		fault := exitcode.New(exitcode.Validation, "syntax_error", "%s is not valid TOML: a key or table is defined twice.", name)
		if placed := new(toml.DecodeError); errors.As(err, &placed) {
			line, _ := placed.Position()
			fault = exitcode.New(exitcode.Validation, "syntax_error", "%s, line %d: invalid TOML.", name, line).
				WithDetails([]document.Place{{File: name, Line: line}})
		}
		return nil, fault.WithHint("Correct it. Text goes in quotes, and a Windows path in single quotes.")
	}
	servers, _ := config["mcp_servers"].(map[string]any)
	lines := tableLines(text)
	for server, table := range servers {
		raw, _ := json.Marshal(table) // What JSON cannot hold is refused as an entry with no command.
		entries = append(entries, listed{name: server, line: max(lines[server], 1), raw: raw})
	}
	if entries == nil {
		return nil, noServers(name, nil)
	}
	slices.SortFunc(entries, func(a, b listed) int { return cmp.Or(a.line-b.line, strings.Compare(a.name, b.name)) })
	return entries, nil
}

// tableLines finds the line of each [mcp_servers.NAME].
func tableLines(text string) map[string]int {
	lines := map[string]int{}
	for i, line := range strings.Split(text, "\n") {
		if rest, isServer := strings.CutPrefix(strings.TrimSpace(line), "[mcp_servers."); isServer {
			name, _, _ := strings.Cut(rest, "]")
			lines[strings.Trim(name, `"' `)] = i + 1
		}
	}
	return lines
}
