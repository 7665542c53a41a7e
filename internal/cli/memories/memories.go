// Package memories holds the commands on memories.
package memories

import "fruxon/internal/command"

// Commands returns them.
func Commands() []command.Command { return nil }
