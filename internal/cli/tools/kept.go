package tools

import (
	"fmt"
	"strings"

	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/tool/install"
)

// tellingOfKept makes an installer say where a tool's own files went when its installation was deleted.
func tellingOfKept(c *command.Call, packages install.Installer) install.Installer {
	packages.OnKept = func(kept install.Kept) {
		c.Notice(command.Notice{
			Reason: "tool_files_kept",
			Message: fmt.Sprintf("The tool had made or changed %s in %s. They are now in %s: %s.",
				render.Count(len(kept.Files), "file"), kept.From, kept.To, render.Excerpt(strings.Join(kept.Files, ", "), 500)),
			Hint: "A new installation starts without them. " +
				"Point the tool at them, by the variable or argument that its manual gives, or delete them.",
		})
	}
	return packages
}
