package integrations

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
	"fruxon/internal/tool/httpapi"
)

// UpdateConfig changes the fields that are given, and keeps the rest. A config has no draft, so the next run uses them.
func (s Store) UpdateConfig(ctx context.Context, who api.Principal, request api.IntegrationConfigPayload[json.RawMessage]) (api.IntegrationConfig, error) {
	changes, err := readChanges(request.Body)
	if err != nil {
		return api.IntegrationConfig{}, err
	}
	owner, err := s.find(ctx, who, request.Integration)
	if err != nil {
		return api.IntegrationConfig{}, err
	}
	old, err := s.GetConfig(ctx, who, request.IntegrationConfigRef)
	if err != nil {
		return old, err
	}
	name := cmp.Or(changes.DisplayName, old.DisplayName)
	if err := s.checkRename(ctx, who, old, name); err != nil {
		return old, err
	}
	settings := httpapi.Values(old.Parameters)
	if changes.Parameters != nil {
		settings, err = readSettings(owner, asText(changes.Parameters))
		if err != nil {
			return old, err
		}
	}
	if changes.Auth == nil {
		return s.keepCredential(ctx, who, owner, old, name, settings)
	}
	replacement := api.NewIntegrationConfig{DisplayName: name, Auth: changes.Auth, Origin: changes.Origin}
	replacement.Auth.MethodID = cmp.Or(changes.Auth.MethodID, old.AuthMethodID)
	// Under the same settings, a new credential goes where the old one went.
	if changes.Parameters == nil && len(changes.Auth.Parameters) > 0 {
		replacement.Origin = cmp.Or(changes.Origin, old.Origin)
	}
	return s.replaceConfig(ctx, who, owner, replacement, old, settings)
}

func readChanges(raw json.RawMessage) (changes api.IntegrationConfigChanges, err error) {
	if err := decode(raw, &changes, "integrations configs update"); err != nil {
		return changes, err
	}
	switch {
	case changes.EgressCountry != nil && *changes.EgressCountry != "":
		return changes, httpapi.Unsupported("egressCountry")
	case changes.Origin != "" && changes.Auth == nil:
		return changes, invalidAuth("A stored credential cannot move to another origin.").WithHint("Give the credential again, under auth.")
	case changes.DisplayName == "" && changes.Parameters == nil && changes.Auth == nil && changes.EgressCountry == nil:
		return changes, exitcode.New(exitcode.Validation, "invalid_request", "The file changes nothing.").WithHint("Give displayName, parameters or auth.")
	}
	return changes, nil
}

// asText lets settings be sent back as a config shows them, where a number is no string.
func asText(values api.Values) map[string]string {
	texts := map[string]string{}
	for name, value := range values {
		if string(value) != "null" {
			texts[name] = jsontext.Text(value)
		}
	}
	return texts
}

// checkRename also protects the deployed revisions that know the config by its name.
func (s Store) checkRename(ctx context.Context, who api.Principal, old api.IntegrationConfig, name string) error {
	if name == old.DisplayName {
		return nil
	}
	if err := checkName(name); err != nil {
		return err
	}
	_, err := s.GetConfig(ctx, who, api.IntegrationConfigRef{Integration: old.IntegrationID, Config: name})
	if err == nil {
		return configExists(old.IntegrationID, name).WithHint("Choose another displayName.")
	}
	if !exitcode.HasReason(err, api.ReasonConfigNotFound) {
		return err
	}
	return s.requireUnused(ctx, who, "config", old.DisplayName, func(body api.Body) bool {
		return slices.ContainsFunc(body.IntegrationSlots, func(slot api.IntegrationSlot) bool {
			return slot.IntegrationID == old.IntegrationID && slot.TenantConfigID == old.DisplayName
		})
	})
}

// keepCredential changes a config's name and settings. Its credential is not read, and stays bound to its origin.
func (s Store) keepCredential(
	ctx context.Context, who api.Principal, owner api.NewIntegration, old api.IntegrationConfig, name string, settings httpapi.Values,
) (api.IntegrationConfig, error) {
	if old.HasAuth {
		if err := requireAdmin(who); err != nil {
			return old, err
		}
		before, _ := s.chooseOrigin(ctx, who, owner, "", old.Parameters) // Tools that call several origins have no one origin to leave.
		after, _ := s.chooseOrigin(ctx, who, owner, "", settings)
		if before == old.Origin && after != old.Origin {
			return old, invalidAuth("The credential is bound to %s, and with these settings the tools would call another origin.", old.Origin).
				WithHint("Give the credential for that origin too, under auth.")
		}
	}
	return scanConfig(s.DB.QueryRowContext(ctx,
		"UPDATE integration_configs SET name = $3, parameters = $4 WHERE workspace = $1 AND id = $2 RETURNING "+configColumns,
		who.Workspace, old.ID, name, db.JSON(settings)))
}

// PublishConfig has nothing to do, as a config is its own published revision. Scripts for the hosted service call it after each change.
func (s Store) PublishConfig(
	ctx context.Context, who api.Principal, request api.IntegrationConfigPayload[api.PublishNote],
) (api.IntegrationConfigRevision, error) {
	config, err := s.GetConfig(ctx, who, request.IntegrationConfigRef)
	return api.IntegrationConfigRevision{ID: config.ID, ConfigID: config.ID}, err
}
