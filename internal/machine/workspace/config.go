// Package workspace decides which workspace a command uses, with its host and key.
package workspace

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/natefinch/atomic"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/keychain"
)

const configVersion = 1

// Config is the machine's settings.
type Config struct {
	Version          int    `json:"version"`
	DefaultWorkspace string `json:"defaultWorkspace,omitempty"`
	// DeviceID lets a server tell a repeated browser login from a new machine.
	DeviceID   string           `json:"deviceId,omitempty"`
	Workspaces map[string]Entry `json:"workspaces,omitempty"`
	// Relays carry the market's listings. There is no default.
	Relays []string `json:"relays,omitempty"`
}

// Entry is a workspace that this machine is signed in to. Its key is kept elsewhere.
type Entry struct {
	BaseURL string           `json:"baseUrl"`
	Store   keychain.Backend `json:"store"`
	CellID  string           `json:"cellId,omitempty"`
}

// SignedIn lists the workspaces that have a stored key.
func (c Config) SignedIn() []string { return slices.Sorted(maps.Keys(c.Workspaces)) }

// Unknown is the error for a workspace that has no stored key.
func (c Config) Unknown(name string) error {
	return exitcode.New(exitcode.Auth, "unknown_workspace", "This machine holds no key for the workspace %q. Nothing was sent.", name).
		WithHint("Run fruxon login --workspace %s --token KEY, or set FRUXON_TOKEN. %s", shellescape.Quote(name), c.known())
}

func (c Config) known() string {
	return "Known workspaces: " + strings.Join(append(c.SignedIn(), Local), ", ") + "."
}

// ConfigPath avoids the names that the official client uses in the same folder.
func ConfigPath(home string) string { return filepath.Join(home, "settings.json") }

// DatabasePath is the file of the local workspace.
func DatabasePath(home string) string { return filepath.Join(home, "local.db") }

// LoadConfig reads the settings; with no file they are empty.
func LoadConfig(home string) (Config, error) {
	path := ConfigPath(home)
	var config Config
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return config, nil
	}
	if err == nil {
		err = jsontext.DecodeStored(data, &config)
	}
	// First, as a newer format may have changed a field's type.
	if config.Version > configVersion {
		return config, exitcode.New(exitcode.Validation, exitcode.ReasonNewerFormat, "%s was written by a newer fruxon.", path).
			WithHint("Upgrade fruxon. The file was not changed.")
	}
	if err != nil {
		return config, exitcode.New(exitcode.Validation, exitcode.ReasonConfigUnreadable, "Cannot read %s: %w.", path, err).
			WithHint("Mend it, or move it away and run fruxon init. It was not changed.")
	}
	return config, nil
}

// UpdateConfig changes the settings under a lock, so that no other process's change is lost.
func UpdateConfig(ctx context.Context, home string, change func(*Config)) (Config, error) {
	unlock, err := Lock(ctx, home, filepath.Base(ConfigPath(home)))
	if err != nil {
		return Config{}, err
	}
	defer unlock()
	config, err := LoadConfig(home)
	if err != nil {
		return config, err
	}
	change(&config)
	config.Version = configVersion
	if err := atomic.WriteFile(ConfigPath(home), bytes.NewReader(jsontext.Indent(jsontext.Of(config)))); err != nil {
		return config, Unwritable(home, err)
	}
	return config, nil
}

// MakeHome creates the state folder, for this user alone.
func MakeHome(home string) error {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return Unwritable(home, err)
	}
	return nil
}

// Unwritable is the failure to write in the state folder, or in one of its own.
func Unwritable(home string, err error) error {
	return exitcode.New(exitcode.Generic, "home_unwritable", "Cannot write in %s: %w.", home, err).
		WithHint("Check its permissions and free space, or set FRUXON_HOME to another folder.")
}
