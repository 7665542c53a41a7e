// Package rawapi holds the commands on routes that have no command of their own.
package rawapi

import "fruxon/internal/command"

// Commands returns them.
func Commands() []command.Command { return nil }
