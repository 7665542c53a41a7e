// Package assets stores documents, and searches them.
package assets

import (
	"context"
	"encoding/json"
	"math/big"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// Store holds every workspace's assets. Package access says who may read one.
type Store struct {
	DB *db.DB
}

// Asset is one version of an asset.
type Asset struct {
	api.AssetInfo
	number  int64
	members *big.Int // Has a bit for the number of each document.
}

func (a Asset) has(document int64) bool { return a.members.Bit(int(document)) == 1 }

const selectAssets = `SELECT a.number, a.id, COALESCE(a.agent, ''), a.display_name, a.newest, a.created_by, COALESCE(r.body, '')
	FROM assets a LEFT JOIN agents g ON g.workspace = a.workspace AND g.id = a.agent
	LEFT JOIN revisions r ON r.workspace = g.workspace AND r.agent = g.id AND r.number = g.current_revision
	WHERE a.workspace = $1 `

// scanAsset gives an agent's asset the version of the deployed revision, so that a draft's documents reach nobody else.
func scanAsset(row db.Row) (Asset, error) {
	a := Asset{AssetInfo: api.AssetInfo{Type: api.UploadedAsset, Vectorized: true, EmbeddingStatus: api.Indexed}, members: new(big.Int)}
	var body []byte
	if err := row.Scan(&a.number, &a.ID, &a.AgentID, &a.DisplayName, &a.Version, &a.CreatedBy, &body); err != nil {
		return a, err
	}
	if a.AgentID != "" {
		a.Type = api.AgentAsset
	}
	var deployed struct{ Definition api.Documents }
	if json.Unmarshal(body, &deployed) == nil && deployed.Definition.KnowledgeVersion != "" {
		a.Version = deployed.Definition.KnowledgeVersion
	}
	return a, nil
}

// List returns assets in the order of their ids.
func (s Store) List(ctx context.Context, who api.Principal, paging api.Paging) (api.Page[api.AssetInfo], error) {
	found, err := db.All(ctx, s.DB, func(row db.Row) (api.AssetInfo, error) {
		asset, err := scanAsset(row)
		return asset.AssetInfo, err
	}, selectAssets+"AND a.id > $2 ORDER BY a.id LIMIT $3", who.Workspace, paging.PageToken, paging.Size()+1)
	return api.NewPage(found, paging, func(last api.AssetInfo) string { return last.ID }), err
}

// Open returns an asset at its current version, which has no documents if it was never stored.
func (s Store) Open(ctx context.Context, who api.Principal, id string) (Asset, error) {
	asset, err := scanAsset(s.DB.QueryRowContext(ctx, selectAssets+"AND a.id = $2", who.Workspace, storable(id)))
	if db.Missing(err) {
		return asset, exitcode.New(exitcode.NotFound, "asset_not_found", "There is no asset %q.", id).WithHint("fruxon assets list shows them.")
	}
	if err != nil {
		return asset, err
	}
	asset, _, err = s.At(ctx, asset, asset.Version)
	return asset, err
}

// At returns another version of an asset, and whether it has that one.
func (s Store) At(ctx context.Context, asset Asset, version string) (_ Asset, stored bool, err error) {
	asset.Version, asset.members = version, new(big.Int)
	row := s.DB.QueryRowContext(ctx, "SELECT members FROM asset_versions WHERE asset = $1 AND version = $2", asset.number, storable(version))
	members, err := db.Single[string](row)
	if db.Missing(err) {
		return asset, false, nil
	}
	_, stored = asset.members.SetString(members, 16)
	return asset, stored, err
}

// Get returns one asset.
func (s Store) Get(ctx context.Context, who api.Principal, ref api.AssetRef) (api.AssetInfo, error) {
	asset, err := s.Open(ctx, who, ref.Asset)
	return asset.AssetInfo, err
}

// Update renames an asset.
func (s Store) Update(ctx context.Context, who api.Principal, request api.AssetPayload[api.AssetChanges]) (api.SavedAsset, error) {
	name := storable(strings.TrimSpace(request.Body.DisplayName))
	if name == "" || len(name) > maxNameBytes {
		return api.SavedAsset{}, exitcode.New(exitcode.Validation, "invalid_name", "An asset's name has 1 to %d bytes.", maxNameBytes).
			WithHint("Give another name.")
	}
	_, err := s.DB.ExecContext(ctx, "UPDATE assets SET display_name = $3 WHERE workspace = $1 AND id = $2", who.Workspace,
		request.Asset, name)
	if err != nil {
		return api.SavedAsset{}, err
	}
	asset, err := s.Get(ctx, who, request.AssetRef)
	return api.SavedAsset{Asset: asset}, err
}

// Delete removes an asset, with the documents of all its versions.
func (s Store) Delete(ctx context.Context, who api.Principal, ref api.AssetRef) (api.None, error) {
	if _, err := s.Open(ctx, who, ref.Asset); err != nil {
		return api.None{}, err
	}
	_, err := s.DB.ExecContext(ctx, "DELETE FROM assets WHERE workspace = $1 AND id = $2", who.Workspace, ref.Asset)
	return api.None{}, err
}

// storable replaces what PostgreSQL refuses in a text.
func storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}
