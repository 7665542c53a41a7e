// Command testserver is the test MCP server as a program of its own.
package main

import "fruxon/internal/tool/mcp/testserver"

func main() { testserver.Main() }
