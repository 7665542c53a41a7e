// Package keys holds the commands on a workspace's keys.
package keys

import "fruxon/internal/command"

// Commands returns them.
func Commands() []command.Command { return nil }
