package receipts

import (
	"context"
	"encoding/json"

	"fruxon/internal/api"
	"fruxon/internal/server/store/db"
)

// Release frees a key whose answer is still this body or failure, so that its request is made again.
// Of several repeats that release it, only one can then claim it.
func (s Store) Release(ctx context.Context, who api.Principal, key string, body json.RawMessage, failure error) error {
	return s.DB.Write(ctx, func(tx db.Querier) error {
		_, err := tx.ExecContext(ctx, "DELETE FROM receipts WHERE workspace = $1 AND key_id = $2 AND id = $3 AND answer = $4",
			who.Workspace, who.KeyID, sign(key, nil), db.JSON(keepable(body, failure)))
		return err
	})
}
