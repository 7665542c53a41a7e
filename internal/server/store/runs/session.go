package runs

import (
	"cmp"
	"context"
	"database/sql"
	"iter"
	"strconv"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"fruxon/internal/api"
	"fruxon/internal/server/store/db"
)

// Span is the runs of one user, for one of their end users or for none, in a session, up to one of them. Its JSON is a storage format.
type Span struct {
	Agent     string     `json:"agent"`
	User      string     `json:"user"`
	EndUser   string     `json:"endUser,omitempty"`
	Session   string     `json:"session"`
	Origin    api.Origin `json:"origin"`
	LastStart int64      `json:"lastStart"`
	LastRun   string     `json:"lastRun"` // Empty if the session has no run yet.
}

// Prior is an earlier run of a session, as far as it had got. Its JSON is a storage format.
type Prior struct {
	Run     string        `json:"run"`
	Entries int           `json:"entries"`
	Status  api.RunStatus `json:"status,omitempty"` // If it had not completed.
	Masked  bool          `json:"masked,omitempty"` // It is someone else's, so the model sees it without its secrets.
}

// Joining an empty string keeps the planner off the indexes that span all runs of an origin, or of a status.
const inSession = " FROM runs WHERE workspace = $1 AND agent = $2 AND started_by = $3 AND session_id = $4 AND origin || '' = $5 AND end_user = $6 "

func (span Span) args(workspace string, more ...any) []any {
	return append([]any{workspace, span.Agent, span.User, span.Session, span.Origin, span.EndUser}, more...)
}

// Session returns the caller's runs for no end user in one session, oldest first.
func (s Store) Session(ctx context.Context, who api.Principal, agent, session string, origin api.Origin) ([]api.Record, error) {
	if err := s.failAbandoned(ctx, who.Workspace, agent); err != nil {
		return nil, err
	}
	span := Span{Agent: agent, User: who.User, Session: session, Origin: origin}
	return db.All(ctx, s.DB, scanRecord, "SELECT "+recordColumns+inSession+"ORDER BY start_time, id", span.args(who.Workspace)...)
}

// SessionSoFar returns the span of the caller's runs in a session, and the latest that have not completed, newest first.
func (s Store) SessionSoFar(ctx context.Context, who api.Principal, agent, endUser, session string, origin api.Origin) (Span, []Prior, error) {
	const newestFirst = " ORDER BY start_time DESC, id DESC LIMIT "
	span := Span{Agent: agent, User: who.User, EndUser: endUser, Session: session, Origin: origin}
	err := s.DB.QueryRowContext(ctx, "SELECT start_time, id"+inSession+newestFirst+"1", span.args(who.Workspace)...).Scan(&span.LastStart, &span.LastRun)
	if db.Missing(err) {
		return span, nil, nil
	} else if err != nil {
		return span, nil, err
	}
	// A run whose process has died must not be told of as still at work.
	if err := s.failAbandoned(ctx, who.Workspace, agent); err != nil {
		return span, nil, err
	}
	unfinished, err := db.All(ctx, s.DB, func(row db.Row) (prior Prior, err error) {
		err = row.Scan(&prior.Run, &prior.Entries, &prior.Status)
		return prior, err
	}, "SELECT id, last_entry, status"+inSession+"AND status <> 'COMPLETED' AND (start_time, id) <= ($7, $8)"+newestFirst+"32",
		span.args(who.Workspace, span.LastStart, span.LastRun)...)
	return span, unfinished, err
}

// RunJournal is one run's entries, in order.
type RunJournal[Entry any] struct {
	Run     string
	Entries []Entry
}

// Journals yields those of a span, newest first. It reads them in pages that grow, as a reader often needs only the newest.
// They lack the system prompt and the lists of functions.
func Journals[Entry any](ctx context.Context, s Store, workspace string, span Span) iter.Seq2[RunJournal[Entry], error] {
	return func(yield func(RunJournal[Entry], error) bool) {
		before := db.Cursor{Time: span.LastStart, ID: span.LastRun + "0"}
		for size := 64; ; size *= 4 {
			page, last, err := journalsBefore[Entry](ctx, s, workspace, span, before, size)
			if err != nil {
				yield(RunJournal[Entry]{}, err)
				return
			}
			for _, journal := range page {
				if !yield(journal, nil) {
					return
				}
			}
			if len(page) < size {
				return
			}
			before = last
		}
	}
}

func journalsBefore[Entry any](
	ctx context.Context, s Store, workspace string, span Span, before db.Cursor, size int,
) (page []RunJournal[Entry], last db.Cursor, err error) {
	err = s.DB.Retry(ctx, func() (err error) {
		page, last, err = readJournals[Entry](ctx, s, workspace, span, before, size)
		return err
	})
	return page, last, err
}

func readJournals[Entry any](
	ctx context.Context, s Store, workspace string, span Span, before db.Cursor, size int,
) (page []RunJournal[Entry], last db.Cursor, err error) {
	rows, err := s.DB.QueryContext(ctx, `
		SELECT r.start_time, r.id, j.entry
		FROM (SELECT start_time, id`+inSession+`AND (start_time, id) < ($7, $8) ORDER BY start_time DESC, id DESC LIMIT `+strconv.Itoa(size)+`) r
		LEFT JOIN journal j ON j.workspace = $1 AND j.run = r.id
		ORDER BY r.start_time DESC, r.id DESC, j.seq`, span.args(workspace, before.Time, before.ID)...)
	if err != nil {
		return nil, last, err
	}
	defer rows.Close()
	// Decoding takes as long as reading, so another core does it meanwhile.
	queue := make(chan storedEntry, size)
	var decoding errgroup.Group
	decoding.Go(func() (err error) {
		page, err = decodeJournals[Entry](queue)
		return err
	})
	for err == nil && rows.Next() {
		var entry sql.NullString
		if err = rows.Scan(&last.Time, &last.ID, &entry); err == nil {
			queue <- storedEntry{last.ID, entry}
		}
	}
	close(queue)
	undecoded := decoding.Wait()
	return page, last, cmp.Or(err, rows.Err(), undecoded)
}

// storedEntry has no entry if its run has none.
type storedEntry struct {
	run   string
	entry sql.NullString
}

// decodeJournals empties the queue even after a failure, so that its writer never blocks.
func decodeJournals[Entry any](queue <-chan storedEntry) (page []RunJournal[Entry], err error) {
	for stored := range queue {
		if len(page) == 0 || page[len(page)-1].Run != stored.run {
			page = append(page, RunJournal[Entry]{Run: stored.run})
		}
		if err != nil || !stored.entry.Valid {
			continue
		}
		var entry Entry
		err = db.JSON(&entry).Scan(withoutSetUp(stored.entry.String))
		journal := &page[len(page)-1]
		journal.Entries = append(journal.Entries, entry)
	}
	return page, err
}

// withoutSetUp blanks an entry's system prompt and its lists of functions. Every run repeats them, no later
// run reads them, and decoding them would take most of a long session's turn.
func withoutSetUp(entry string) string {
	for _, path := range []string{"prompt.system", "prompt.tools", "offered"} {
		if found := gjson.Get(entry, path); found.Index > 0 {
			entry = entry[:found.Index] + "null" + entry[found.Index+len(found.Raw):]
		}
	}
	return entry
}
