package triggers_test

import (
	"errors"
	"slices"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db/dbtest"
	"fruxon/internal/server/store/triggers"
)

var (
	dana     = api.Principal{Workspace: "acme", User: "dana"}
	outsider = api.Principal{Workspace: "other", User: "dana"}
)

// wantReason fails unless err has this reason. An empty one wants no error.
func wantReason(t *testing.T, err error, reason string) {
	t.Helper()
	if reason == "" && err != nil || reason != "" && !exitcode.HasReason(err, reason) {
		t.Fatalf("got %v, want the reason %q", err, reason)
	}
}

func newWebhook(t *testing.T) (triggers.Store, api.Trigger) {
	store := triggers.Store{DB: dbtest.Open(t)}
	dbtest.AddAgent(t, store.DB, dana.Workspace, "desk")
	hook, err := store.Create(t.Context(), dana, api.NewTrigger{
		TriggerSettings: api.TriggerSettings{Kind: api.WebhookTrigger, DisplayName: "hook"}, Bindings: []api.TriggerBinding{{AgentID: "desk"}},
	})
	wantReason(t, err, "")
	return store, hook
}

func TestOnlyTheNewestKeyOpensAWebhook(t *testing.T) {
	store, hook := newWebhook(t)
	ctx := t.Context()
	rotated, err := store.RotateKey(ctx, dana, api.TriggerRef{Trigger: "hook"})
	wantReason(t, err, "")
	_, err = store.Unlock(ctx, dana.Workspace, hook.ID, hook.WebhookKey)
	wantReason(t, err, "invalid_webhook_key")
	_, err = store.Unlock(ctx, outsider.Workspace, hook.ID, rotated.WebhookKey)
	wantReason(t, err, "invalid_webhook_key")
	opened, err := store.Unlock(ctx, dana.Workspace, hook.ID, rotated.WebhookKey)
	if err != nil || opened.WebhookKey != "" || !slices.Equal(opened.AgentIDs, []string{"desk"}) {
		t.Fatalf("got %+v, %v", opened, err)
	}
	_, err = store.Delete(ctx, dana, api.TriggerRef{Trigger: hook.ID})
	wantReason(t, err, "")
	_, err = store.Unlock(ctx, dana.Workspace, hook.ID, rotated.WebhookKey)
	wantReason(t, err, "invalid_webhook_key")
}

func TestASettledEventStartsNothing(t *testing.T) {
	store, hook := newWebhook(t)
	ctx := t.Context()
	event := api.TriggerEvent{ID: triggers.EventID(hook.ID, "once"), TriggerID: hook.ID, CreatedAt: 1, Outcome: api.EventFiltered}
	for _, want := range []bool{true, false} {
		open, err := store.Settle(ctx, dana.Workspace, event)
		if err != nil || open != want {
			t.Fatalf("open is %t, want %t: %v", open, want, err)
		}
	}
	err := triggers.Claim(ctx, store.DB, dana.Workspace, event, api.Record{})
	if !errors.Is(err, triggers.ErrClaimed) {
		t.Errorf("a claim gave %v", err)
	}
	var request api.TriggerEventsRequest
	request.Trigger = hook.ID
	events, err := store.Events(ctx, dana, request)
	if err != nil || len(events.Items) != 1 || events.Items[0].Outcome != api.EventFiltered {
		t.Errorf("got %+v, %v", events, err)
	}
}
