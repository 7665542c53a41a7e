// Package workspace decides which workspace a command uses, with its host and key.
package workspace

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"fruxon/internal/exitcode"
	"fruxon/internal/jsontext"
)

const configVersion = 1

// Config is the machine's settings.
type Config struct {
	Version          int    `json:"version"`
	DefaultWorkspace string `json:"defaultWorkspace,omitempty"`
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
		err = json.Unmarshal(data, &config)
	}
	if err != nil {
		return config, exitcode.New(exitcode.Validation, "config_unreadable", "Cannot read %s: %w.", path, err).
			WithHint("Mend it, or move it away and run fruxon init. It was not changed.")
	}
	if config.Version > configVersion {
		return config, exitcode.New(exitcode.Validation, "newer_format", "%s was written by a newer fruxon.", path).WithHint("Upgrade fruxon.")
	}
	return config, nil
}

// UpdateConfig changes the settings under a lock, so that no other process's change is lost.
func UpdateConfig(ctx context.Context, home string, change func(*Config)) (Config, error) {
	if err := MakeHome(home); err != nil {
		return Config{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	lock := flock.New(ConfigPath(home) + ".lock")
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return Config{}, unwritable(home, err)
	}
	defer lock.Close()
	config, err := LoadConfig(home)
	if err != nil {
		return config, err
	}
	change(&config)
	config.Version = configVersion
	if err := atomic.WriteFile(ConfigPath(home), bytes.NewReader(jsontext.Indent(jsontext.Of(config)))); err != nil {
		return config, unwritable(home, err)
	}
	return config, nil
}

// MakeHome creates the state folder, for this user alone.
func MakeHome(home string) error {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return unwritable(home, err)
	}
	return nil
}

func unwritable(home string, err error) error {
	return exitcode.New(exitcode.Generic, "home_unwritable", "Cannot write in %s: %w.", home, err).
		WithHint("Check its permissions and free space, or set FRUXON_HOME to another folder.")
}
