package keys

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/db/dbtest"
)

var admin = api.Principal{Workspace: "acme", User: "ann", Admin: true}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAKeyIsStoredHashedAndExpires(t *testing.T) {
	store, ctx := Store{dbtest.Open(t)}, t.Context()
	minted := must(store.Bootstrap(ctx, "acme", "ann"))
	if who := must(store.Authenticate(ctx, minted.Token)); !who.Admin || who.User != "ann" || who.Workspace != "acme" {
		t.Errorf("the key is %+v", who)
	}
	if row := must(db.Single[string](store.DB.QueryRowContext(ctx, "SELECT secret_hash || content FROM api_keys"))); strings.Contains(row, minted.Token[len(minted.KeyPrefix):]) {
		t.Errorf("the secret is in %s", row)
	}
	past := db.Now() - 1
	minted.ExpiresAt = &past
	must(store.DB.ExecContext(ctx, "UPDATE api_keys SET content = $1", db.JSON(minted.Key)))
	if _, err := store.Authenticate(ctx, minted.Token); !exitcode.HasReason(err, "key_expired") {
		t.Errorf("got %v", err)
	}
}

func TestRefusedKeys(t *testing.T) {
	for reason, wanted := range map[string]api.NewKey{
		"invalid_key_name": {Preset: "runner"},
		"invalid_user":     {Name: "n", Preset: "runner", User: "ann,bob"},
		"invalid_preset":   {Name: "n"},
		"invalid_scope":    {Name: "n", Preset: "builder", Scopes: []api.Scope{api.ManageKeys}},
		"invalid_expiry":   {Name: "n", Preset: "runner", ExpirationDays: new(int)},
	} {
		if _, err := describe(admin, wanted); !exitcode.HasReason(err, reason) {
			t.Errorf("want %s, got %v", reason, err)
		}
	}
	if _, err := describe(api.Principal{User: "bob", Scopes: []api.Scope{api.ManageKeys}}, api.NewKey{Name: "n", Preset: "admin"}); !exitcode.Is(err, exitcode.Auth) {
		t.Errorf("one who is no admin got %v", err)
	}
}

func TestOneOfManyPollsGetsTheKey(t *testing.T) {
	store, ctx := Store{dbtest.Open(t)}, t.Context()
	login := must(store.StartLogin(ctx, api.LoginRequest{}))
	must(store.Approve(ctx, admin, api.LoginApproval{Code: login.UserCode, Body: api.NewKey{Preset: "runner"}}))
	var polls sync.WaitGroup
	var handed atomic.Int32
	for range 8 {
		polls.Go(func() {
			if _, _, err := store.Collect(ctx, login.DeviceCode); err == nil {
				handed.Add(1)
			}
		})
	}
	polls.Wait()
	if stored := must(store.List(ctx, admin, api.None{})); handed.Load() != 1 || len(stored) != 1 {
		t.Errorf("%d polls got a key, and %d are stored", handed.Load(), len(stored))
	}
}

func TestLoginsAreBoundedAndExpire(t *testing.T) {
	store, ctx := Store{dbtest.Open(t)}, t.Context()
	var login api.PendingLogin
	for range maxLogins {
		login = must(store.StartLogin(ctx, api.LoginRequest{}))
	}
	if _, err := store.StartLogin(ctx, api.LoginRequest{}); !exitcode.HasReason(err, "too_many_logins") {
		t.Errorf("one login too many: %v", err)
	}
	must(store.DB.ExecContext(ctx, "UPDATE logins SET expires_at = expires_at - $1", loginLifetime.Milliseconds()))
	if _, err := store.Approve(ctx, admin, api.LoginApproval{Code: login.UserCode, Body: api.NewKey{Preset: "runner"}}); !exitcode.HasReason(err, "login_not_found") {
		t.Errorf("approving late: %v", err)
	}
	if _, _, err := store.Collect(ctx, login.DeviceCode); !exitcode.HasReason(err, "login_expired") {
		t.Errorf("polling late: %v", err)
	}
	must(store.StartLogin(ctx, api.LoginRequest{}))
}
