package memories

import (
	"context"
	"strings"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// MaxPerShelf is how many memories one Shelf holds.
const MaxPerShelf = 200

// Shelf is all that one run can reach: an agent's memories of one subject, in one realm.
type Shelf struct {
	Store       Store
	Workspace   string
	Agent       string
	Realm       api.Realm
	Subject     string
	SubjectName string
}

func (s Shelf) where() *db.Conditions {
	where := ofAgent(s.Workspace, s.Agent)
	where.Add("subject = ? AND realm = ?", s.Subject, s.Realm)
	return where
}

// IDOf is the id of the memory with this title, so that a write is safe to repeat.
func (s Shelf) IDOf(title string) string {
	parts := []string{s.Workspace, s.Agent, string(s.Realm), s.Subject, strings.ToLower(strings.TrimSpace(title))}
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte(strings.Join(parts, "\x00"))).String()
}

// Write keeps a note, in place of any with the same title.
func (s Shelf) Write(ctx context.Context, note api.Note) error {
	id, others := s.IDOf(note.Title), s.where()
	others.Add("id <> ?", id)
	if note.Tags == nil {
		note.Tags = []string{}
	}
	return s.Store.DB.Write(ctx, func(tx db.Querier) error {
		var count int
		var newest int64
		if err := tx.QueryRowContext(ctx, "SELECT COUNT(*), COALESCE(MAX(modified_at), 0) FROM memories"+others.SQL(), others.Args...).Scan(&count, &newest); err != nil {
			return err
		}
		if count >= MaxPerShelf {
			return exitcode.New(exitcode.Validation, "memory_full", "The memory is full, at %d entries. Delete one, or replace one by using its title.", MaxPerShelf)
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO memories VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $8)
			ON CONFLICT (workspace, agent, id) DO UPDATE SET subject_name = $6, note = $7, modified_at = $8`,
			s.Workspace, s.Agent, id, s.Realm, s.Subject, db.JSON(s.SubjectName), db.JSON(note), max(db.Now(), newest+1))
		return err
	})
}

// Search returns up to limit of the newest memories that hold every word of text, and whether there are more.
func (s Shelf) Search(ctx context.Context, text string, limit int) (found []api.Memory, more bool, err error) {
	if s.Subject == "" || s.Realm == "" {
		return nil, false, nil // To List, these would mean every subject and realm.
	}
	page, err := s.Store.List(ctx, api.Principal{Workspace: s.Workspace}, api.MemoryQuery{Agent: s.Agent, Subject: s.Subject, Realm: s.Realm, Text: text, Paging: api.Paging{PageSize: limit}})
	return page.Items, page.NextPageToken != "", err
}

// Delete removes a memory, and reports whether the shelf held it.
func (s Shelf) Delete(ctx context.Context, id string) (held bool, err error) {
	if strings.ContainsRune(id, 0) { // PostgreSQL would refuse to look for it.
		return false, nil
	}
	where := s.where()
	where.Add("id = ?", id)
	err = s.Store.DB.Write(ctx, func(tx db.Querier) (err error) {
		held, err = db.Changed(ctx, tx, "DELETE FROM memories"+where.SQL(), where.Args...)
		return err
	})
	return held, err
}
