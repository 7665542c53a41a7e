// Package drafts stores each user's edits of an agent, with their undo history.
package drafts

import (
	"context"
	"encoding/json"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// historyDepth is how many states of a draft undo can reach.
const historyDepth = 100

// Store holds every user's drafts. Callers check that the base revision exists.
type Store struct{ DB *db.DB }

const thisDraft = " WHERE workspace = $1 AND agent = $2 AND author = $3 AND base_revision = $4 "

// draft is one user's draft, as seen through one connection or transaction.
type draft struct {
	db.Querier
	who api.Principal
	ref api.RevisionRef
}

func (d draft) args(more ...any) []any {
	return append([]any{d.who.Workspace, d.ref.Agent, d.who.User, d.ref.Revision}, more...)
}

func (d draft) exec(ctx context.Context, statement string, more ...any) error {
	_, err := d.ExecContext(ctx, statement, d.args(more...)...)
	return err
}

// Get returns the caller's draft, or nil.
func (s Store) Get(ctx context.Context, who api.Principal, ref api.RevisionRef) (*api.Draft, error) {
	return draft{s.DB, who, ref}.read(ctx)
}

func (d draft) read(ctx context.Context) (*api.Draft, error) {
	found := &api.Draft{AgentID: d.ref.Agent, BaseRevision: d.ref.Revision}
	err := d.QueryRowContext(ctx, "SELECT version, head, updated_at, body FROM drafts JOIN draft_snapshots USING (workspace, agent, author, base_revision)"+thisDraft+"AND seq = head",
		d.args()...).Scan(&found.Version, &found.HistoryCursor, &found.UpdatedAt, db.JSON(&found.HeadData))
	if db.Missing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	found.History, err = db.All(ctx, d, func(row db.Row) (snapshot api.DraftSnapshot, err error) {
		err = row.Scan(&snapshot.SeqNo, &snapshot.CreatedAt)
		found.CanUndo = found.CanUndo || snapshot.SeqNo < found.HistoryCursor
		found.CanRedo = snapshot.SeqNo > found.HistoryCursor
		return snapshot, err
	}, "SELECT seq, created_at FROM draft_snapshots"+thisDraft+"ORDER BY seq", d.args()...)
	return found, err
}

// CheckVersion fails unless current, which may be nil, is the version that the caller last saw.
func CheckVersion(ref api.DraftRef, current *api.Draft) error {
	version := 0
	if current != nil {
		version = current.Version
	}
	if ref.IfMatch == nil || *ref.IfMatch == version {
		return nil
	}
	return api.StaleDraft(ref.Agent, *ref.IfMatch, version)
}

// change runs edit on the locked draft, which is nil if there is none yet.
func (s Store) change(ctx context.Context, who api.Principal, ref api.DraftRef, edit func(draft, *api.Draft) error) (api.Draft, error) {
	var result api.Draft
	err := s.DB.Write(ctx, func(tx db.Querier) error {
		d := draft{tx, who, ref.RevisionRef}
		// Writing the row locks it on PostgreSQL, so the version check holds until commit.
		err := d.exec(ctx, `INSERT INTO drafts VALUES ($1, $2, $3, $4, 0, 0, 0)
			ON CONFLICT (workspace, agent, author, base_revision) DO UPDATE SET head = drafts.head`)
		if err != nil {
			return err
		}
		current, err := d.read(ctx)
		if err != nil {
			return err
		}
		if err := CheckVersion(ref, current); err != nil {
			return err
		}
		if err := edit(d, current); err != nil {
			return err
		}
		if current, err = d.read(ctx); current != nil {
			result = *current
		}
		return err
	})
	return result, err
}

func (d draft) moveHead(ctx context.Context, seq int) error {
	return d.exec(ctx, "UPDATE drafts SET version = version + 1, head = $5, updated_at = $6"+thisDraft, seq, db.Now())
}

// add makes body the newest state, in place of any that redo could reach.
func (d draft) add(ctx context.Context, current *api.Draft, body json.RawMessage) error {
	seq := 1
	if current != nil {
		if jsontext.Equal(current.HeadData, body) {
			return nil
		}
		seq = current.HistoryCursor + 1
	}
	if err := d.exec(ctx, "DELETE FROM draft_snapshots"+thisDraft+"AND (seq >= $5 OR seq <= $6)", seq, seq-historyDepth); err != nil {
		return err
	}
	if err := d.snapshot(ctx, seq, body); err != nil {
		return err
	}
	return d.moveHead(ctx, seq)
}

func (d draft) snapshot(ctx context.Context, seq int, body json.RawMessage) error {
	return d.exec(ctx, "INSERT INTO draft_snapshots VALUES ($1, $2, $3, $4, $5, $6, $7)", seq, db.Now(), db.JSON(body))
}

// Put saves a body, which may be unfinished. base is the body that the draft
// forks from, or nil; undo can go back as far as that.
func (s Store) Put(ctx context.Context, who api.Principal, request api.DraftPayload[json.RawMessage], base json.RawMessage) (api.Draft, error) {
	if err := lint.Storable(request.Body); err != nil {
		return api.Draft{}, err
	}
	return s.change(ctx, who, request.DraftRef, func(d draft, current *api.Draft) error {
		if current == nil && base != nil && !jsontext.Equal(base, request.Body) {
			if err := d.snapshot(ctx, 1, base); err != nil {
				return err
			}
			current = &api.Draft{HistoryCursor: 1, HeadData: base}
		}
		return d.add(ctx, current, request.Body)
	})
}

// Undo steps back one state.
func (s Store) Undo(ctx context.Context, who api.Principal, ref api.DraftRef) (api.Draft, error) {
	return s.changeExisting(ctx, who, ref, func(d draft, current *api.Draft) error {
		if !current.CanUndo {
			return exitcode.New(exitcode.Validation, "nothing_to_undo", "The draft of %s has no earlier state.", ref.Agent)
		}
		return d.moveHead(ctx, current.HistoryCursor-1)
	})
}

// Redo takes back an Undo.
func (s Store) Redo(ctx context.Context, who api.Principal, ref api.DraftRef) (api.Draft, error) {
	return s.changeExisting(ctx, who, ref, func(d draft, current *api.Draft) error {
		if !current.CanRedo {
			return exitcode.New(exitcode.Validation, "nothing_to_redo", "The draft of %s has no later state.", ref.Agent)
		}
		return d.moveHead(ctx, current.HistoryCursor+1)
	})
}

// Reset returns to base, as a step that can be undone.
func (s Store) Reset(ctx context.Context, who api.Principal, ref api.DraftRef, base json.RawMessage) (api.Draft, error) {
	return s.changeExisting(ctx, who, ref, func(d draft, current *api.Draft) error {
		if base == nil {
			return api.NotDeployed(ref.Agent).WithHint("There is no revision to reset to. fruxon agents draft discard %s drops the draft.", ref.Agent)
		}
		return d.add(ctx, current, base)
	})
}

// Discard drops the draft and its history.
func (s Store) Discard(ctx context.Context, who api.Principal, ref api.DraftRef) (api.None, error) {
	_, err := s.changeExisting(ctx, who, ref, func(d draft, _ *api.Draft) error {
		if err := d.exec(ctx, "DELETE FROM draft_snapshots"+thisDraft); err != nil {
			return err
		}
		return d.moveHead(ctx, 0)
	})
	return api.None{}, err
}

func (s Store) changeExisting(ctx context.Context, who api.Principal, ref api.DraftRef, edit func(draft, *api.Draft) error) (api.Draft, error) {
	return s.change(ctx, who, ref, func(d draft, current *api.Draft) error {
		if current == nil {
			return exitcode.New(exitcode.NotFound, "draft_not_found", "You have no draft of %s on revision %d.", ref.Agent, ref.Revision).
				WithHint("fruxon agents draft push %s --file FILE makes one.", ref.Agent)
		}
		return edit(d, current)
	})
}

// LatestBase gives the base revision of the draft that the caller changed last, or nil.
func (s Store) LatestBase(ctx context.Context, who api.Principal, agent string) (*int, error) {
	base, err := db.Single[*int](s.DB.QueryRowContext(ctx, "SELECT base_revision FROM drafts WHERE workspace = $1 AND agent = $2 AND author = $3 AND head > 0 ORDER BY updated_at DESC LIMIT 1",
		who.Workspace, agent, who.User))
	if db.Missing(err) {
		return nil, nil
	}
	return base, err
}
