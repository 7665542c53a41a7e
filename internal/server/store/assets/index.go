package assets

import (
	"context"
	"math/big"
	"path"
	"strings"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// A chunk's id holds three numbers, so that an asset is one range of the index, and a hit names its document without a join.
const (
	chunkBits    = 18
	documentBits = 22
	maxNameBytes = 1024
)

func chunkID(asset, document, index int64) int64 {
	return (asset<<documentBits|document)<<chunkBits | index
}

func documentOf(chunk int64) int64 { return chunk >> chunkBits & (1<<documentBits - 1) }

// documentID is the same in every workspace, so that recording again changes nothing that did not change.
func documentID(file api.KnowledgeFile) string {
	return api.Digest([]byte(file.Name + "\x00" + file.Digest))[:16]
}

// Create makes an asset of one document.
func (s Store) Create(ctx context.Context, who api.Principal, document api.NewDocument) (api.AssetInfo, error) {
	id := uuid.NewString()
	err := s.write(ctx, who, api.AssetInfo{ID: id, DisplayName: storable(document.Name)}, func(w *writer) error {
		if err := w.add(ctx, []api.NewDocument{document}); err != nil {
			return err
		}
		return w.addVersion(ctx, []api.KnowledgeFile{document.KnowledgeFile})
	})
	if err != nil {
		return api.AssetInfo{}, err
	}
	return s.Get(ctx, who, api.AssetRef{Asset: id})
}

func ofAgent(agent string) api.AssetInfo {
	return api.AssetInfo{ID: api.KnowledgeAsset(agent), AgentID: agent, DisplayName: "Knowledge of " + agent}
}

// AddKnowledge stores documents of an agent, which the caller has found to exist.
func (s Store) AddKnowledge(ctx context.Context, who api.Principal, request api.AgentPayload[[]api.NewDocument]) (api.None, error) {
	return api.None{}, s.write(ctx, who, ofAgent(request.Agent), func(w *writer) error { return w.add(ctx, request.Body) })
}

// AddKnowledgeVersion makes stored documents a version of an agent's asset.
func (s Store) AddKnowledgeVersion(
	ctx context.Context, who api.Principal, request api.AgentPayload[[]api.KnowledgeFile],
) (api.None, error) {
	return api.None{}, s.write(ctx, who, ofAgent(request.Agent), func(w *writer) error { return w.addVersion(ctx, request.Body) })
}

// writer is a transaction that holds an asset's row, so that no other numbers its documents meanwhile.
type writer struct {
	database         *db.DB
	tx               db.Querier
	asset, documents int64
}

// write makes the asset if it is new.
func (s Store) write(ctx context.Context, who api.Principal, asset api.AssetInfo, change func(*writer) error) error {
	return s.DB.Write(ctx, func(tx db.Querier) error {
		w := &writer{database: s.DB, tx: tx}
		for {
			err := tx.QueryRowContext(ctx, "UPDATE assets SET documents = documents WHERE workspace = $1 AND id = $2 RETURNING number, documents",
				who.Workspace, asset.ID).Scan(&w.asset, &w.documents)
			if err == nil {
				return change(w)
			}
			if !db.Missing(err) {
				return err
			}
			// If another transaction takes the number first, the next round takes the one after it.
			_, err = tx.ExecContext(ctx, `INSERT INTO assets VALUES ((SELECT COALESCE(MAX(number), 0) + 1 FROM assets), $1, $2, NULLIF($3, ''), $4, '', 0, $5)
				ON CONFLICT DO NOTHING`, who.Workspace, asset.ID, asset.AgentID, asset.DisplayName, who.User)
			if err != nil {
				return err
			}
		}
	})
}

func check(document api.NewDocument) error {
	name := document.Name
	if name == "" || len(name) > maxNameBytes || storable(name) != name || len(document.Digest) > maxNameBytes {
		return exitcode.New(exitcode.Validation, "invalid_name", "%.100q cannot be a document's name.", name).
			WithHint("Rename the file, in at most %d bytes of UTF-8.", maxNameBytes)
	}
	if len(document.Chunks) > 1<<chunkBits {
		return exitcode.New(exitcode.Validation, "document_too_large", "%s has more than %d passages.", name, 1<<chunkBits).WithHint("Split it.")
	}
	return nil
}

// add never changes a document that has been indexed, as a deployed revision may have it.
func (w *writer) add(ctx context.Context, documents []api.NewDocument) error {
	type entry struct {
		id    int64
		words string
	}
	var entries []entry
	for _, document := range documents {
		number, err := w.addDocument(ctx, document)
		if db.Missing(err) {
			continue
		}
		if err != nil {
			return err
		}
		title := strings.TrimSuffix(path.Base(document.Name), path.Ext(document.Name))
		for index, chunk := range document.Chunks {
			id := chunkID(w.asset, number, int64(index))
			_, err := w.tx.ExecContext(ctx, "INSERT INTO asset_chunks VALUES ($1, $2, $3, $4, $5)",
				id, storable(chunk.HeadingPath), chunk.Page, storable(chunk.Content), w.asset)
			if err != nil {
				return err
			}
			entries = append(entries, entry{id, strings.Join(words(title+"\n"+chunk.HeadingPath+"\n"+chunk.Content), " ")})
		}
	}
	// These come last and together, as FTS5 writes out what it holds whenever another statement may need undoing.
	insert := w.database.Choose("INSERT INTO asset_words (rowid, words) VALUES ($1, $2)",
		"INSERT INTO asset_words VALUES ($1, to_tsvector('english', $2))")
	for _, entry := range entries {
		if _, err := w.tx.ExecContext(ctx, insert, entry.id, entry.words); err != nil {
			return err
		}
	}
	_, err := w.tx.ExecContext(ctx, "UPDATE assets SET documents = $2 WHERE number = $1", w.asset, w.documents)
	return err
}

// addDocument returns the document's number, or no row if it has been indexed before.
func (w *writer) addDocument(ctx context.Context, document api.NewDocument) (int64, error) {
	if err := check(document); err != nil {
		return 0, err
	}
	if w.documents >= 1<<documentBits {
		return 0, exitcode.New(exitcode.Validation, "asset_full", "The asset has had %d documents, in all its versions.", w.documents).
			WithHint("Delete it with fruxon assets delete, and apply again.")
	}
	problem := storable(document.Problem)
	if len(document.Chunks) > 0 {
		problem = ""
	}
	number, err := db.Single[int64](w.tx.QueryRowContext(ctx, `INSERT INTO asset_documents VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (asset, id) DO UPDATE SET chunks = excluded.chunks, problem = excluded.problem WHERE asset_documents.problem <> ''
		RETURNING number`,
		w.asset, w.documents, documentID(document.KnowledgeFile), document.Name, storable(document.Digest), document.Size,
		len(document.Chunks), problem, db.Now()))
	if err == nil && number == w.documents {
		w.documents++
	}
	return number, err
}

func (w *writer) addVersion(ctx context.Context, files []api.KnowledgeFile) error {
	numbers := map[string]int{}
	_, err := db.All(ctx, w.tx, func(row db.Row) (api.None, error) {
		var id string
		var number int
		err := row.Scan(&id, &number)
		numbers[id] = number
		return api.None{}, err
	}, "SELECT id, number FROM asset_documents WHERE asset = $1", w.asset)
	if err != nil {
		return err
	}
	members := new(big.Int)
	for _, file := range files {
		number, stored := numbers[documentID(file)]
		if !stored {
			return exitcode.New(exitcode.Conflict, "document_not_stored", "The document %.100q has not been stored.", file.Name).
				WithHint("The asset may have been deleted meanwhile. Run the command again.")
		}
		members.SetBit(members, number, 1)
	}
	version := api.KnowledgeVersion(files)
	_, err = w.tx.ExecContext(ctx, "INSERT INTO asset_versions VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", w.asset, version,
		members.Text(16))
	if err != nil {
		return err
	}
	_, err = w.tx.ExecContext(ctx, "UPDATE assets SET newest = $2 WHERE number = $1", w.asset, version)
	return err
}
