package signin

import (
	"os"

	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/machine/workspace"
)

// Held is a workspace that this machine can use. local has no address and no key.
type Held struct {
	Workspace     string            `json:"workspace"`
	Active        bool              `json:"active"`
	BaseURL       *string           `json:"base_url"`
	BaseURLKnown  bool              `json:"base_url_known"`
	CellID        *string           `json:"cell_id"`
	TokenRedacted *string           `json:"token_redacted"`
	TokenSource   *workspace.Source `json:"token_source"`
}

// Holdings lists the workspaces of this machine.
type Holdings struct {
	Active          *string `json:"active_workspace"`
	Workspaces      []Held  `json:"workspaces"`
	BaseURLOverride *string `json:"base_url_override"`
	SettingsPath    string  `json:"credentials_path"`
}

func listCommand() command.Command {
	return command.Spec[struct{}, Holdings]{
		Path: "workspaces list", Summary: "List this machine's workspaces.", Effect: command.Read,
		Help:     "It calls no server and opens no keychain.",
		Examples: []command.Example{{Command: "fruxon workspaces list", Description: "See where you are signed in"}},
		Run:      list,
		IDs: func(all Holdings) []string {
			return command.Each(func(held Held) string { return held.Workspace })(all.Workspaces)
		},
		Text: func(p *render.Printer, all Holdings) {
			p.Table([]string{"workspace", "active", "address", "key"}, command.Each(func(held Held) render.Row {
				return render.Row{held.Workspace, held.Active, orEmpty(held.BaseURL), orEmpty(held.TokenSource)}
			})(all.Workspaces))
		},
	}
}

func list(c *command.Call, _ struct{}) (Holdings, error) {
	home, config, err := loadSettings(c)
	if err != nil {
		return Holdings{}, err
	}
	active := config.Choose(choice(c), c.Getenv)
	all := Holdings{Active: orNull(active.Name), Workspaces: []Held{}, SettingsPath: workspace.ConfigPath(home)}
	if given := active.BaseURLSource != workspace.FromSettings && active.BaseURLSource != workspace.BuiltIn; given && workspace.CheckBaseURL(active.BaseURL) == nil {
		all.BaseURLOverride = &active.BaseURL
	}
	if _, err := os.Stat(workspace.DatabasePath(home)); err == nil || active.Name == workspace.Local {
		all.Workspaces = append(all.Workspaces, Held{Workspace: workspace.Local, Active: active.Name == workspace.Local})
	}
	for _, name := range config.SignedIn() {
		entry := config.Workspaces[name]
		all.Workspaces = append(all.Workspaces, Held{
			Workspace: name, Active: name == active.Name, BaseURL: orNull(entry.BaseURL), BaseURLKnown: entry.BaseURL != "",
			CellID: orNull(entry.CellID), TokenRedacted: orNull(hiddenKey), TokenSource: orNull(workspace.StoreSource(entry.Store)),
		})
	}
	return all, nil
}

type useInput struct {
	Name string `arg:"name" help:"local, or a workspace that is signed in."`
}

// Default is the workspace of a command that names none.
type Default struct {
	Workspace string `json:"workspace"`
}

func printDefault(p *render.Printer, chosen Default) {
	p.Line("The default workspace is %s.", chosen.Workspace)
}

func useCommand() command.Command {
	return command.Spec[useInput, Default]{
		Path: "workspaces use", Summary: "Change the default.", Effect: command.Write, Text: printDefault,
		Examples: []command.Example{{Command: "fruxon workspaces use local", Description: "Work on this machine"}},
		Run:      func(c *command.Call, in useInput) (Default, error) { return setDefault(c, in.Name) },
	}
}

func setDefault(c *command.Call, name string) (Default, error) {
	home, config, err := loadSettings(c)
	if err != nil {
		return Default{}, err
	}
	// FRUXON_TOKEN is the key of any workspace.
	if _, signedIn := config.Workspaces[name]; !signedIn && name != workspace.Local && (name == "" || c.Getenv("FRUXON_TOKEN") == "") {
		return Default{}, config.Unknown(name)
	}
	if _, err := workspace.UpdateConfig(c.Ctx, home, func(config *workspace.Config) { config.DefaultWorkspace = name }); err != nil {
		return Default{}, err
	}
	if named := c.Getenv("FRUXON_WORKSPACE"); named != "" && named != name {
		c.Notice(command.Notice{Reason: "workspace_overrides", Message: "FRUXON_WORKSPACE names " + named + ", which commands use in place of the default.", Hint: "Unset it."})
	}
	return Default{Workspace: name}, nil
}
