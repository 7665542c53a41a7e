package tools

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/confine"
)

// ConfineOptions ask for a tool to be confined.
type ConfineOptions struct {
	Confine      bool     `flag:"confine" help:"Let the server read only its folder and its interpreter, write only a scratch folder, and use no network."`
	AllowRead    []string `flag:"allow-read" value:"PATH" help:"With --confine, a file or folder that it may also read."`
	AllowWrite   []string `flag:"allow-write" value:"PATH" help:"With --confine, a file or folder that it may read and write."`
	AllowNetwork bool     `flag:"allow-network" help:"With --confine, let it use the network."`
	Unconfined   bool     `flag:"unconfined" help:"With --confine, run it with all your rights where the system cannot confine."`
}

// policy is nil without --confine. home is $FRUXON_HOME.
func (o ConfineOptions) policy(home string) (_ *confine.Policy, err error) {
	if !o.Confine {
		if len(o.AllowRead)+len(o.AllowWrite) > 0 || o.AllowNetwork || o.Unconfined {
			return nil, exitcode.New(exitcode.Usage, "missing_flag", "--allow-read, --allow-write, --allow-network and --unconfined need --confine.").
				WithHint("Add --confine. Without it, a tool has all your rights.")
		}
		return nil, nil
	}
	policy := confine.Policy{Network: o.AllowNetwork}
	if policy.Read, err = absolutePaths(o.AllowRead); err != nil {
		return nil, err
	}
	if policy.Write, err = absolutePaths(o.AllowWrite); err != nil {
		return nil, err
	}
	if err := policy.Validate(home); err != nil {
		return nil, err
	}
	for _, path := range policy.Read {
		if _, err := os.Stat(path); err != nil {
			return nil, exitcode.New(exitcode.Validation, confine.ReasonInvalidPolicy, "--allow-read names nothing that can be read: %w", err).
				WithHint("Correct the path, or make it first. Give each path its own --allow-read.")
		}
	}
	return &policy, nil
}

// warnOfPaths does not refuse, as a path may be made after the tool is approved.
func warnOfPaths(c *command.Call, tool catalog.Definition) {
	if tool.Confine == nil {
		return
	}
	for _, path := range tool.Confine.Read {
		if _, err := os.Stat(path); err != nil {
			c.Notice(command.Notice{
				Reason: "allowed_path_missing", Message: tool.Name + " may read " + path + ", but nothing is there.",
				Hint: "Make it, or correct the path. In a tool file, a path starts at the file's folder.",
			})
		}
	}
	for _, path := range tool.Confine.Write {
		looksLikeFile := filepath.Ext(strings.TrimPrefix(filepath.Base(path), ".")) != ""
		if _, err := os.Stat(path); err != nil && looksLikeFile {
			c.Notice(command.Notice{
				Reason:  "allowed_path_becomes_folder",
				Message: tool.Name + " may write " + path + ", which is missing and will be made as a folder.",
				Hint:    "If it is to be a file, make it before the tool first runs, or allow a folder that holds it.",
			})
		}
	}
}

// absolutePaths sorts them, so that another order is the same definition.
func absolutePaths(given []string) ([]string, error) {
	var paths []string
	for _, path := range given {
		// An unset shell variable must not open the current folder.
		if path == "" || path == "~" || strings.HasPrefix(path, "~/") {
			return nil, exitcode.New(exitcode.Validation, confine.ReasonInvalidPolicy, "A tool cannot be allowed %q, as no shell reads the path.", path).
				WithHint("Write the path out, or give . for the current folder.")
		}
		absolute, err := filepath.Abs(path)
		if err != nil {
			return nil, exitcode.New(exitcode.Validation, confine.ReasonInvalidPolicy, "Cannot tell where %q is: %w", path, err).
				WithHint("Give an absolute path.")
		}
		paths = append(paths, absolute)
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// Confinement is all that a confined tool may reach, besides its own folder, its interpreter and a scratch folder.
type Confinement struct {
	Read       []string `json:"read"`
	Write      []string `json:"write"`
	Network    bool     `json:"network"`
	Enforced   bool     `json:"enforced"`   // False if this system cannot confine.
	Unconfined bool     `json:"unconfined"` // It was approved to run even then.
}

// confinementOf is nil for a tool that has all its user's rights.
func confinementOf(tool catalog.Definition) *Confinement {
	if tool.Confine == nil {
		return nil
	}
	return &Confinement{
		Read: append([]string{}, tool.Confine.Read...), Write: append([]string{}, tool.Confine.Write...),
		Network: tool.Confine.Network, Enforced: tool.RunsConfined(), Unconfined: tool.Unconfined,
	}
}

// String is "" for nil.
func (c *Confinement) String() string {
	switch {
	case c == nil:
		return ""
	case !c.Enforced && c.Unconfined:
		return "NOT ON THIS SYSTEM, where it runs with all your rights"
	}
	reach := func(always string, paths []string) string {
		for _, path := range paths {
			always += ", " + shellescape.Quote(path)
		}
		return always
	}
	network := "has no network"
	if c.Network {
		network = "uses the network"
	}
	return "reads " + reach("its folder", c.Read) + "; writes " + reach("a scratch folder", c.Write) + "; " + network
}

// brief fits a table's column.
func (c *Confinement) brief() string {
	if c == nil || !c.Enforced {
		return "no"
	}
	return "yes"
}
