package wire

import (
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
)

// maxPages stops a server whose list never ends.
const maxPages = 1000

type modelPage struct {
	Data []struct {
		ID string `json:"id"`
	} `json:"data"`
	HasMore bool            `json:"has_more"`
	Error   json.RawMessage `json:"error"`
}

// Models returns the sorted ids on every page of a model list. cursor is the
// query parameter that takes the last id of the page before.
func (s Service) Models(ctx context.Context, path, cursor string) ([]string, error) {
	ids := map[string]bool{}
	query := url.Values{}
	for range maxPages {
		var page modelPage
		if err := s.Get(ctx, path, query, &page); err != nil {
			return nil, err
		}
		if Present(page.Error) {
			return nil, s.Reported(page.Error)
		}
		known := len(ids)
		for _, entry := range page.Data {
			ids[entry.ID] = true
			query.Set(cursor, entry.ID)
		}
		if !page.HasMore {
			return slices.Sorted(maps.Keys(ids)), nil
		}
		if len(ids) == known {
			break
		}
	}
	return nil, s.Failed("sent a list of models that does not end")
}

// Present reports whether an optional JSON field holds a value.
func Present(field json.RawMessage) bool {
	return len(field) > 0 && string(field) != "null"
}
