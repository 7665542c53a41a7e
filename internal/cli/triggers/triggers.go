// Package triggers holds the commands on triggers.
package triggers

import "fruxon/internal/command"

// Commands returns them.
func Commands() []command.Command { return nil }
