// Package grants holds the commands on who may use the serving machine's tools and network.
package grants

import "fruxon/internal/command"

// Commands returns them.
func Commands() []command.Command { return nil }
