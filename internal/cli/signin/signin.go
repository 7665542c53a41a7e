// Package signin holds the commands on signing in to workspaces.
package signin

import "fruxon/internal/command"

// Commands returns them.
func Commands() []command.Command { return nil }
