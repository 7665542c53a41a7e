package assets

import (
	"context"
	"path"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// contentType does not use the mime package's table, which differs between machines.
func contentType(name string) string {
	switch strings.ToLower(path.Ext(name)) {
	case ".md", ".markdown", ".mdx":
		return "text/markdown"
	case ".html", ".htm":
		return "text/html"
	case ".csv":
		return "text/csv"
	case ".pdf":
		return "application/pdf"
	}
	return "text/plain"
}

// Documents lists those of an asset's current version, by name.
func (s Store) Documents(ctx context.Context, who api.Principal, query api.DocumentQuery) (page api.Page[api.AssetDocument], err error) {
	asset, err := s.Open(ctx, who, query.Asset)
	if err != nil {
		return page, err
	}
	rows, err := s.DB.QueryContext(ctx, `SELECT number, id, name, size, chunks, problem, created_at FROM asset_documents
		WHERE asset = $1 AND name > $2 ORDER BY name`, asset.number, query.PageToken)
	if err != nil {
		return page, err
	}
	defer rows.Close()
	found := []api.AssetDocument{}
	for len(found) <= query.Size() && rows.Next() {
		var number int64
		d := api.AssetDocument{Status: api.Indexed}
		if err := rows.Scan(&number, &d.ID, &d.FileName, &d.FileSize, &d.ChunkCount, &d.ErrorMessage, &d.CreatedAt); err != nil {
			return page, err
		}
		if d.ErrorMessage != "" {
			d.Status = api.IndexFailed
		}
		// The name is matched here, as the two databases fold letter case differently.
		if asset.has(number) && strings.Contains(strings.ToLower(d.FileName), strings.ToLower(query.Name)) {
			d.ContentType = contentType(d.FileName)
			found = append(found, d)
		}
	}
	return api.NewPage(found, query.Paging, func(last api.AssetDocument) string { return last.FileName }), rows.Err()
}

// Knowledge tells a client which of an agent's files it need not send.
func (s Store) Knowledge(ctx context.Context, who api.Principal, query api.KnowledgeQuery) (api.StoredKnowledge, error) {
	stored := api.StoredKnowledge{Files: []api.StoredFile{}}
	asset, err := s.Open(ctx, who, api.KnowledgeAsset(query.Agent))
	if exitcode.Is(err, exitcode.NotFound) {
		return stored, nil
	}
	if err != nil {
		return stored, err
	}
	if _, stored.HasVersion, err = s.At(ctx, asset, query.Version); err != nil {
		return stored, err
	}
	stored.Files, err = db.All(ctx, s.DB, func(row db.Row) (file api.StoredFile, err error) {
		var number int64
		err = row.Scan(&number, &file.Name, &file.Digest, &file.Failed)
		file.Past = !asset.has(number)
		return file, err
	}, "SELECT number, name, digest, problem <> '' FROM asset_documents WHERE asset = $1", asset.number)
	return stored, err
}

// Read returns up to count passages of a document, in order, from the one with this index.
func (s Store) Read(ctx context.Context, among []Asset, document string, from, count int) ([]api.Hit, error) {
	for _, asset := range among {
		var number, chunks int64
		row := s.DB.QueryRowContext(ctx, "SELECT number, chunks FROM asset_documents WHERE asset = $1 AND id = $2", asset.number,
			storable(document))
		err := row.Scan(&number, &chunks)
		if db.Missing(err) || err == nil && !asset.has(number) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if from < 0 || int64(from) >= chunks {
			return nil, exitcode.New(exitcode.Validation, "chunk_not_found", "The document has %d chunks, counted from 0.", chunks)
		}
		last := min(int64(from+count), chunks) - 1
		return s.passages(ctx, chunkID(asset.number, number, int64(from)), chunkID(asset.number, number, last))
	}
	return nil, exitcode.New(exitcode.NotFound, "document_not_found", "There is no document with the id %.100q.", document)
}
