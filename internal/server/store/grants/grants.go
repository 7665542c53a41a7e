// Package grants stores what admins have allowed: tools for users, and private addresses.
package grants

import (
	"context"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// Store holds every workspace's grants.
type Store struct{ DB *db.DB }

// List returns a workspace's grants.
func (s Store) List(ctx context.Context, who api.Principal, _ api.None) ([]api.Grant, error) {
	return db.Few(ctx, s.DB, func(row db.Row) (grant api.Grant, err error) {
		err = row.Scan(db.JSON(&grant))
		return grant, err
	}, "SELECT content FROM grants WHERE workspace = $1 ORDER BY kind, subject, grantee", who.Workspace)
}

func isName(text string) bool {
	return text != "" && len(text) <= 255 && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) || unicode.IsSpace(r) })
}

// isAddress refuses what could never match a dialled host, such as one with a port or a wildcard.
func isAddress(text string) bool {
	ip, notIP := netip.ParseAddr(text)
	_, notRange := netip.ParsePrefix(text)
	// A name's last label is never a number, so 10.1.0 is a slip.
	_, notNumber := strconv.Atoi(text[strings.LastIndexByte(text, '.')+1:])
	return notIP == nil && ip.Zone() == "" || notRange == nil || notNumber != nil && !strings.ContainsAny(text, ":/*,@[") && text[0] != '.'
}

// Put makes a grant, or replaces the one for the same subject and user.
func (s Store) Put(ctx context.Context, who api.Principal, request api.Payload[api.NewGrant]) (api.Grant, error) {
	asked := request.Body
	grant := api.Grant{Kind: asked.Kind, Subject: asked.Subject, User: asked.User, Approval: append([]string{}, asked.Approval...), CreatedBy: who.User, CreatedAt: db.Now()}
	if grant.Kind == api.AddressGrant {
		grant.User = api.Everyone
	}
	if grant.Kind != api.ToolGrant && grant.Kind != api.AddressGrant || !isName(grant.Subject) || !isName(grant.User) || grant.Kind == api.AddressGrant && !isAddress(grant.Subject) {
		return grant, exitcode.New(exitcode.Validation, "invalid_grant", "A grant names a tool and a user, or an address.").
			WithHint("Write an address as a host, an IP address or a CIDR range, with no scheme, port or wildcard.")
	}
	for i, function := range grant.Approval {
		grant.Approval[i] = strings.TrimPrefix(function, grant.Subject+"__")
	}
	var old api.Grant
	err := s.DB.QueryRowContext(ctx, "SELECT content FROM grants WHERE workspace = $1 AND kind = $2 AND subject = $3 AND grantee = $4", who.Workspace, grant.Kind, grant.Subject, grant.User).Scan(db.JSON(&old))
	if err != nil && !db.Missing(err) {
		return grant, err
	}
	dropped := slices.DeleteFunc(old.Approval, func(function string) bool {
		return slices.Contains(grant.Approval, function) || slices.Contains(grant.Approval, api.Everyone)
	})
	if len(dropped) > 0 && !asked.Replace {
		return grant, exitcode.New(exitcode.Conflict, "grant_exists", "The grant that is there demands approval for %s, and this one would not.", strings.Join(dropped, ", ")).
			WithHint("Repeat each with --approval, or pass --replace to lift it.")
	}
	_, err = s.DB.ExecContext(ctx, "INSERT INTO grants VALUES ($1, $2, $3, $4, $5) ON CONFLICT (workspace, kind, subject, grantee) DO UPDATE SET content = $5",
		who.Workspace, grant.Kind, grant.Subject, grant.User, db.JSON(grant))
	return grant, err
}

// Delete withdraws a grant.
func (s Store) Delete(ctx context.Context, who api.Principal, ref api.GrantRef) (api.None, error) {
	deleted, err := db.Changed(ctx, s.DB, "DELETE FROM grants WHERE workspace = $1 AND kind = $2 AND subject = $3 AND grantee = $4", who.Workspace, ref.Kind, ref.Subject, ref.User)
	if err == nil && !deleted {
		return api.None{}, exitcode.New(exitcode.NotFound, "grant_not_found", "There is no such grant.").WithHint("fruxon grants list shows them.")
	}
	return api.None{}, err
}
