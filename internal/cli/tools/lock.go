package tools

import "fruxon/internal/command"

func lockCommands() []command.Command { return nil }
