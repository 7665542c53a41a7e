package signin

import (
	"strings"

	"fruxon/internal/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/render"
	"fruxon/internal/workspace"
)

// Settings is what is stored, whatever flags and variables say. The address and key are the default workspace's.
type Settings struct {
	Workspace     *string                    `json:"workspace"`
	BaseURL       *string                    `json:"base_url"`
	TokenRedacted *string                    `json:"token_redacted"`
	TokenSource   *workspace.Source          `json:"token_source"`
	Workspaces    map[string]StoredWorkspace `json:"workspaces"`
	SettingsPath  string                     `json:"credentials_path"`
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
			p.Fields("workspace", orEmpty(settings.Workspace), "base_url", orEmpty(settings.BaseURL), "file", settings.SettingsPath)
		},
	}
}

type getInput struct {
	Key string `arg:"key" help:"workspace, or base_url for that workspace's address."`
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
			}
			return Setting{}, exitcode.New(exitcode.Validation, "unknown_setting", "Only workspace and base_url can be read.").WithHint("No command shows a stored key.")
		},
	}
}

type setInput struct {
	Key   string `arg:"key" help:"workspace, or workspace=NAME."`
	Value string `arg:"value" optional:"true" help:"The value, unless the key holds it."`
}

func configSetCommand() command.Command {
	return command.Spec[setInput, Default]{
		Path: "config set", Summary: "Change a setting.", Effect: command.Write, Text: printDefault,
		Examples: []command.Example{{Command: "fruxon config set workspace=local", Description: "Change the default workspace"}},
		Run: func(c *command.Call, in setInput) (Default, error) {
			// No error repeats the arguments, which may hold a key.
			switch key, value, joined := strings.Cut(in.Key, "="); {
			case key != "workspace":
				return Default{}, exitcode.New(exitcode.Validation, "unknown_setting", "Only workspace can be set.").
					WithHint("A key and its address are stored together: fruxon login --workspace NAME --base-url URL --token KEY")
			case joined && in.Value != "", value+in.Value == "":
				return Default{}, exitcode.New(exitcode.Validation, "invalid_setting", "workspace takes exactly one value.").WithHint("Write it like: fruxon config set workspace=NAME")
			default:
				return setDefault(c, value+in.Value)
			}
		},
	}
}
