// Package memories stores what agents remember.
package memories

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// Store holds every workspace's memories. Callers check that the agent exists.
type Store struct {
	DB *db.DB
}

func ofAgent(workspace, agent string) *db.Conditions {
	where := &db.Conditions{}
	where.Add("workspace = ? AND agent = ?", workspace, agent)
	return where
}

func (s Store) find(ctx context.Context, where *db.Conditions, limit int) ([]api.Memory, error) {
	return db.All(ctx, s.DB, func(row db.Row) (api.Memory, error) {
		m := api.Memory{Scope: api.SubjectScope}
		err := row.Scan(&m.ID, &m.Realm, &m.Subject, db.JSON(&m.SubjectName), db.JSON(&m.Note), &m.CreatedAt, &m.ModifiedAt)
		return m, err
	}, "SELECT id, realm, subject, subject_name, note, created_at, modified_at FROM memories"+where.SQL()+"ORDER BY modified_at DESC, id DESC LIMIT "+strconv.Itoa(limit), where.Args...)
}

// mentions reports whether a note holds every word of text, in any letter case.
func mentions(note api.Note, text string) bool {
	whole := strings.ToLower(strings.Join(append([]string{note.Title, note.Content}, note.Tags...), "\n"))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(text)), func(word string) bool { return !strings.Contains(whole, word) })
}

func cursorOf(memory api.Memory) db.Cursor { return db.Cursor{Time: memory.ModifiedAt, ID: memory.ID} }

// List returns memories, the last written first. The query's subject is a key, not a name.
func (s Store) List(ctx context.Context, who api.Principal, query api.MemoryQuery) (api.Page[api.Memory], error) {
	matches, batch := []api.Memory{}, query.Size()+1
	if query.Scope != "" && query.Scope != api.SubjectScope {
		return api.Page[api.Memory]{Items: matches}, nil
	}
	// Text is matched here, as the two databases fold letter case differently.
	for before := db.ParseCursor(query.PageToken); len(matches) < batch; {
		where := ofAgent(who.Workspace, query.Agent)
		where.AddIfSet("subject = ?", query.Subject)
		where.AddIfSet("realm = ?", string(query.Realm))
		where.Add("(modified_at, id) < (?, ?)", before.Time, before.ID)
		found, err := s.find(ctx, where, batch)
		if err != nil {
			return api.Page[api.Memory]{}, err
		}
		for _, memory := range found {
			if before = cursorOf(memory); mentions(memory.Note, query.Text) {
				matches = append(matches, memory)
			}
		}
		if len(found) < batch {
			break
		}
	}
	return api.NewPage(matches, query.Paging, func(last api.Memory) string { return cursorOf(last).Token() }), nil
}

// Get returns one memory.
func (s Store) Get(ctx context.Context, who api.Principal, ref api.MemoryRef) (api.Memory, error) {
	where := ofAgent(who.Workspace, ref.Agent)
	where.Add("id = ?", ref.Memory)
	found, err := s.find(ctx, where, 1)
	if err != nil {
		return api.Memory{}, err
	}
	if len(found) == 0 {
		return api.Memory{}, exitcode.New(exitcode.NotFound, "memory_not_found", "The agent %s has no memory %q.", ref.Agent, ref.Memory).
			WithHint("fruxon agents memory list %s shows them.", ref.Agent)
	}
	return found[0], nil
}

// Subjects counts an agent's memories of each subject, which has the name that it last wrote under.
func (s Store) Subjects(ctx context.Context, who api.Principal, ref api.AgentRef) (api.MemorySubjects, error) {
	subjects, err := db.All(ctx, s.DB, func(row db.Row) (subject api.MemorySubject, err error) {
		err = row.Scan(&subject.Subject, &subject.Count, db.JSON(&subject.DisplayName))
		return subject, err
	}, `SELECT subject, COUNT(*), (SELECT subject_name FROM memories WHERE workspace = $1 AND agent = $2 AND subject = m.subject ORDER BY modified_at DESC LIMIT 1)
		FROM memories m WHERE workspace = $1 AND agent = $2 GROUP BY subject ORDER BY COUNT(*) DESC, subject`, who.Workspace, ref.Agent)
	counted := api.MemorySubjects{Subjects: subjects, PeopleCount: len(subjects)}
	for _, subject := range subjects {
		counted.PerPersonCount += subject.Count
	}
	return counted, err
}

// Forget erases all that an agent remembers of the subject with this key, in every realm.
func (s Store) Forget(ctx context.Context, who api.Principal, agent, subject string) (api.Forgotten, error) {
	where := ofAgent(who.Workspace, agent)
	where.Add("subject = ?", subject)
	count, err := s.DB.Erase(ctx, "memories", where)
	return api.Forgotten{Subject: subject, DeletedCount: count}, err
}

// ForgetEndUser erases what every agent remembers of an end user, as their advisor too.
func (s Store) ForgetEndUser(ctx context.Context, workspace string, person api.EndUser) (int64, error) {
	subject := api.EndUserSubject(person.StartedBy, person.UserID)
	advised := api.AdvisorSubject("", subject) // Each advisor's subject begins so.
	where := &db.Conditions{}
	where.Add("workspace = ? AND (subject = ? OR SUBSTR(subject, 1, "+strconv.Itoa(len(advised))+") = ?)", workspace, subject, advised)
	return s.DB.Erase(ctx, "memories", where)
}
