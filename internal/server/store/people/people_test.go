package people_test

import (
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db/dbtest"
	"fruxon/internal/server/store/people"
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

func newStore(t *testing.T) people.Store {
	database := dbtest.Open(t)
	dbtest.AddAgent(t, database, dana.Workspace, "desk")
	return people.Store{DB: database}
}

func add(t *testing.T, store people.Store, name string, agents ...string) (api.Participant, error) {
	fields := api.ParticipantFields{Kind: "PERSON", DisplayName: &name, AgentIDs: agents}
	return store.Create(t.Context(), dana, api.Payload[api.ParticipantRequest]{Body: api.ParticipantRequest{ParticipantFields: fields}})
}

func TestAParticipantIsFoundByIDOrByANameThatIsItsAlone(t *testing.T) {
	store, ctx := newStore(t), t.Context()
	first, err := add(t, store, "Night Desk")
	wantReason(t, err, "")
	found, err := store.Get(ctx, dana, api.ParticipantRef{Participant: " night desk"})
	if err != nil || found.ID != first.ID {
		t.Fatalf("got %+v, %v", found, err)
	}
	_, err = store.Get(ctx, outsider, api.ParticipantRef{Participant: first.ID})
	wantReason(t, err, "participant_not_found")
	_, err = store.Get(ctx, dana, api.ParticipantRef{Participant: "nul\x00\xff"})
	wantReason(t, err, "participant_not_found")
	_, err = add(t, store, "NIGHT DESK")
	wantReason(t, err, "")
	_, err = store.Get(ctx, dana, api.ParticipantRef{Participant: "Night Desk"})
	wantReason(t, err, "ambiguous_participant")
	_, err = store.Switch(false)(ctx, dana, api.ParticipantRef{Participant: first.ID})
	wantReason(t, err, "")
	found, err = store.Get(ctx, dana, api.ParticipantRef{Participant: first.ID})
	if err != nil || found.Enabled || found.DisabledAt == nil {
		t.Fatalf("after disabling: %+v, %v", found, err)
	}
}

func TestARosterFollowsItsParticipants(t *testing.T) {
	store, ctx := newStore(t), t.Context()
	wantMembers := func(want int) {
		t.Helper()
		members, err := store.Members(ctx, dana, "desk")
		wantReason(t, err, "")
		listed, err := store.List(ctx, dana, api.ParticipantQuery{Agent: "desk"})
		if err != nil || len(members) != want || len(listed.Items) != want {
			t.Fatalf("want %d, got %+v and %+v, %v", want, members, listed, err)
		}
	}
	_, err := add(t, store, "Billing", "nobody")
	wantReason(t, err, "agent_not_found")
	billing, err := add(t, store, "Billing", "desk")
	wantReason(t, err, "")
	wantMembers(1)
	binding := api.BindingRef{Participant: billing.ID, Agent: "desk"}
	_, err = store.Unbind(ctx, dana, binding)
	wantReason(t, err, "")
	wantMembers(0)
	_, err = store.Bind(ctx, dana, api.BindingPayload{BindingRef: binding})
	wantReason(t, err, "")
	wantMembers(1)
	_, err = store.Delete(ctx, dana, api.ParticipantRef{Participant: billing.ID})
	wantReason(t, err, "")
	wantMembers(0)
}
