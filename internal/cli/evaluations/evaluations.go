// Package evaluations holds the commands on datasets, metrics and evaluations.
package evaluations

import "fruxon/internal/command"

// Commands returns them.
func Commands() []command.Command { return nil }
