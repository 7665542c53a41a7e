package mcp

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fruxon/internal/exitcode"
)

// ToolFileHint is the next step for a command that may be no MCP server.
func ToolFileHint(tool string) string {
	return fmt.Sprintf("If it is a plain script, describe it in a tool file, %s.tool.yaml, in place of tools add (docs/writing-tools.md).", tool)
}

// strangerFailure is the failure of a command that ran, and answered no request in MCP.
func (s *server) strangerFailure(opened *link, cause error, redefine string) *exitcode.Error {
	ending := opened.stdio.ending() // First, as a script prints only once its input has ended.
	what, retryable := s.secrets.Document(cause.Error()), false
	hint := s.howToMend(redefine)
	switch {
	case errors.Is(cause, context.DeadlineExceeded):
		what = fmt.Sprintf("no answer within %s, so it seems to be no MCP server on stdio", s.limits.start)
		retryable = downloads(s.tool.Stdio.Program)
		hint = fmt.Sprintf("A server may need an option to use stdio. If it is only slow, raise %s.", startTimeoutVariable)
	case isDisconnection(cause):
		what = "it ended (" + ending + ") without an answer in MCP"
	}
	failure := exitcode.New(exitcode.Server, ReasonStartFailed, "The tool %s did not start: %s.%s",
		s.tool.Name, what, opened.lastOutput(s.secrets)).
		WithHint("%s. %s", strings.TrimSuffix(hint, "."), ToolFileHint(s.tool.Name))
	failure.Retryable = retryable
	return failure
}

// downloads reports whether a program may spend its first start fetching the server, so that a second is quicker.
func downloads(program string) bool {
	name := strings.TrimSuffix(filepath.Base(program), filepath.Ext(program))
	return slices.Contains([]string{"npx", "bunx", "pnpm", "uv", "uvx", "pipx", "docker", "podman", "go"}, name)
}
