// Package integrations holds the commands on HTTP API tools.
package integrations

import "fruxon/internal/command"

// Commands returns the integrations group, and tools create.
func Commands() []command.Command { return nil }
