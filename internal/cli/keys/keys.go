// Package keys holds the commands on a workspace's keys.
package keys

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

// Commands returns the keys group.
func Commands() []command.Command {
	return []command.Command{
		command.Group{Path: "keys", Summary: "Say who may call a served workspace."},
		createCommand(), listCommand(), rotateCommand(), deleteCommand(), approveCommand(),
	}
}

type accessInput struct {
	Preset   string `flag:"preset" required:"true" choices:"runner,builder,read-only,approver,admin" help:"What the key may do."`
	Days     *int   `flag:"expires-in-days" min:"1" help:"How long it lasts. Without this, until it is deleted."`
	SelfOnly bool   `flag:"self-only" help:"It speaks only for its user, and cannot name a participant."`
}

// newKey refuses what a hosted workspace would drop.
func (in accessInput) newKey(c *command.Call, name, user string) (api.NewKey, error) {
	key := api.NewKey{Name: name, Preset: in.Preset, User: user, ExpirationDays: in.Days, SelfOnly: in.SelfOnly}
	if !in.SelfOnly {
		return key, nil
	}
	workspace, err := c.Client()
	if err != nil {
		return key, err
	}
	return key, workspace.RequireEngine(c.Ctx, "--self-only")
}

// checkMade catches a server that is older than --self-only, and made a wider key than was asked for.
func (in accessInput) checkMade(id string, selfOnly bool) error {
	if in.SelfOnly && !selfOnly {
		return exitcode.New(exitcode.Validation, "unsupported_capability", "This server does not know --self-only, and made the key without it.").
			WithHint("Run fruxon keys delete %s --yes, and upgrade the server.", id)
	}
	return nil
}

type createInput struct {
	Name string `flag:"name" required:"true" help:"What the key is for."`
	User string `flag:"user" help:"Who acts with it. Without this, you."`
	accessInput
}

type keyInput struct {
	Key string `arg:"key" help:"The key's id, name or prefix."`
}

func status(key api.Key) string {
	switch {
	case key.RevokedAt != nil:
		return "revoked"
	case key.ExpiresAt != nil && *key.ExpiresAt <= time.Now().UnixMilli():
		return "expired"
	}
	return "active"
}

func printKeys(p *render.Printer, keys []api.Key) {
	p.Table([]string{"id", "name", "prefix", "user", "preset", "status"}, command.Each(func(key api.Key) render.Row {
		return render.Row{key.ID, key.Name, key.KeyPrefix, cmp.Or(key.User, key.CreatedBy), key.Preset, status(key)}
	})(keys))
}

func printMinted(p *render.Printer, key api.MintedKey) {
	p.Table([]string{"id", "name", "token (shown only now)"}, []render.Row{{key.ID, key.Name, key.Token}})
}

func mintedID(key api.MintedKey) []string { return []string{key.ID} }

func createCommand() command.Command {
	return command.Spec[createInput, api.MintedKey]{
		Path: "keys create", Summary: "Make a key and show it once.", Effect: command.Write, Text: printMinted, IDs: mintedID,
		Help:     "The secret is the field token. With no --user the key acts as you, and so owns what you own. A key made in the workspace local opens what `fruxon serve` serves from this machine.",
		Examples: []command.Example{{Command: "fruxon keys create --name ci --preset builder --user ci", Description: "Let CI build and run agents, but answer no approval"}},
		Run: func(c *command.Call, in createInput) (api.MintedKey, error) {
			wanted, err := in.newKey(c, in.Name, in.User)
			if err != nil {
				return api.MintedKey{}, err
			}
			minted, err := command.Do(c, api.CreateKey, api.KeyPayload{Body: wanted})
			if err != nil {
				return minted, err
			}
			return minted, in.checkMade(minted.ID, minted.SelfOnly)
		},
	}
}

func listCommand() command.Command {
	return command.Spec[struct{}, []api.Key]{
		Path: "keys list", Summary: "List keys, without secrets.", Effect: command.Read, Text: printKeys,
		IDs:      command.Each(func(key api.Key) string { return key.ID }),
		Examples: []command.Example{{Command: "fruxon keys list", Description: "See who has access"}},
		Run: func(c *command.Call, _ struct{}) ([]api.Key, error) {
			return command.Do(c, api.ListKeys, api.None{})
		},
	}
}

// find turns a name or prefix into an id. It passes over revoked keys, so a name outlives a rotation.
func find(c *command.Call, term string) (api.KeyRef, error) {
	if uuid.Validate(term) == nil {
		return api.KeyRef{Key: term}, nil
	}
	keys, err := command.Do(c, api.ListKeys, api.None{})
	keys = slices.DeleteFunc(keys, func(key api.Key) bool { return key.RevokedAt != nil || key.Name != term && key.KeyPrefix != term })
	switch {
	case err != nil:
		return api.KeyRef{}, err
	case len(keys) == 0:
		// The term is left out, as it may be a secret.
		return api.KeyRef{}, exitcode.New(exitcode.NotFound, "key_not_found", "No key in use has that name or prefix.").WithHint("Run `fruxon keys list`.")
	case len(keys) > 1:
		return api.KeyRef{}, exitcode.New(exitcode.Validation, "ambiguous_key", "%d keys are called %q.", len(keys), term).WithHint("Pass the id of one.").WithDetails(keys)
	}
	return api.KeyRef{Key: keys[0].ID}, nil
}

func rotateCommand() command.Command {
	return command.Spec[keyInput, api.MintedKey]{
		Path: "keys rotate", Summary: "Replace a key with a new one.", Effect: command.Write, Text: printMinted, IDs: mintedID,
		Help:     "The old key stops working at once. The new one has the same name, user, scopes and lifetime, and stays self-only if it was.",
		Examples: []command.Example{{Command: "fruxon keys rotate ci", Description: "Replace a key that has leaked"}},
		Run: func(c *command.Call, in keyInput) (api.MintedKey, error) {
			ref, err := find(c, in.Key)
			if err != nil {
				return api.MintedKey{}, err
			}
			return command.Do(c, api.RotateKey, api.KeyRotation{KeyRef: ref})
		},
	}
}

func deleteCommand() command.Command {
	return command.Spec[keyInput, command.Deleted]{
		Path: "keys delete", Summary: "Revoke a key for good.", Effect: command.Destructive, Text: command.PrintDeleted,
		Examples: []command.Example{{Command: "fruxon keys delete ci --yes", Description: "Take access away"}},
		Confirm:  func(keyInput) string { return "This revokes the key for good, and locks out whatever uses it." },
		Run: func(c *command.Call, in keyInput) (command.Deleted, error) {
			ref, err := find(c, in.Key)
			if err == nil {
				_, err = command.Do(c, api.DeleteKey, ref)
			}
			return command.Deleted{ID: ref.Key, Deleted: true}, err
		},
	}
}

type approveInput struct {
	Code string `arg:"code" help:"The code that their fruxon login shows."`
	User string `flag:"user" required:"true" help:"Who is signing in."`
	accessInput
}

func approveCommand() command.Command {
	return command.Spec[approveInput, api.ApprovedLogin]{
		Path: "keys approve", Summary: "Finish a teammate's login.", Effect: command.Write,
		Help:     "Whoever started the login gets the key, so take the code only from someone you know.",
		Examples: []command.Example{{Command: `fruxon keys approve "$CODE" --user dana --preset runner`, Description: "Let Dana run agents"}},
		Text: func(p *render.Printer, login api.ApprovedLogin) {
			p.Table([]string{"approved", "user", "preset", "device"}, []render.Row{{login.UserCode, login.User, login.Preset, login.DeviceLabel}})
		},
		Run: func(c *command.Call, in approveInput) (api.ApprovedLogin, error) {
			wanted, err := in.newKey(c, "", in.User)
			if err != nil {
				return api.ApprovedLogin{}, err
			}
			approved, err := command.Do(c, api.ApproveLogin, api.LoginApproval{Code: in.Code, Body: wanted})
			if err != nil {
				return approved, err
			}
			return approved, in.checkMade(approved.KeyID, approved.SelfOnly)
		},
	}
}
