// Package mappings keeps the secrets in a trigger's mappings from leaving, and their labels from being stored in their place.
package mappings

import (
	"context"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/api/trigger"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/redact"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/prompt"
	"fruxon/internal/server/store"
)

// Guard serves every workspace.
type Guard struct{ Stores *store.All }

func holdsText(mapping api.ParameterMapping) bool { return mapping.Kind != api.PathMapping }

// Show returns a binding's mappings as they may be shown, and the secrets that were taken out.
func (g Guard) Show(ctx context.Context, who api.Principal, binding api.TriggerBinding) ([]api.ParameterMapping, []redact.Secret, error) {
	shown := slices.Clone(binding.ParameterMappings)
	if !slices.ContainsFunc(shown, holdsText) {
		return shown, nil, nil
	}
	secretNames, err := g.Stores.SecretParameters(ctx, who, binding.AgentID)
	if err != nil {
		return nil, nil, err
	}
	var secrets []redact.Secret
	for _, mapping := range shown {
		if holdsText(mapping) && slices.Contains(secretNames, mapping.ParameterName) {
			secrets = append(secrets, redact.Secret{Label: prompt.SecretLabel(mapping.ParameterName), Value: jsontext.Text(mapping.Value)})
		}
	}
	masker := redact.New(secrets...)
	for i, mapping := range shown {
		switch {
		case !holdsText(mapping):
		case slices.Contains(secretNames, mapping.ParameterName):
			shown[i].Value = jsontext.Of(prompt.SecretLabel(mapping.ParameterName)) // Whole, however short it is.
		default:
			shown[i].Value = masker.JSON(mapping.Value)
		}
	}
	return shown, secrets, nil
}

// Hide masks every binding of a trigger, in place.
func (g Guard) Hide(ctx context.Context, who api.Principal, found *api.Trigger) (err error) {
	for i, binding := range found.Bindings {
		if found.Bindings[i].ParameterMappings, _, err = g.Show(ctx, who, binding); err != nil {
			return err
		}
	}
	return nil
}

// Restore puts the stored value back into each mapping that comes back as it was shown. It refuses any other label.
func (g Guard) Restore(ctx context.Context, who api.Principal, given []api.ParameterMapping, stored api.TriggerBinding) ([]api.ParameterMapping, error) {
	shown, _, err := g.Show(ctx, who, stored)
	if err != nil {
		return nil, err
	}
	restored := slices.Clone(given)
	for i, mapping := range given {
		if !trigger.IsMasked(mapping) {
			continue
		}
		at := slices.IndexFunc(shown, func(one api.ParameterMapping) bool { return jsontext.Equal(jsontext.Of(one), jsontext.Of(mapping)) })
		if at < 0 {
			return nil, exitcode.New(exitcode.Validation, "masked_value", "The mapping of %s holds the label of a secret, and not its value.", mapping.ParameterName).
				WithHint("Give the real value. A label keeps a stored one only in the binding that showed it, and unchanged.")
		}
		restored[i] = stored.ParameterMappings[at]
	}
	return restored, nil
}
