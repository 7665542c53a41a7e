package doctor

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"fruxon/internal/cli/internal/checks"
	"fruxon/internal/tool/catalog"
)

// checkRuntimes looks for the programs with which MCP servers are commonly fetched and run.
func (e *exam) checkRuntimes() {
	for _, runtime := range []struct{ program, product string }{
		{"node", "Node.js"}, {"npm", "Node.js"}, {"uv", "uv"}, {"uvx", "uv"}, {"pipx", "pipx"}, {"git", "Git"},
	} {
		title := "Runtime " + runtime.program
		var users []string
		for _, tool := range e.tools {
			if needs(tool.Stdio, runtime.program) {
				users = append(users, tool.Name)
			}
		}
		switch path, err := exec.LookPath(runtime.program); {
		case err == nil:
			e.note(title, checks.OK, "%s", path)
		case users == nil:
			e.note(title, checks.Skip, "Not on PATH, and no tool needs it.")
		default:
			e.Add(checks.Check{
				Title: title, Status: checks.Fail, Code: "no_runtime",
				Detail: fmt.Sprintf("%s is not on PATH, and is needed by: %s.", runtime.program, strings.Join(users, ", ")),
				Hint:   "Install " + runtime.product + ", or add its folder to PATH.",
			})
		}
	}
}

// needs reports whether starting a server looks for the program on PATH.
func needs(server catalog.Command, program string) bool {
	launcher := strings.TrimSuffix(filepath.Base(server.Program), filepath.Ext(server.Program))
	switch {
	case server.Program == program:
		return true
	case program == "node":
		return launcher == "npx" || launcher == "npm"
	case program == "git":
		return slices.ContainsFunc(server.Args, func(arg string) bool { return strings.Contains(arg, "git+") && strings.Contains(arg, "://") })
	}
	return false
}
