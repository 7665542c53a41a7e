package people

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/api/webhook"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

// WebhookOf returns a participant's webhook, or the zero Address.
func WebhookOf(p api.Participant) api.Address {
	if at := slices.IndexFunc(p.Addresses, api.Address.IsWebhook); at >= 0 {
		return p.Addresses[at]
	}
	return api.Address{}
}

// account names the keychain item that has a webhook's URL and secret. As the
// origin is part of the name, a row that points elsewhere finds no secret.
func account(who api.Principal, p api.Participant) string {
	hook := WebhookOf(p)
	return fmt.Sprintf("webhook/%s/%s/%s/%s", who.Workspace, p.ID, hook.Fingerprint, hook.Address)
}

func (s Store) endpoint(ctx context.Context, who api.Principal, p api.Participant) (endpoint webhook.Endpoint, err error) {
	value, found, err := s.Secrets.Get(ctx, account(who, p))
	if err == nil && found {
		err = json.Unmarshal([]byte(value), &endpoint)
	}
	return endpoint, err
}

func (s Store) forgetEndpoint(ctx context.Context, who api.Principal, p api.Participant) error {
	if !WebhookOf(p).IsWebhook() {
		return nil
	}
	return s.Secrets.Delete(ctx, account(who, p))
}

// setAddresses gives p the request's addresses, with a webhook's URL moved to
// the keychain. It returns the signing secret if it had to generate one.
func (s Store) setAddresses(ctx context.Context, who api.Principal, p *api.Participant, request api.ParticipantRequest) (generated string, err error) {
	before, old := *p, WebhookOf(*p)
	if request.Addresses != nil {
		p.Addresses = slices.Clone(request.Addresses)
	}
	at := slices.IndexFunc(p.Addresses, api.Address.IsWebhook)
	if at < 0 && request.SigningSecret != "" {
		return "", exitcode.New(exitcode.Validation, "no_webhook", "%s has no webhook to sign for.", p.DisplayName).WithHint("Add one to addresses, or leave the secret out.")
	} else if at < 0 {
		return "", nil
	}
	hook, endpoint := &p.Addresses[at], webhook.Endpoint{Secret: request.SigningSecret}
	if hook.Provider = api.WebhookProvider; *hook != old {
		endpoint.URL = hook.Address
	}
	if !hook.Keeps(p.ID, old) {
		hook.Fingerprint = api.AddressFingerprint(p.ID, endpoint.URL)
		if hook.Address, err = webhook.Origin(endpoint.URL); err != nil {
			return "", err
		}
	} else if *hook = old; endpoint.Secret == "" {
		return "", nil
	}
	if !who.Admin {
		return "", exitcode.New(exitcode.Auth, "admin_required", "Only an admin may set a webhook's address or secret.").WithHint("Ask an admin of the workspace to do it.")
	}
	if hook.Address == old.Address {
		kept, err := s.endpoint(ctx, who, before)
		if err != nil {
			return "", err
		}
		endpoint = webhook.Endpoint{URL: cmp.Or(endpoint.URL, kept.URL), Secret: cmp.Or(endpoint.Secret, kept.Secret)}
	}
	if endpoint.URL == "" {
		return "", exitcode.New(exitcode.Validation, "no_webhook", "The keychain no longer has the webhook of %s.", p.DisplayName).WithHint("Give its whole URL again in addresses.")
	}
	if endpoint.Secret == "" {
		generated = webhook.NewSecret()
		endpoint.Secret = generated
	} else if _, err := webhook.Key(endpoint.Secret); err != nil {
		return "", err
	}
	return generated, s.Secrets.Set(ctx, account(who, *p), string(jsontext.Of(endpoint)))
}

// Send posts one event to a participant's webhook.
func (s Store) Send(ctx context.Context, who api.Principal, p api.Participant, kind string, data any) error {
	endpoint, err := s.endpoint(ctx, who, p)
	if err != nil {
		return err
	}
	if endpoint.URL == "" {
		return errors.New("its URL and signing secret are not in this machine's keychain")
	}
	var dial webhook.Dial
	if s.Dialer != nil {
		dial = s.Dialer(who.Workspace)
	}
	return endpoint.Send(ctx, dial, kind, data)
}
