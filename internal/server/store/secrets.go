package store

import (
	"context"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/server/store/db"
)

// SecretParameters names those that any revision or draft of an agent calls secret. A later body cannot unmask what was given to an earlier one.
func (s *All) SecretParameters(ctx context.Context, who api.Principal, agent string) ([]string, error) {
	const mayHaveOne = " WHERE workspace = $1 AND agent = $2 AND LOWER(body) LIKE '%\"secret\"%'"
	names, err := db.All(ctx, s.DB, func(row db.Row) (names []string, err error) {
		text, err := db.Single[string](row)
		body, _ := api.ParseBody([]byte(text)) // A draft need not parse.
		for _, parameter := range body.ParametersMetadata {
			if parameter.Secret {
				names = append(names, parameter.Name)
			}
		}
		return names, err
	}, "SELECT body FROM revisions"+mayHaveOne+" UNION ALL SELECT body FROM draft_snapshots"+mayHaveOne, who.Workspace, agent)
	return slices.Concat(names...), err
}
