package assets

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

const (
	defaultHits   = 5
	maxHits       = 100
	maxQueryBytes = 4000
)

const rankOnSQLite = `SELECT rowid, -bm25(asset_words) AS score FROM asset_words
	WHERE asset_words MATCH $1 AND rowid >= $2 AND rowid < $3 ORDER BY score DESC, rowid LIMIT $4`

// ts_rank knows nothing of how rare a word is, so each word is ranked alone and then weighed.
const rankOnPostgres = `WITH terms AS (SELECT DISTINCT plainto_tsquery('english', word) AS term FROM unnest(string_to_array($1, ' ')) word),
	matches AS (SELECT id, ts_rank(words, term, 1) AS rank, COUNT(*) OVER (PARTITION BY term) AS holders
		FROM terms JOIN asset_words ON words @@ term WHERE id >= $2 AND id < $3)
	SELECT id, SUM(rank * ln((1 + (SELECT COUNT(*) FROM asset_words WHERE id >= $2 AND id < $3)::float8) / (holders + 0.5))) AS score
	FROM matches GROUP BY id ORDER BY score DESC, id LIMIT $4`

type match struct {
	chunk int64
	score float64
}

// SearchOne answers a question to one asset's current version.
func (s Store) SearchOne(ctx context.Context, who api.Principal, request api.AssetPayload[api.Search]) (api.Hits, error) {
	asset, err := s.Open(ctx, who, request.Asset)
	if err != nil {
		return api.Hits{}, err
	}
	hits, err := s.Search(ctx, []Asset{asset}, request.Body)
	return api.Hits{Results: hits}, err
}

// Search returns the passages that have any of a question's words, best first.
func (s Store) Search(ctx context.Context, among []Asset, search api.Search) ([]api.Hit, error) {
	if err := checkSearch(search); err != nil {
		return nil, err
	}
	hits, count := []api.Hit{}, cmp.Or(search.TopK, defaultHits)
	terms := slices.Compact(slices.Sorted(slices.Values(words(search.Query))))
	if len(terms) == 0 {
		return hits, nil
	}
	var best []match
	for _, asset := range among {
		found, err := s.rank(ctx, asset, terms, count)
		if err != nil {
			return nil, err
		}
		best = append(best, found...)
	}
	slices.SortStableFunc(best, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	for _, match := range best[:min(count, len(best))] {
		score := match.score / best[0].score
		if score < search.ScoreThreshold {
			break
		}
		found, err := s.passages(ctx, match.chunk, match.chunk)
		if err != nil {
			return nil, err
		}
		for _, hit := range found { // There is none if the asset has just been deleted.
			hit.Score = score
			hits = append(hits, hit)
		}
	}
	return hits, nil
}

func checkSearch(search api.Search) error {
	switch mode := strings.ToUpper(search.SearchMode); {
	case strings.TrimSpace(search.Query) == "" || len(search.Query) > maxQueryBytes:
		return exitcode.New(exitcode.Validation, "invalid_query", "A query has 1 to %d bytes.", maxQueryBytes).
			WithHint("Ask in a sentence or a few words.")
	case search.TopK < 0 || search.TopK > maxHits:
		return exitcode.New(exitcode.Validation, "invalid_query", "A search gives 1 to %d hits.", maxHits).
			WithHint("Ask for a number in that range.")
	case !(search.ScoreThreshold >= 0 && search.ScoreThreshold <= 1):
		return exitcode.New(exitcode.Validation, "invalid_query", "A score is between 0 and 1.").WithHint("Give a threshold in that range.")
	case mode != "" && mode != "HYBRID" && mode != "FULL_TEXT":
		return exitcode.New(exitcode.Validation, "unsupported_capability", "Our engine searches by words, and has no mode %.40q.",
			search.SearchMode).
			WithHint("Leave the mode out.")
	}
	return nil
}

// rank asks for more until it has enough, as the index also holds the documents of the asset's other versions.
func (s Store) rank(ctx context.Context, asset Asset, terms []string, count int) ([]match, error) {
	// A term has only letters and digits, so none can end its quotes.
	question := s.DB.Choose(`"`+strings.Join(terms, `" OR "`)+`"`, strings.Join(terms, " "))
	const spare = 8
	for limit := count * spare; ; limit *= spare {
		found, err := db.All(ctx, s.DB, func(row db.Row) (m match, err error) {
			err = row.Scan(&m.chunk, &m.score)
			return m, err
		}, s.DB.Choose(rankOnSQLite, rankOnPostgres), question, chunkID(asset.number, 0, 0), chunkID(asset.number+1, 0, 0), limit)
		exhausted := len(found) < limit
		found = slices.DeleteFunc(found, func(m match) bool { return !asset.has(documentOf(m.chunk)) })
		if err != nil || exhausted || len(found) >= count {
			return found, err
		}
	}
}

// passages reads a range of one document's chunks.
func (s Store) passages(ctx context.Context, first, last int64) ([]api.Hit, error) {
	return db.All(ctx, s.DB, func(row db.Row) (hit api.Hit, err error) {
		var id int64
		err = row.Scan(&id, &hit.HeadingPath, &hit.Page, &hit.Content, &hit.DocumentID, &hit.Source, &hit.TotalChunks)
		hit.ChunkIndex = int(id & (1<<chunkBits - 1))
		hit.ChunkID, hit.SourceLabel = fmt.Sprintf("%s-%d", hit.DocumentID, hit.ChunkIndex), hit.Source
		if hit.Page > 0 {
			hit.SourceLabel += fmt.Sprintf(", page %d", hit.Page)
		}
		if hit.HeadingPath != "" {
			hit.SourceLabel += ": " + hit.HeadingPath
		}
		return hit, err
	}, `SELECT c.id, c.heading, c.page, c.content, d.id, d.name, d.chunks FROM asset_chunks c, asset_documents d
		WHERE c.id BETWEEN $1 AND $2 AND d.asset = $3 AND d.number = $4 ORDER BY c.id`,
		first, last, first>>(chunkBits+documentBits), documentOf(first))
}
