package mcpconfig

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

// summary writes a value as NAME=inline, NAME<variable or NAME<? for a composed one.
func summary(servers []Server) string {
	var all []string
	for _, s := range servers {
		words := append([]string{s.Name, s.URL + s.Program}, s.Args...)
		for _, value := range append(s.Env, s.Headers...) {
			switch {
			case value.Composed:
				words = append(words, value.Name+"<?")
			case value.Refers != "":
				words = append(words, value.Name+"<"+value.Refers)
			default:
				words = append(words, value.Name+"="+value.Inline)
			}
		}
		if s.Disabled {
			words = append(words, "(off)")
		}
		if s.Filter != "" {
			words = append(words, "("+s.Filter+")")
		}
		if s.Fault != nil {
			words = []string{s.Name, exitcode.From(s.Fault).Message}
		}
		all = append(all, strings.Join(words, " "))
	}
	return strings.Join(all, "; ")
}

func TestOtherProgramsConfigs(t *testing.T) {
	t.Setenv("HOME", "/home/ann")
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	const at = "http://127.0.0.1:1/mcp"
	codex := `model = "m"
[mcp_servers.kit]
command = "kit"
args = ["-v", 8]
env_vars = ["KIT_KEY"]
disabled_tools = ["drop"]
[mcp_servers.kit.env]
MODE = "fast"
[mcp_servers."forge"]
url = "URL"
enabled = false
bearer_token_env_var = "FORGE_TOKEN"
http_headers = { X-Team = "blue" }
env_http_headers = { X-Key = "FORGE_KEY" }
`
	fromCodex := "kit kit -v 8 MODE=fast KIT_KEY<KIT_KEY (disabled_tools); forge URL X-Team=blue X-Key<FORGE_KEY Authorization<? (off)"
	for _, c := range []struct{ file, text, want string }{
		{"config.toml", codex, fromCodex},
		{"stdin", codex, fromCodex},
		{"plugin.json", `{"$schema": "x", "forge": {"type": "http", "url": "URL"}}`, "forge URL"},
		{"plugin.json", `{"kit": {"command": "${CLAUDE_PLUGIN_ROOT}${/}kit"}}`, "kit " + here + "/kit"},
		{"gemini.json", `{"mcp": {"allowed": []}, "mcpServers": {"forge": {"httpUrl": "URL", "headers": {"Authorization": "Bearer $T1"}}}}`,
			"forge URL Authorization<?"},
		{"windsurf.json", `{"mcpServers": {"forge": {"serverUrl": "URL", "disabledTools": []}}}`, "forge URL"},
		{"cursor.json", `{"mcpServers": {"kit": {"command": "kit serve -v"}, "own": {"command": "~/my tools/kit"}}}`,
			"kit kit serve -v; own /home/ann/my tools/kit"},
		{"cursor.json", `{"mcpServers": {"kit": {"command": "cd x && kit"}}}`, "kit Its command is a line for a shell."},
		{"copilot.json", `{"mcpServers": {"kit": {"type": "local", "command": "kit", "tools": ["*"]}}}`, "kit kit"},
		{"zed.json", `{"context_servers": {"old": {"command": {"path": "kit", "args": ["a"], "env": {"A": "b"}}}, "x": {"settings": {}},}}`,
			"old kit a A=b; x An editor's extension starts it, so the file has no command."},
		{"opencode.jsonc", `{"mcp": {"kit": {"type": "local", "command": ["kit", "a"], "environment": {"A": "{env:B}"}},
			"forge": {"type": "remote", "url": "URL", "enabled": false, "headers": {"X-Key": "{file:key}"}}}}`,
			"kit kit a A<B; forge URL X-Key<? (off)"},
		{"goose.yaml", "extensions:\n  developer: {type: builtin}\n  kit: {type: stdio, cmd: kit, envs: {}, env_keys: [A]}\n", "kit kit A<A"},
		{"continue.yaml", "mcpServers:\n  - name: kit\n    command: kit\n", "kit kit"},
		{"amp.json", `{"amp.mcpServers": {"forge": {"transport": {"type": "http", "url": "URL"}}}}`, "forge URL"},
		{"devcontainer.json", `{"customizations": {"vscode": {"mcp": {"servers": {"kit": {"command": "kit"}}}}}}`, "kit kit"},
		{".claude.json", fmt.Sprintf(`{"mcpServers": {"kit": {"command": "general"}}, "projects": {
			%s: {"mcpServers": {"kit": {"command": "own"}}}, "/other": {"mcpServers": {"x": {"command": "x"}}}}}`, jsontext.Of(here)), "kit own"},

		{"one.json", `{"command": "kit"}`, "one.json holds one server, with no name around it."},
		{"config.toml", "model = \"m\"\n", "config.toml lists no MCP servers."},
		{"config.toml", "[mcp_servers.kit]\ncommand = hunter2\n", "config.toml, line 2: invalid TOML."},
		{"config.toml", "[a]\n[a]\n", "config.toml is not valid TOML: a key or table is defined twice."},
		{"config.toml", "a = " + strings.Repeat("[", largestTOML), "config.toml is larger than the limit of 256 KiB for TOML."},
	} {
		text := strings.ReplaceAll(c.text, `"URL"`, `"`+at+`"`)
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
			servers, err := Parse(c.file, []byte(saved), here)
			got := strings.ReplaceAll(summary(servers), at, "URL")
			if err != nil {
				got = exitcode.From(err).Message
			}
			if got != c.want {
				t.Errorf("%s:\n got %s\nwant %s", c.file, got, c.want)
			}
		}
	}
}
