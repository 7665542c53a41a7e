package people

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// Capabilities returns all of a workspace's, by name.
func (s Store) Capabilities(ctx context.Context, who api.Principal) ([]api.Capability, error) {
	return db.All(ctx, s.DB, scanDocument[api.Capability], "SELECT document FROM capabilities WHERE workspace = $1 ORDER BY name_key", who.Workspace)
}

// ListCapabilities returns a page of them.
func (s Store) ListCapabilities(ctx context.Context, who api.Principal, paging api.Paging) (api.Page[api.Capability], error) {
	all, err := s.Capabilities(ctx, who)
	return pageOf(all, paging), err
}

// GetCapability finds one by its id or its name.
func (s Store) GetCapability(ctx context.Context, who api.Principal, ref api.CapabilityRef) (api.Capability, error) {
	found, err := scanDocument[api.Capability](s.DB.QueryRowContext(ctx,
		"SELECT document FROM capabilities WHERE workspace = $1 AND (id = $2 OR name_key = $2) ORDER BY id = $2 DESC LIMIT 1", who.Workspace, nameKey(ref.Capability)))
	if db.Missing(err) {
		err = exitcode.New(exitcode.NotFound, "capability_not_found", "There is no capability %.150q.", ref.Capability).WithHint("fruxon capabilities list shows those that there are, and fruxon capabilities create adds one.")
	}
	return found, err
}

func capabilityTaken(name string) error {
	return exitcode.New(exitcode.Conflict, "capability_exists", "There is already a capability %q.", name).WithHint("Change it with fruxon capabilities update, or choose another name.")
}

// CreateCapability adds one.
func (s Store) CreateCapability(ctx context.Context, who api.Principal, request api.Payload[api.CapabilityFields]) (api.Capability, error) {
	now := db.Now()
	created, err := request.Body.Onto(api.Capability{ID: uuid.NewString(), CreatedAt: now, ModifiedAt: now})
	if err != nil {
		return created, err
	}
	added, err := db.Changed(ctx, s.DB, "INSERT INTO capabilities VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING", who.Workspace, created.ID, nameKey(created.Name), db.JSON(created))
	if err == nil && !added {
		err = capabilityTaken(created.Name)
	}
	return created, err
}

// UpdateCapability sets the fields that are given. A new name reaches everyone's expertise.
func (s Store) UpdateCapability(ctx context.Context, who api.Principal, request api.CapabilityPayload) (api.Capability, error) {
	old, err := s.GetCapability(ctx, who, request.CapabilityRef)
	if err != nil {
		return old, err
	}
	next, err := request.Body.Onto(old)
	if err != nil {
		return old, err
	}
	next.ModifiedAt = db.Now()
	return next, s.DB.Write(ctx, func(tx db.Querier) error {
		changed, err := db.Changed(ctx, tx, `UPDATE capabilities SET name_key = $3, document = $4 WHERE workspace = $1 AND id = $2
			AND NOT EXISTS (SELECT 1 FROM capabilities WHERE workspace = $1 AND name_key = $3 AND id <> $2)`, who.Workspace, next.ID, nameKey(next.Name), db.JSON(next))
		if err == nil && !changed {
			return capabilityTaken(next.Name)
		} else if err != nil || next.Name == old.Name {
			return err
		}
		return replaceExpertise(ctx, tx, who, old.Name, next.Name)
	})
}

// DeleteCapability removes one, with its pins, and from everyone's expertise.
func (s Store) DeleteCapability(ctx context.Context, who api.Principal, ref api.CapabilityRef) (api.None, error) {
	old, err := s.GetCapability(ctx, who, ref)
	if err != nil {
		return api.None{}, err
	}
	return api.None{}, s.DB.Write(ctx, func(tx db.Querier) error {
		if _, err := tx.ExecContext(ctx, "DELETE FROM capabilities WHERE workspace = $1 AND id = $2", who.Workspace, old.ID); err != nil {
			return err
		}
		return replaceExpertise(ctx, tx, who, old.Name)
	})
}

func replaceExpertise(ctx context.Context, tx db.Querier, who api.Principal, name string, with ...string) error {
	everyone, err := db.All(ctx, tx, scanStored, "SELECT version, document FROM participants WHERE workspace = $1", who.Workspace)
	for i := 0; i < len(everyone) && err == nil; i++ {
		if p := everyone[i]; api.HasName(p.Expertise, name) {
			p.Expertise = append(slices.DeleteFunc(p.Expertise, func(held string) bool { return strings.EqualFold(held, name) }), with...)
			err = write(ctx, tx, who, p)
		}
	}
	return err
}
