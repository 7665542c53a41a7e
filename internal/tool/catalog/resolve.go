package catalog

import "fruxon/internal/exitcode"

// Resolves fails unless a tool's definition, program and variables are all
// there. It starts nothing, and does not ask the keychain.
func (c *Catalog) Resolves(name string) error {
	tool, err := c.Get(name)
	if err != nil {
		return err
	}
	if err := tool.CheckFile(); err != nil {
		return err
	}
	if tool.File == nil && tool.URL == "" && !tool.Stdio.Installed() {
		if tool.Source != "" {
			return exitcode.New(exitcode.NotFound, "no_executable", "The installation of the tool %s is gone.", name).
				WithHint("Add it again as before, with --from %s", tool.PinnedSource())
		}
		return exitcode.New(exitcode.NotFound, "no_executable", "The program of the tool %s is not installed.", name).
			WithHint("fruxon tools list names it. Install it, or add the tool again with another --command and --replace.")
	}
	if err := tool.CheckConfinement(); err != nil {
		return err
	}
	for _, variable := range tool.Env {
		if variable.Source() == Unset {
			return exitcode.New(exitcode.Auth, ReasonNeedsSecret, "The tool %s needs %s.", name, variable.Name).WithHint("%s", variable.HowToSet(name))
		}
	}
	return tool.CheckLogin()
}
