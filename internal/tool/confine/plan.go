package confine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"fruxon/internal/exitcode"
	"fruxon/internal/tool/process"
)

// plan is what the helper enforces. No path in it passes through a link.
type plan struct {
	Read  []string `json:"read"`
	Write []string `json:"write"`
	// Hidden is cut out of any folder above it. A path that is named beneath it stays open.
	Hidden  []string `json:"hidden"`
	Network bool     `json:"network"`
	Version int      `json:"version"` // Landlock's.
}

func planFor(program string, spec process.Spec, policy Policy, home string) (plan, error) {
	closed := closedPlacesOf(home)
	if err := closed.check(policy); err != nil {
		return plan{}, err
	}
	allowed := plan{Hidden: closed.hidden, Network: policy.Network}
	// A path inside a writable folder is open already, and the tool could have made it a link to anywhere.
	replaceable := func(path string) bool {
		return slices.ContainsFunc(policy.Write, func(folder string) bool { return beneath(filepath.Clean(path), filepath.Clean(folder)) })
	}
	for _, path := range slices.DeleteFunc(slices.Clone(policy.Write), replaceable) {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			if err := os.MkdirAll(path, 0o750); err != nil {
				return plan{}, invalidPolicy("Cannot make the folder that the tool may write: %w", err).WithHint("Make it, or allow another.")
			}
		}
		allowed.Write = append(allowed.Write, resolve(path))
	}
	named := append([]string{spec.Dir}, policy.Read...)
	for _, path := range slices.Concat(slices.DeleteFunc(named, replaceable), systemPaths, interpreterPaths(program, spec)) {
		if _, err := os.Stat(path); err != nil {
			continue // The tool finds it missing too.
		}
		if path = resolve(path); !closed.holds(path) && !slices.Contains(allowed.Read, path) {
			allowed.Read = append(allowed.Read, path)
		}
	}
	return allowed, nil
}

// Validate fails if the policy names a path that Wrap would refuse. home is $FRUXON_HOME.
func (p Policy) Validate(home string) error {
	return closedPlacesOf(home).check(p)
}

// closedPlaces are those that no policy opens.
type closedPlaces struct {
	hidden   []string
	packages string // Folders beneath this one can be opened.
}

func closedPlacesOf(home string) closedPlaces {
	home = resolve(home)
	closed := closedPlaces{hidden: []string{home}, packages: filepath.Join(home, "packages")}
	entries, _ := os.ReadDir(home) // One that is not made yet holds no links.
	for _, entry := range entries {
		if entry.Type() == fs.ModeSymlink && entry.Name() != "packages" {
			closed.hidden = append(closed.hidden, resolve(filepath.Join(home, entry.Name())))
		}
	}
	user, _ := os.UserHomeDir()
	data := os.Getenv("XDG_DATA_HOME")
	if data == "" {
		data = filepath.Join(user, ".local", "share")
	}
	for _, keychain := range []string{data + "/keyrings", data + "/kwalletd", user + "/Library/Keychains"} {
		if _, err := os.Stat(keychain); err == nil {
			closed.hidden = append(closed.hidden, resolve(keychain))
		}
	}
	return closed
}

func (c closedPlaces) holds(path string) bool {
	isHidden := slices.ContainsFunc(c.hidden, func(hidden string) bool { return path == hidden || beneath(path, hidden) })
	return isHidden && !beneath(path, c.packages)
}

func (c closedPlaces) check(policy Policy) error {
	for _, path := range slices.Concat(policy.Read, policy.Write) {
		if !filepath.IsAbs(path) || !utf8.ValidString(path) || strings.ContainsRune(path, 0) {
			return invalidPolicy("A tool cannot be allowed %q, which is not an absolute path in UTF-8.", path).WithHint("Name a file or a folder.")
		}
		if c.holds(resolve(path)) {
			return invalidPolicy("A tool cannot be allowed %q, which belongs to fruxon's own folder or to the keychain.", path).
				WithHint("Keep the tool's files in another folder, and allow that one.")
		}
	}
	return nil
}

func invalidPolicy(format string, args ...any) *exitcode.Error {
	return exitcode.New(exitcode.Validation, ReasonInvalidPolicy, format, args...)
}

// resolve follows the links in as much of the path as exists.
func resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

// beneath is false of the folder itself. Both paths are clean.
func beneath(path, folder string) bool {
	const separator = string(filepath.Separator)
	return path != folder && strings.HasPrefix(path, strings.TrimSuffix(folder, separator)+separator)
}
