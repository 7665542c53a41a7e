package triggers

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"time"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/server/store/db"
)

// ErrClaimed says that an event has started an agent already, or is over.
var ErrClaimed = errors.New("the event has been handled already")

// EventID is the same for every process that meets one occasion of a trigger.
func EventID(trigger, occasion string) string {
	return uuid.NewHash(sha256.New(), uuid.Nil, []byte(trigger+"/"+occasion), 8).String()
}

// Claim ties a run to an event, in the transaction that starts it. It fails with ErrClaimed for all but the first.
func Claim(ctx context.Context, tx db.Querier, workspace string, event api.TriggerEvent, started api.Record) error {
	// The update that changes nothing holds the row, and counts only an event that is still open.
	open, err := db.Changed(ctx, tx, `INSERT INTO trigger_events VALUES ($1, $2, $3, FALSE, $4, $5)
		ON CONFLICT (workspace, trigger_id, id) DO UPDATE SET settled = FALSE WHERE NOT trigger_events.settled`, workspace, event.TriggerID, event.ID, event.CreatedAt, db.JSON(event))
	if err != nil || !open {
		return cmp.Or(err, ErrClaimed)
	}
	first, err := db.Changed(ctx, tx, "INSERT INTO trigger_runs VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING", workspace, event.TriggerID, event.ID, started.AgentID, started.ID)
	if err != nil || !first {
		return cmp.Or(err, ErrClaimed)
	}
	_, err = tx.ExecContext(ctx, "UPDATE triggers SET fired_at = $3 WHERE workspace = $1 AND id = $2", workspace, event.TriggerID, started.StartTime)
	return err
}

// Settle records how an event ended; after that it starts nothing. It reports whether the event was still open.
func (s Store) Settle(ctx context.Context, workspace string, event api.TriggerEvent) (bool, error) {
	event.Runs, event.FiredAgentIDs = nil, nil
	open, err := db.Changed(ctx, s.DB, `INSERT INTO trigger_events VALUES ($1, $2, $3, TRUE, $4, $5)
		ON CONFLICT (workspace, trigger_id, id) DO UPDATE SET settled = TRUE, content = $5 WHERE NOT trigger_events.settled`, workspace, event.TriggerID, event.ID, event.CreatedAt, db.JSON(event))
	return open, err
}

// Events returns a page of a trigger's events, newest first.
func (s Store) Events(ctx context.Context, who api.Principal, request api.TriggerEventsRequest) (page api.Page[api.TriggerEvent], err error) {
	found, err := s.Get(ctx, who, api.TriggerRef{Trigger: request.Trigger})
	if err != nil {
		return page, err
	}
	request.PageSize = cmp.Or(request.PageSize, request.Limit)
	from := db.ParseCursor(request.PageToken)
	if request.Before > 0 && request.PageToken == "" {
		from = db.Cursor{Time: request.Before}
	}
	events, err := db.All(ctx, s.DB, func(row db.Row) (event api.TriggerEvent, err error) {
		err = row.Scan(db.JSON(&event), &event.CreatedAt)
		return event, err
	}, "SELECT content, created_at FROM trigger_events WHERE workspace = $1 AND trigger_id = $2 AND (created_at, id) < ($3, $4) ORDER BY created_at DESC, id DESC LIMIT $5",
		who.Workspace, found.ID, from.Time, from.ID, request.Size()+1)
	for i := 0; i < len(events) && err == nil; i++ {
		event := &events[i]
		event.FiredAgentIDs = []string{}
		event.Runs, err = db.All(ctx, s.DB, func(row db.Row) (run api.TriggerRun, err error) {
			err = row.Scan(&run.AgentID, &run.RecordID)
			event.FiredAgentIDs = append(event.FiredAgentIDs, run.AgentID)
			return run, err
		}, "SELECT agent, run FROM trigger_runs WHERE workspace = $1 AND trigger_id = $2 AND event = $3 ORDER BY agent", who.Workspace, found.ID, event.ID)
	}
	return api.NewPage(events, request.Paging, func(last api.TriggerEvent) string { return db.Cursor{Time: last.CreatedAt, ID: last.ID}.Token() }), err
}

// Due is a schedule whose instant has come.
type Due struct {
	Workspace, Trigger string
	At                 int64
}

// Due lists them, in every workspace.
func (s Store) Due(ctx context.Context, now time.Time) ([]Due, error) {
	return db.All(ctx, s.DB, func(row db.Row) (due Due, err error) {
		err = row.Scan(&due.Workspace, &due.Trigger, &due.At)
		return due, err
	}, "SELECT workspace, id, next_at FROM triggers WHERE next_at <= $1 ORDER BY next_at", now.UnixMilli())
}

// Advance moves a schedule to its first instant after now, unless it has been moved already.
func (s Store) Advance(ctx context.Context, due Due, settings api.TriggerSettings, now time.Time) error {
	_, err := s.DB.ExecContext(ctx, "UPDATE triggers SET next_at = $4 WHERE workspace = $1 AND id = $2 AND next_at = $3",
		due.Workspace, due.Trigger, due.At, nextInstant(settings, time.UnixMilli(due.At), now))
	return err
}
