package agentfile

import (
	"fmt"
	"slices"
	"strings"
)

// toolLimitKeys are how other programs' subagent files hold their tools back.
var toolLimitKeys = []string{"tools", "disallowedtools", "permission", "permissions", "permissionmode", "readonly"}

// definesServers reports whether mcpServers holds whole definitions, as Claude Code allows, and not names.
func definesServers(head Frontmatter) bool {
	field := head.Get("mcpServers")
	return slices.ContainsFunc(append([]string{field.Value}, field.Items...), func(text string) bool {
		return strings.HasSuffix(text, ":") || strings.Contains(text, ": ") || strings.Contains(text, "{")
	})
}

// checkSubagent says what a file that was written for another program cannot mean here.
func (f *File) checkSubagent(head Frontmatter) {
	if definesServers(head) {
		f.faults.Fail("invalid_tool_name", "/mcpServers", "mcpServers defines a server, and a persona can only name one.",
			"Define it with fruxon tools add or fruxon tools import, and write mcpServers: [NAME].")
	}
	if chosen := personaProvider(head); chosen.ProviderID == "" && chosen.Model != "" {
		f.faults.Warn("model_ignored", "/model",
			fmt.Sprintf("The model %q names no provider that is known here, so it is not used.", chosen.Model),
			"Write model: PROVIDER/MODEL, or pass --model PROVIDER/MODEL.")
	}
}
