// Package agentmode knows who is driving the CLI, and is the only way to ask
// them anything.
package agentmode

import (
	"os"
	"strings"

	"golang.org/x/term"
)

// Detect reports whether the environment says that a program is driving.
func Detect(getenv func(string) string) bool {
	ci := getenv("CI")
	return getenv("FRUXON_AGENT_MODE") == "1" ||
		getenv("CLAUDECODE") == "1" ||
		getenv("CODEX_THREAD_ID") != "" ||
		getenv("CODEX_CI") == "1" ||
		ci == "1" || strings.EqualFold(ci, "true")
}

// IsTerminal reports whether file is a terminal.
func IsTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd()))
}
