package catalog

import (
	"context"
	"slices"
	"strings"
	"time"

	"fruxon/internal/base/suggest"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/keychain"
)

// LongestSecret is in bytes, well below what a system allows one variable.
const LongestSecret = 64 << 10

// account ties a secret to the approved command, so that a definition changed
// in any way, even by hand, cannot read it.
func (d Definition) account(variable string) string {
	return "tool/" + d.Name + "/" + d.Fingerprint() + "/" + variable
}

// CheckDeclared fails unless the definition declares the variable.
func (d Definition) CheckDeclared(variable string) error {
	if d.variable(variable) != nil {
		return nil
	}
	if err := checkVariableName(variable); err != nil {
		return err
	}
	names := make([]string, len(d.Env))
	for i, declared := range d.Env {
		names[i] = declared.Name
	}
	declared := "no variables"
	if len(names) > 0 {
		declared = "only " + strings.Join(names, ", ")
	}
	another := "run `fruxon tools add " + d.Name + "` again with --env NAME and --replace"
	if d.File != nil {
		another = "add it to env in " + d.File.Path + ", and run `fruxon tools install " + d.Name + "`"
	}
	// The name given is not repeated: it may be the secret, in the wrong place.
	return exitcode.New(exitcode.Validation, "undeclared_variable", "The tool %s declares %s.", d.Name, declared).
		WithHint("%sTo declare another, %s.", suggest.Sentence(variable, names), another)
}

// SetSecret stores the value of a variable for a definition that Get returned,
// and names the store. It fails if the command has been replaced since.
func (c *Catalog) SetSecret(ctx context.Context, tool Definition, variable, value string) (keychain.Backend, error) {
	if value == "" || len(value) > LongestSecret || strings.ContainsRune(value, 0) {
		return "", exitcode.New(exitcode.Validation, "invalid_secret", "The secret is empty, is over %d KiB, or holds a NUL byte.", LongestSecret>>10).
			WithHint("Check what is piped in. Encode a binary value as base64.")
	}
	err := c.file.updateWith(ctx, func(all definitions) (definitions, error) {
		all, at, err := c.scope.claim(all, tool.Name)
		if err != nil {
			return nil, err
		}
		current := all[at]
		if current.Fingerprint() != tool.Fingerprint() {
			return nil, exitcode.New(exitcode.Conflict, "tool_changed", "The tool %s was replaced while its secret was being read.", tool.Name).
				WithHint("Check its command with `fruxon tools list`, then set the secret again.")
		}
		if err := current.CheckDeclared(variable); err != nil {
			return nil, err
		}
		current.variable(variable).Stored = true
		return all, nil
	}, func() error { return c.secrets.Set(ctx, tool.account(variable), value) })
	return c.secrets.Backend(), err
}

// Account is the name under keychain.Service by which the system's own tools know a secret.
func (c *Catalog) Account(tool Definition, variable string) string {
	return c.secrets.SystemAccount(tool.account(variable))
}

// Store names the kind of store that the last secret was looked for in.
func (c *Catalog) Store() keychain.Backend { return c.secrets.Backend() }

// HasSecret asks the keychain whether it holds a value for a declared variable.
func (c *Catalog) HasSecret(ctx context.Context, tool Definition, variable Variable) (bool, error) {
	value, err := c.readSecret(ctx, tool, variable)
	return value != "", err
}

// Discover asks the keychain about each variable that has no value otherwise,
// so that Source is also right about secrets stored with the system's own tools.
func (c *Catalog) Discover(ctx context.Context, tool Definition) (_ Definition, err error) {
	tool.Env = slices.Clone(tool.Env)
	for i, variable := range tool.Env {
		if variable.Source() == Unset && err == nil {
			tool.Env[i].Stored, err = c.HasSecret(ctx, tool, variable)
		}
	}
	return tool, err
}

// readSecret returns "" if there is none. It records one that was stored from
// outside, so that removing or replacing the tool deletes that too.
func (c *Catalog) readSecret(ctx context.Context, tool Definition, variable Variable) (string, error) {
	value, _, err := c.secrets.Get(ctx, tool.account(variable.Name))
	if value != "" && !variable.Stored {
		brief, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = c.file.update(brief, func(all definitions) (definitions, error) { // A catalog that is busy or read-only still works.
			all.markStored(tool, variable.Name, true)
			return all, nil
		})
	}
	return value, err
}

func (all definitions) markStored(tool Definition, variable string, stored bool) {
	if at := all.index(tool); at >= 0 && all[at].Fingerprint() == tool.Fingerprint() && all[at].variable(variable) != nil {
		all[at].variable(variable).Stored = stored
	}
}

// DeleteSecret removes a variable's value from the keychain, however it got there.
func (c *Catalog) DeleteSecret(ctx context.Context, tool Definition, variable string) error {
	return c.file.updateWith(ctx, func(all definitions) (definitions, error) {
		all.markStored(tool, variable, false)
		return all, nil
	}, func() error { return c.secrets.Delete(ctx, tool.account(variable)) })
}

// handOverSecrets lets next keep the secrets that it still declares for the
// same command, and names the others.
func handOverSecrets(old, next Definition) (unclaimed []string) {
	for _, variable := range old.Env {
		if !variable.Stored {
			continue
		}
		if heir := next.variable(variable.Name); heir != nil && next.Fingerprint() == old.Fingerprint() {
			heir.Stored = true
			continue
		}
		unclaimed = append(unclaimed, variable.Name)
	}
	return unclaimed
}

// deleteSecrets also deletes the tool's login.
func (c *Catalog) deleteSecrets(ctx context.Context, tool Definition, variables []string) error {
	for _, variable := range variables {
		if err := c.secrets.Delete(ctx, tool.account(variable)); err != nil {
			return err
		}
	}
	return c.writeLogin(ctx, tool, tool.NoLogin())
}
