//go:build interop

package interop

import (
	"path/filepath"
	"strings"
	"testing"

	"fruxon/internal/base/jsontext"
)

// inspectorToolFailed is the Inspector's exit code for a result with isError.
const inspectorToolFailed = 5

func TestInspectorDrivesMCPServe(t *testing.T) {
	t.Parallel()
	node := filepath.Join(condaInstall(t, "nodejs=24.16.0"), "node")
	inspector := filepath.Join(npmInstall(t, "@modelcontextprotocol/inspector@2.12.0"), "mcp-inspector")
	for _, era := range []string{"legacy", "modern"} {
		t.Run(era, func(t *testing.T) {
			s := newSandbox(t)
			s.setenv("MCP_INSPECTOR_SECRET_STORE", "memory")
			s.fruxon(0, "init", "project")
			config := s.write("servers.json", string(jsontext.Of(object{"mcpServers": object{"fruxon": object{
				"command": build(t, "./cmd/fruxon"), "args": []string{"mcp", "serve", "--dir", "project"}, "env": object{"FRUXON_HOME": filepath.Join(s.home, "fruxon")},
			}}})))
			inspect := func(wantExit int, args ...string) output {
				t.Helper()
				return s.run(wantExit, s.command(node, append([]string{inspector, "--cli", "--config", config, "--server", "fruxon", "--protocol-era", era}, args...)...))
			}
			use := func(wantExit int, tool, command string, args ...string) string {
				t.Helper()
				arguments := object{"command": command}
				if args != nil {
					arguments["args"] = args
				}
				var result struct{ StructuredContent any }
				inspect(wantExit, "--method", "tools/call", "--tool-name", tool, "--tool-args-json", string(jsontext.Of(arguments))).decode(&result)
				return string(jsontext.Of(result.StructuredContent))
			}

			var listed struct{ Tools []struct{ Name string } }
			// --strict also holds the schemas to what clients can take.
			inspect(0, "--method", "tools/list", "--strict").decode(&listed)
			if names := string(jsontext.Of(listed.Tools)); names != `[{"Name":"describe"},{"Name":"read"},{"Name":"run"}]` {
				t.Errorf("the tools are %s", names)
			}
			wantContains(t, use(0, "describe", "agents draft run"), `"output_schema"`)
			wantContains(t, use(0, "read", "agents schema", "assistant"), `"user_query"`)
			wantContains(t, use(0, "run", "agents draft run", "assistant", "-p", "user_query=Hello"), `"type":"done"`)
			wantContains(t, use(0, "run", "agents sandbox test", "."), `"passed_count":1`)
			wantContains(t, use(inspectorToolFailed, "read", "agents get", "nobody"), `"exit_code":11`)
			wantContains(t, use(inspectorToolFailed, "run", "agents delete", "assistant", "--yes"), `"not_offered"`)
			wantContains(t, use(inspectorToolFailed, "run", "agents delete", "assistant"), `"needs_a_person"`)
			if left := s.fruxon(0, "agents", "list", "-o", "id").stdout; strings.TrimSpace(left) != "assistant" {
				t.Errorf("the agents are %q", left)
			}
		})
	}
}
