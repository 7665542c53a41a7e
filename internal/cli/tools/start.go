package tools

import (
	"fmt"
	"time"

	"fruxon/internal/cli/command"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/mcp"
)

// slowStart is when a silent command is remarked on. It is not given up, as nothing tells a script from a slow server.
const slowStart = 5 * time.Second

// startOne starts a tool, and says early what a long silence may mean.
func startOne(c *command.Call, toolCatalog *catalog.Catalog, tool catalog.Definition) *mcp.Set {
	started := make(chan *mcp.Set, 1)
	go func() { started <- mcp.StartNow(c.Ctx, toolCatalog, []string{tool.Name}) }()
	select {
	case set := <-started:
		return set
	case <-time.After(slowStart):
	}
	if tool.URL == "" {
		c.Notice(command.Notice{
			Reason:  "tool_slow_to_start",
			Message: fmt.Sprintf("The tool %s has not answered in MCP after %s. Still waiting.", tool.Name, slowStart),
			Hint:    mcp.ToolFileHint(tool.Name),
		})
	}
	return <-started
}
