package access

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

// MayReadAsset keeps an agent's own documents to those who may run it. An uploaded asset is the whole workspace's to read.
func (d Door) MayReadAsset(ctx context.Context, who api.Principal, id string) error {
	if who.Admin {
		return nil
	}
	asset, err := d.Stores.Assets.Open(ctx, who, id)
	if err != nil || asset.AgentID == "" {
		return err
	}
	return d.MayRun(ctx, who, asset.AgentID)
}

// MayChangeAsset leaves an uploaded asset to whoever made it, and an agent's own to those who may change the agent.
func (d Door) MayChangeAsset(ctx context.Context, who api.Principal, id string) error {
	asset, err := d.Stores.Assets.Open(ctx, who, id)
	switch {
	case err != nil || who.Admin:
		return err
	case asset.AgentID != "":
		return d.MayRun(ctx, who, asset.AgentID)
	case asset.CreatedBy != who.User:
		return exitcode.New(exitcode.Auth, "not_owner", "Only %s or an admin can change the asset %s.", asset.CreatedBy, id).
			WithHint("Ask one of them.")
	}
	return nil
}

// mayAttach fails unless a body's author may read its assets. One that does not exist is the run's to report.
func (d Door) mayAttach(ctx context.Context, author api.Principal, ids []string) error {
	for _, id := range ids {
		if err := d.MayReadAsset(ctx, author, id); err != nil && !exitcode.Is(err, exitcode.NotFound) {
			return err
		}
	}
	return nil
}

// mayWrite fails unless the caller may name a body's tools and assets.
func (d Door) mayWrite(ctx context.Context, who api.Principal, definition api.Definition) error {
	if err := d.MayUse(ctx, who, definition.ToolNames()...); err != nil {
		return err
	}
	return d.mayAttach(ctx, who, definition.AssetIDs())
}
