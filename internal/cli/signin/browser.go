package signin

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/browser"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/workspace"
)

// loginInBrowser stores the key of each workspace that a person approves, and
// returns the one that was named, or else the first.
func loginInBrowser(c *command.Call, in loginInput, home string, before workspace.Config, target workspace.Target) (Login, error) {
	err := c.RequirePerson("A login without a key needs a person and a browser.", "Pass --token KEY, or pipe the key to --token -, with --workspace NAME.")
	if err != nil {
		return Login{}, err
	}
	keys, err := awaitApproval(c, in, home, target)
	if err != nil {
		return Login{}, err
	}
	wanted := slices.IndexFunc(keys, func(key client.IssuedKey) bool {
		return target.Name == "" || key.Workspace() == target.Name || key.TenantID == target.Name
	})
	if wanted < 0 {
		return Login{}, exitcode.New(exitcode.Auth, "other_workspace", "The login was approved for %q, not for %q. Nothing was stored.", keys[0].Workspace(), target.Name).
			WithHint("Run it again, and approve that workspace or name the other.")
	}
	store := func(name string, key client.IssuedKey, setDefault bool) (Login, error) {
		issued := workspace.Target{Name: name, BaseURL: cmp.Or(key.BaseURL, target.BaseURL), Token: key.Token}
		// A server must not take over a name that leads to another.
		if held, signedIn := before.Workspaces[name]; signedIn && name != target.Name && !workspace.SameOrigin(held.BaseURL, issued.BaseURL) {
			return Login{}, exitcode.New(exitcode.Conflict, "workspace_elsewhere", "%q is already signed in at %s.", name, held.BaseURL).
				WithHint("To replace that, name it with --workspace.")
		}
		return checkAndStore(c, home, issued, key.CellID, setDefault)
	}
	done, err := store(cmp.Or(target.Name, keys[wanted].Workspace()), keys[wanted], in.SetDefault)
	if err != nil {
		return Login{}, err
	}
	for _, key := range slices.Delete(keys, wanted, wanted+1) {
		notice := command.Notice{Reason: "also_signed_in", Message: fmt.Sprintf("Also signed in to %s.", key.Workspace())}
		if _, err := store(key.Workspace(), key, false); err != nil {
			notice = command.Notice{Reason: "not_signed_in", Message: fmt.Sprintf("The key of %s was not stored: %v", key.Workspace(), err), Hint: exitcode.From(err).Hint}
		}
		c.Notice(notice)
	}
	return done, nil
}

func awaitApproval(c *command.Call, in loginInput, home string, target workspace.Target) ([]client.IssuedKey, error) {
	if err := workspace.CheckBaseURL(target.BaseURL); err != nil {
		return nil, err
	}
	config, err := workspace.UpdateConfig(c.Ctx, home, func(config *workspace.Config) { config.DeviceID = cmp.Or(config.DeviceID, uuid.NewString()) })
	if err != nil {
		return nil, err
	}
	machine, _ := os.Hostname() // It is only a label.
	server := client.Remote(target.Name, target.BaseURL, "")
	defer server.Close()
	pending, err := server.StartLogin(c.Ctx, client.LoginRequest{
		LoginRequest: api.LoginRequest{Preset: in.Preset, ClientType: "CLI", ClientName: "Fruxon CLI", DeviceLabel: machine, Tenant: target.Name},
		DeviceID:     config.DeviceID,
	})
	if err != nil {
		return nil, err
	}
	// A notice, unlike progress, is shown with every output format.
	c.Notice(command.Notice{Reason: "approve_login", Message: fmt.Sprintf("Approve the code %s at %s", pending.UserCode, pending.VerificationURIComplete)})
	c.Notice(command.Notice{Reason: "waiting", Message: "Waiting for the approval.", Hint: "On a server of your own, an admin gives it with fruxon keys approve CODE."})
	if !in.NoBrowser {
		browser.Open(pending.VerificationURIComplete)
	}
	return server.AwaitLogin(c.Ctx, pending)
}
