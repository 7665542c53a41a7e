package keys

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

const (
	loginLifetime = 10 * time.Minute
	pollSeconds   = 2
	// maxLogins bounds what callers without a key can make the server store.
	maxLogins      = 200
	userCodeLength = 8
)

// UserCode reads a code as people type it: in any case, with or without its hyphen.
func UserCode(typed string) (code string, valid bool) {
	code = strings.ToUpper(strings.ReplaceAll(strings.TrimSpace(typed), "-", ""))
	return code, len(code) == userCodeLength && strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") == ""
}

// StartLogin opens a login. The caller adds the addresses of its page.
func (s Store) StartLogin(ctx context.Context, request api.LoginRequest) (api.PendingLogin, error) {
	login := api.PendingLogin{DeviceCode: rand.Text() + rand.Text(), UserCode: rand.Text()[:userCodeLength], ExpiresInSeconds: int(loginLifetime.Seconds()), PollIntervalSeconds: pollSeconds}
	return login, s.DB.Write(ctx, func(tx db.Querier) error {
		if _, err := tx.ExecContext(ctx, "DELETE FROM logins WHERE expires_at <= $1", db.Now()); err != nil {
			return err
		}
		open, err := db.Single[int](tx.QueryRowContext(ctx, "SELECT COUNT(*) FROM logins"))
		if err != nil {
			return err
		}
		if open >= maxLogins {
			return exitcode.New(exitcode.Server, "too_many_logins", "Too many logins are waiting for approval.").
				WithHint("Try again in ten minutes, or ask an admin for a key and pass it with --token.").AsRetryable()
		}
		_, err = tx.ExecContext(ctx, "INSERT INTO logins VALUES ($1, $2, $3, $4, '', 'null')", digest(login.DeviceCode), login.UserCode, db.JSON(request), db.Now()+loginLifetime.Milliseconds())
		return err
	})
}

// Approve lets a login collect a key to the admin's workspace. The preset that the client asked for has no say.
func (s Store) Approve(ctx context.Context, who api.Principal, approval api.LoginApproval) (api.ApprovedLogin, error) {
	code, _ := UserCode(approval.Code)
	var request api.LoginRequest
	err := s.DB.QueryRowContext(ctx, "SELECT request FROM logins WHERE user_code = $1 AND expires_at > $2", code, db.Now()).Scan(db.JSON(&request))
	// The state folder's owner does not know the name under which it is served.
	elsewhere := who.KeyID != "" && request.Tenant != "" && !strings.EqualFold(request.Tenant, cmp.Or(who.Name, who.Workspace))
	if db.Missing(err) || elsewhere {
		err = exitcode.New(exitcode.NotFound, "login_not_found", "No login to this workspace waits with the code %q.", approval.Code).
			WithHint("A code lasts ten minutes. Have them run `fruxon login` again.")
	}
	if err != nil {
		return api.ApprovedLogin{}, err
	}
	approval.Body.Name = cmp.Or(approval.Body.Name, "login "+code)
	key, err := describe(who, approval.Body)
	if err != nil {
		return api.ApprovedLogin{}, err
	}
	key.Type = "CLI"
	approved := api.ApprovedLogin{UserCode: code, KeyID: key.ID, User: key.User, Preset: key.Preset, SelfOnly: key.SelfOnly, DeviceLabel: request.DeviceLabel}
	return approved, s.DB.Write(ctx, func(tx db.Querier) error {
		first, err := db.Changed(ctx, tx, "UPDATE logins SET workspace = $1, approved = $2 WHERE user_code = $3 AND workspace = ''", who.Workspace, db.JSON(key), code)
		if err == nil && !first {
			return exitcode.New(exitcode.Conflict, "login_approved", "The login %s has been approved already.", code).WithHint("Run `fruxon keys list` to see its key, once it is collected.")
		}
		return err
	})
}

// Collect makes the key of an approved login, once. While the login waits, workspace is empty.
func (s Store) Collect(ctx context.Context, deviceCode string) (workspace string, minted api.MintedKey, err error) {
	gone := exitcode.New(exitcode.NotFound, "login_expired", "The login has expired, or its key has been collected.").WithHint("Run `fruxon login` again.")
	var key api.Key
	err = s.DB.QueryRowContext(ctx, "SELECT workspace, approved FROM logins WHERE secret_hash = $1 AND expires_at > $2", digest(deviceCode), db.Now()).Scan(&workspace, db.JSON(&key))
	if db.Missing(err) {
		err = gone
	}
	if err != nil || workspace == "" {
		return "", minted, err
	}
	err = s.DB.WriteDurably(ctx, func(tx db.Querier) error {
		first, err := db.Changed(ctx, tx, "DELETE FROM logins WHERE secret_hash = $1", digest(deviceCode))
		if err != nil {
			return err
		}
		if !first {
			return gone
		}
		minted, err = mint(ctx, tx, workspace, key)
		return err
	})
	return workspace, minted, err
}
