package signin

import (
	"cmp"
	"strings"

	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/workspace"
	"fruxon/internal/tool/market/nostr"
)

// Settings is what is stored, whatever flags and variables say. The address and key are the default workspace's.
type Settings struct {
	Workspace     *string                    `json:"workspace"`
	BaseURL       *string                    `json:"base_url"`
	TokenRedacted *string                    `json:"token_redacted"`
	TokenSource   *workspace.Source          `json:"token_source"`
	Workspaces    map[string]StoredWorkspace `json:"workspaces"`
	SettingsPath  string                     `json:"credentials_path"`
	Relays        []string                   `json:"relays"`
}

// StoredWorkspace is one login in the settings.
type StoredWorkspace struct {
	BaseURL string  `json:"base_url"`
	CellID  *string `json:"cell_id"`
	Active  bool    `json:"active"`
}

func readSettings(c *command.Call, _ struct{}) (Settings, error) {
	home, config, err := loadSettings(c)
	settings := Settings{Workspace: orNull(config.DefaultWorkspace), Workspaces: map[string]StoredWorkspace{}, SettingsPath: workspace.ConfigPath(home)}
	settings.Relays = append([]string{}, config.Relays...)
	for name, entry := range config.Workspaces {
		active := name == config.DefaultWorkspace
		settings.Workspaces[name] = StoredWorkspace{BaseURL: entry.BaseURL, CellID: orNull(entry.CellID), Active: active}
		if active {
			settings.BaseURL, settings.TokenRedacted, settings.TokenSource = orNull(entry.BaseURL), orNull(hiddenKey), orNull(workspace.StoreSource(entry.Store))
		}
	}
	return settings, err
}

func configListCommand() command.Command {
	return command.Spec[struct{}, Settings]{
		Path: "config list", Summary: "Show the settings.", Effect: command.Read, Run: readSettings,
		Examples: []command.Example{{Command: "fruxon config list", Description: "See what is stored"}},
		Text: func(p *render.Printer, settings Settings) {
			p.Fields("workspace", orEmpty(settings.Workspace), "base_url", orEmpty(settings.BaseURL), "relays", strings.Join(settings.Relays, ","), "file", settings.SettingsPath)
		},
	}
}

type getInput struct {
	Key string `arg:"key" help:"workspace, relays, or base_url for that workspace's address."`
}

// Setting is one stored value, or null.
type Setting struct {
	Key   string  `json:"key"`
	Value *string `json:"value"`
}

func configGetCommand() command.Command {
	return command.Spec[getInput, Setting]{
		Path: "config get", Summary: "Show one setting.", Effect: command.Read,
		Examples: []command.Example{{Command: "fruxon config get workspace", Description: "See the default workspace"}},
		Text:     func(p *render.Printer, setting Setting) { p.Line("%s", orEmpty(setting.Value)) },
		Run: func(c *command.Call, in getInput) (Setting, error) {
			settings, err := readSettings(c, struct{}{})
			switch in.Key {
			case "workspace":
				return Setting{Key: in.Key, Value: settings.Workspace}, err
			case "base_url":
				return Setting{Key: in.Key, Value: settings.BaseURL}, err
			case "relays":
				return Setting{Key: in.Key, Value: orNull(strings.Join(settings.Relays, ","))}, err
			}
			return Setting{}, exitcode.New(exitcode.Validation, "unknown_setting", "Only workspace, base_url and relays can be read.").WithHint("No command shows a stored key.")
		},
	}
}

type setInput struct {
	Key   string `arg:"key" help:"workspace or relays, or KEY=VALUE. relays takes a comma list, and relays= clears it."`
	Value string `arg:"value" optional:"true" help:"The value, unless the key holds it."`
}

// StoredRelays is the market's relays as they now stand.
type StoredRelays struct {
	Relays []string `json:"relays"`
}

func setRelays(c *command.Call, list string) (StoredRelays, error) {
	relays, err := nostr.ParseAddresses(list)
	if err != nil {
		return StoredRelays{}, err
	}
	home, err := c.Home()
	if err == nil {
		_, err = workspace.UpdateConfig(c.Ctx, home, func(config *workspace.Config) { config.Relays = relays })
	}
	return StoredRelays{Relays: relays}, err
}

func printSetting(p *render.Printer, result any) {
	switch stored := result.(type) {
	case Default:
		printDefault(p, stored)
	case StoredRelays:
		p.Line("Relays: %s.", cmp.Or(strings.Join(stored.Relays, ", "), "none"))
	}
}

func configSetCommand() command.Command {
	return command.Spec[setInput, any]{
		Path: "config set", Summary: "Change a setting.", Effect: command.Write, Text: printSetting, Shapes: []any{Default{}, StoredRelays{}},
		Examples: []command.Example{
			{Command: "fruxon config set workspace=local", Description: "Change the default workspace"},
			{Command: "fruxon config set relays=wss://relay.example.com", Description: "Choose where tool listings are read and sent"},
		},
		Run: func(c *command.Call, in setInput) (any, error) {
			// No error repeats the arguments, which may hold a key.
			switch key, value, joined := strings.Cut(in.Key, "="); {
			case key != "workspace" && key != "relays":
				return nil, exitcode.New(exitcode.Validation, "unknown_setting", "Only workspace and relays can be set.").
					WithHint("A key and its address are stored together: fruxon login --workspace NAME --base-url URL --token KEY")
			case key == "relays" && joined == (in.Value != ""):
				return nil, exitcode.New(exitcode.Validation, "invalid_setting", "relays takes exactly one comma list.").
					WithHint("Write it like: fruxon config set relays=wss://A,wss://B. With nothing after the =, it is cleared.")
			case key == "relays":
				return setRelays(c, value+in.Value)
			case joined && in.Value != "", value+in.Value == "":
				return nil, exitcode.New(exitcode.Validation, "invalid_setting", "workspace takes exactly one value.").WithHint("Write it like: fruxon config set workspace=NAME")
			default:
				return setDefault(c, value+in.Value)
			}
		},
	}
}
