// Package people holds the commands on people.
package people

import "fruxon/internal/command"

// Commands returns them.
func Commands() []command.Command { return nil }
