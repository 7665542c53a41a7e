package main

import (
	"errors"
	"os"
	"path/filepath"
)

const (
	pinnedPackage = "npm:@modelcontextprotocol/server-everything@2026.8.31"
	pinnedAgent   = "id: a\ndefinition:\n  mcpServers: [kit]\n  provider: {providerId: openai, model: unused}\n"
	// listRequests is what fruxon sends. Once initialized, this server outlives its stdin
	// by a timer, so both sides include a wait of about 300 ms.
	listRequests = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
`
)

// pinnedTool times a start, a function list and a stop, through fruxon and with
// node alone. `tools lock --check` is used as it never reads the cached list.
func pinnedTool(w *workspace) (subject, baseline invocation) {
	for name, text := range map[string]string{"a.agent.yaml": pinnedAgent, "requests": listRequests} {
		w.err = errors.Join(w.err, os.WriteFile(filepath.Join(w.dir, name), []byte(text), 0o600))
	}
	w.once(w.fruxon("tools", "add", "kit", "--from", pinnedPackage).withUserSettings())
	w.setUp("tools", "lock")
	direct := w.program("sh", "-c", "exec node fruxon/packages/npm/*/node_modules/@modelcontextprotocol/server-everything/dist/index.js < requests")
	return w.fruxon("tools", "lock", "--check").printing(`"drift":[]`), direct.printing(`"echo"`)
}
