package grants_test

import (
	"slices"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db/dbtest"
	"fruxon/internal/server/store/grants"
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

func TestAGrantLosesAnApprovalOnlyWhenReplaced(t *testing.T) {
	store, ctx := grants.Store{DB: dbtest.Open(t)}, t.Context()
	put := func(replace bool, approval ...string) error {
		grant := api.NewGrant{Kind: api.ToolGrant, Subject: "pay", User: "lee", Approval: approval, Replace: replace}
		_, err := store.Put(ctx, dana, api.Payload[api.NewGrant]{Body: grant})
		return err
	}
	wantReason(t, put(false, "pay__refund"), "")
	wantReason(t, put(false, "refund", "charge"), "")
	wantReason(t, put(false, "charge"), "grant_exists")
	wantReason(t, put(true, "charge"), "")
	all, err := store.List(ctx, dana, api.None{})
	if err != nil || len(all) != 1 || !slices.Equal(all[0].Approval, []string{"charge"}) {
		t.Fatalf("got %+v, %v", all, err)
	}
	ref := api.GrantRef{Kind: api.ToolGrant, Subject: "pay", User: "lee"}
	_, err = store.Delete(ctx, outsider, ref)
	wantReason(t, err, "grant_not_found")
	_, err = store.Delete(ctx, dana, ref)
	wantReason(t, err, "")
	_, err = store.Delete(ctx, dana, ref)
	wantReason(t, err, "grant_not_found")
}

func TestAnAddressIsOneThatCouldBeDialled(t *testing.T) {
	store := grants.Store{DB: dbtest.Open(t)}
	for address, reason := range map[string]string{
		"localhost": "", "127.0.0.1": "", "127.0.0.0/8": "", "::1": "",
		"": "invalid_grant", "localhost:80": "invalid_grant", "*.localhost": "invalid_grant", "127.0.1": "invalid_grant",
	} {
		_, err := store.Put(t.Context(), dana, api.Payload[api.NewGrant]{Body: api.NewGrant{Kind: api.AddressGrant, Subject: address}})
		wantReason(t, err, reason)
	}
}
