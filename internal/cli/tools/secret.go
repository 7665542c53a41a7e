package tools

import (
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/keychain"
	"fruxon/internal/tool/catalog"
)

type setSecretInput struct {
	Tool     string `arg:"tool" help:"The tool's name."`
	Variable string `arg:"name" help:"A variable that the tool declares."`
	Stdin    bool   `flag:"stdin" help:"Read the value from standard input, less one final newline."`
}

// StoredSecret says where a secret went.
type StoredSecret struct {
	Tool  string           `json:"tool"`
	Name  string           `json:"name"`
	Store keychain.Backend `json:"store"`
}

func setSecretCommand() command.Command {
	return command.Spec[setSecretInput, StoredSecret]{
		Path: "tools secret set", Summary: "Store the value of a tool's variable.", Effect: command.Write,
		Help:     "The value is never an argument, and no command reads it back. Only the tool's present command receives it.",
		Guard:    &command.Guard{When: "--stdin is not given", Bypass: "--stdin"},
		Examples: []command.Example{{Command: "fruxon tools secret set search SEARCH_KEY --stdin < key.txt", Description: "Store a key from a file"}},
		Run:      setSecret,
		IDs:      func(stored StoredSecret) []string { return []string{stored.Name} },
		Text: func(p *render.Printer, stored StoredSecret) {
			p.Line("Stored %s for %s in the %s store.", stored.Name, stored.Tool, stored.Store)
		},
	}
}

func setSecret(c *command.Call, in setSecretInput) (StoredSecret, error) {
	toolCatalog, definition, err := openTool(c, in.Tool)
	if err != nil {
		return StoredSecret{}, err
	}
	if err := definition.CheckDeclared(in.Variable); err != nil {
		return StoredSecret{}, err
	}
	value, err := readSecret(c, in, definition)
	if err != nil {
		return StoredSecret{}, err
	}
	store, err := toolCatalog.SetSecret(c.Ctx, definition, in.Variable, value)
	return StoredSecret{Tool: in.Tool, Name: in.Variable, Store: store}, err
}

func readSecret(c *command.Call, in setSecretInput, definition catalog.Definition) (string, error) {
	if !in.Stdin {
		return c.AskSecret(
			fmt.Sprintf("A value is needed for %s. It goes to: %s", in.Variable, definition.Runs()),
			fmt.Sprintf("Pipe it to: fruxon tools secret set %s %s --stdin", in.Tool, in.Variable))
	}
	data, err := c.ReadStdin()
	return strings.TrimSuffix(strings.TrimSuffix(string(data), "\n"), "\r"), err
}

type checkSecretInput struct {
	Tool     string `arg:"tool" help:"The tool's name."`
	Variable string `arg:"name" optional:"true" help:"One variable. Without it, all that the tool declares."`
}

// CheckedSecret says whether the store holds a variable's value.
type CheckedSecret struct {
	SecretPlace
	Stored   bool             `json:"stored"`
	Exported bool             `json:"exported"` // This environment could supply it instead.
	Store    keychain.Backend `json:"store"`
}

func checkSecretCommand() command.Command {
	return command.Spec[checkSecretInput, []CheckedSecret]{
		Path: "tools secret check", Summary: "Say whether a tool's secrets are stored.", Effect: command.Read,
		Help:     "It asks the store itself, and shows no value. One that is not there is exit 10, even if the variable is exported.",
		Examples: []command.Example{{Command: "fruxon tools secret check search", Description: "Check every variable of a tool"}},
		Run:      checkSecrets,
		IDs:      command.Each(func(checked CheckedSecret) string { return checked.Name }),
		Text: func(p *render.Printer, all []CheckedSecret) {
			p.Table([]string{"name", "stored", "exported", "service", "account"}, command.Each(func(s CheckedSecret) render.Row {
				return render.Row{s.Name, s.Stored, s.Exported, s.Service, s.Account}
			})(all))
		},
	}
}

func checkSecrets(c *command.Call, in checkSecretInput) ([]CheckedSecret, error) {
	toolCatalog, definition, err := openTool(c, in.Tool)
	if err == nil && in.Variable != "" {
		err = definition.CheckDeclared(in.Variable)
	}
	if err != nil {
		return nil, err
	}
	all := []CheckedSecret{}
	var missing []string
	for _, variable := range definition.Env {
		if in.Variable != "" && in.Variable != variable.Name {
			continue
		}
		stored, err := toolCatalog.HasSecret(c.Ctx, definition, variable)
		if err != nil {
			return nil, err
		}
		if !stored {
			missing = append(missing, variable.Name)
		}
		exported := variable.FromEnvironment && c.Getenv(variable.Name) != ""
		all = append(all, CheckedSecret{placeOf(toolCatalog, definition, variable.Name), stored, exported, toolCatalog.Store()})
	}
	if missing == nil {
		return all, nil
	}
	return all, command.Verdict(exitcode.New(exitcode.Auth, catalog.ReasonNeedsSecret, "The store has no value for %s of the tool %s.",
		strings.Join(missing, ", "), in.Tool).
		WithHint("Pipe it to: fruxon tools secret set %s %s --stdin", in.Tool, missing[0]).WithDetails(missing))
}

type deleteSecretInput struct {
	Tool     string `arg:"tool" help:"The tool's name."`
	Variable string `arg:"name" help:"A variable that the tool declares."`
}

func deleteSecretCommand() command.Command {
	return command.Spec[deleteSecretInput, command.Deleted]{
		Path: "tools secret delete", Summary: "Delete a stored secret.", Effect: command.Destructive,
		Guard:    &command.Guard{When: "the secret is stored", Bypass: "--yes"},
		Examples: []command.Example{{Command: "fruxon tools secret delete search SEARCH_KEY --yes", Description: "Forget a key, and keep the tool"}},
		Run:      deleteSecret, IDs: command.Deleted.IDs,
		Text: func(p *render.Printer, deleted command.Deleted) { p.Line("Deleted %s.", deleted.ID) },
	}
}

func deleteSecret(c *command.Call, in deleteSecretInput) (command.Deleted, error) {
	toolCatalog, definition, err := openTool(c, in.Tool)
	if err == nil {
		err = definition.CheckDeclared(in.Variable)
	}
	if err != nil {
		return command.Deleted{}, err
	}
	// One that the catalog records can be deleted even if it is lost, or will not decrypt.
	variable := definition.Env[slices.IndexFunc(definition.Env, func(v catalog.Variable) bool { return v.Name == in.Variable })]
	if !variable.Stored {
		if stored, err := toolCatalog.HasSecret(c.Ctx, definition, variable); err != nil {
			return command.Deleted{}, err
		} else if !stored {
			return command.Deleted{}, exitcode.New(exitcode.NotFound, "no_secret", "No value is stored for %s of the tool %s.", in.Variable, in.Tool).
				WithHint("See which are with: fruxon tools secret check %s", in.Tool)
		}
	}
	if err := c.Confirm(fmt.Sprintf("This deletes the stored value of %s for the tool %s.", in.Variable, in.Tool), nil); err != nil {
		return command.Deleted{}, err
	}
	return command.Deleted{ID: in.Variable, Deleted: true}, toolCatalog.DeleteSecret(c.Ctx, definition, in.Variable)
}
