package tools

import "fruxon/internal/command"

func declarationCommands() []command.Command { return nil }
