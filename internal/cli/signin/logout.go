package signin

import (
	"fmt"
	"strings"

	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/workspace"
)

type logoutInput struct {
	All bool `flag:"all" help:"Forget the key of every workspace."`
}

// Logout names the workspaces whose keys were forgotten, and those that remain.
type Logout struct {
	SignedOut []string `json:"signed_out"`
	Remaining []string `json:"workspaces"`
}

func logoutCommand() command.Command {
	return command.Spec[logoutInput, Logout]{
		Path: "logout", Summary: "Forget a stored key.", Effect: command.Write,
		Help: "The key stays valid on its server. If its workspace was the default, there is then no default.",
		Examples: []command.Example{
			{Command: "fruxon logout --workspace team", Description: "Sign out of one workspace"},
			{Command: "fruxon logout --all", Description: "Sign out of all"},
		},
		Run: logout, IDs: func(done Logout) []string { return done.SignedOut },
		Text: func(p *render.Printer, done Logout) {
			if len(done.SignedOut) == 0 {
				p.Line("No workspace was signed in.")
			} else {
				p.Line("Signed out of %s.", strings.Join(done.SignedOut, ", "))
			}
		},
	}
}

func logout(c *command.Call, in logoutInput) (Logout, error) {
	home, config, err := loadSettings(c)
	if err != nil {
		return Logout{}, err
	}
	names, err := leaving(c, in, config)
	if err != nil {
		return Logout{}, err
	}
	for _, name := range names {
		entry := config.Workspaces[name]
		erased, err := workspace.ForgetKey(c.Ctx, home, name, entry)
		if err != nil {
			return Logout{}, err
		}
		if !erased {
			c.Notice(command.Notice{
				Reason: "key_not_erased", Hint: "Revoke it on its server.",
				Message: fmt.Sprintf("The key of %s is no longer used, but stays in the %s store, which is not the one in use here.", name, workspace.StoreSource(entry.Store)),
			})
		}
		delete(config.Workspaces, name)
	}
	if c.Getenv("FRUXON_TOKEN") != "" {
		c.Notice(command.Notice{Reason: "token_overrides", Message: "FRUXON_TOKEN is set, and commands go on using it.", Hint: "Unset it."})
	}
	return Logout{SignedOut: append([]string{}, names...), Remaining: append([]string{}, config.SignedIn()...)}, nil
}

func leaving(c *command.Call, in logoutInput, config workspace.Config) ([]string, error) {
	name := config.Choose(choice(c), c.Getenv).Name
	_, signedIn := config.Workspaces[name]
	switch {
	case in.All && c.Workspace != "":
		return nil, exitcode.New(exitcode.Validation, "conflicting_flags", "--all and --workspace cannot be used together.").WithHint("Pass one of them.")
	case in.All:
		return config.SignedIn(), nil
	case name == "":
		return nil, config.NoneChosen()
	case name == workspace.Local:
		return nil, localHasNoLogin()
	case !signedIn:
		return nil, config.Unknown(name)
	}
	return []string{name}, nil
}
