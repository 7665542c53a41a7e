// Package chats keeps the list of each user's sessions of draft runs.
package chats

import (
	"context"
	"strings"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// Store holds every user's chats. Callers check that the agent exists.
type Store struct{ DB *db.DB }

const ownChats = " WHERE workspace = $1 AND agent = $2 AND author = $3 "

// Begin counts a run's prompt. The first names the chat.
func Begin(ctx context.Context, tx db.Querier, who api.Principal, agent, id, name string) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO chats VALUES ($1, $2, $3, $4, $5, 1, 1, $6) ON CONFLICT (workspace, agent, author, id) DO UPDATE SET
		name = CASE WHEN chats.messages = 0 THEN excluded.name ELSE chats.name END, messages = chats.messages + 1, version = chats.version + 1, changed_at = $6`,
		who.Workspace, agent, who.User, id, db.JSON(name), db.Now())
	return err
}

// End notes that a run has ended, with one reply or none.
func End(ctx context.Context, tx db.Querier, who api.Principal, agent, id string, replies int) error {
	_, err := tx.ExecContext(ctx, "UPDATE chats SET messages = messages + $5, version = version + 1, changed_at = $6"+ownChats+"AND id = $4 AND messages > 0",
		who.Workspace, agent, who.User, id, replies, db.Now())
	return err
}

// List returns the caller's chats, the last used first.
func (s Store) List(ctx context.Context, who api.Principal, request api.AgentPage) (api.Page[api.Chat], error) {
	after := db.ParseCursor(request.PageToken)
	found, err := db.All(ctx, s.DB, func(row db.Row) (chat api.Chat, err error) {
		err = row.Scan(&chat.ID, db.JSON(&chat.Name), &chat.MessagesCount, &chat.LastMessageCreatedAt)
		return chat, err
	}, "SELECT id, name, messages, changed_at FROM chats"+ownChats+"AND messages > 0 AND (changed_at, id) < ($4, $5) ORDER BY changed_at DESC, id DESC LIMIT $6",
		who.Workspace, request.Agent, who.User, after.Time, after.ID, request.Size()+1)
	return api.NewPage(found, request.Paging, func(last api.Chat) string { return db.Cursor{Time: last.LastMessageCreatedAt, ID: last.ID}.Token() }), err
}

// NotFound is the failure of naming a chat that the caller does not have.
func NotFound(ref api.ChatRef) error {
	return exitcode.New(exitcode.NotFound, "chat_not_found", "You have no test chat %q with %s.", ref.Chat, ref.Agent).WithHint("fruxon agents tests list %s shows yours.", ref.Agent)
}

// Delete empties a chat.
func Delete(ctx context.Context, tx db.Querier, who api.Principal, ref api.ChatRef) error {
	deleted, err := db.Changed(ctx, tx, `UPDATE chats SET name = '""', messages = 0, version = version + 1, changed_at = $5`+ownChats+"AND id = $4 AND messages > 0",
		who.Workspace, ref.Agent, who.User, ref.Chat, db.Now())
	if err == nil && !deleted {
		return NotFound(ref)
	}
	return err
}

// Recount names and counts a chat anew, once some of its runs are deleted.
func Recount(ctx context.Context, tx db.Querier, who api.Principal, ref api.ChatRef, name string, messages int) error {
	const change = "UPDATE chats SET name = $5, messages = $6, version = version + 1, changed_at = $7"
	_, err := tx.ExecContext(ctx, change+ownChats+"AND id = $4 AND messages > 0",
		who.Workspace, ref.Agent, who.User, ref.Chat, db.JSON(name), messages, db.Now())
	return err
}

// Watch emits an event for each change to the caller's chats, until ctx ends.
func (s Store) Watch(ctx context.Context, who api.Principal, ref api.AgentRef, emit func(api.Event) error) error {
	// A write is stamped before it commits, so each look reaches back further than a commit takes.
	const pollEvery, overlapMs = 100 * time.Millisecond, 15_000
	type change struct {
		id                string
		version, messages int
	}
	var seen map[change]bool
	for since := db.Now(); ; {
		looked := db.Now()
		recent, err := db.All(ctx, s.DB, func(row db.Row) (c change, err error) {
			err = row.Scan(&c.id, &c.version, &c.messages)
			return c, err
		}, "SELECT id, version, messages FROM chats"+ownChats+"AND changed_at > $4 ORDER BY changed_at", who.Workspace, ref.Agent, who.User, since-overlapMs)
		if err == nil && seen == nil {
			err = emit(api.NewEvent(api.ChatEvent{ChangeKind: "sync"}))
		}
		current := map[change]bool{}
		for _, c := range recent {
			if current[c] = true; err == nil && seen != nil && !seen[c] {
				event := api.ChatEvent{ConversationID: c.id, ChangeKind: "UPDATED"}
				if c.messages == 0 {
					event.ChangeKind = "DELETED"
				}
				err = emit(api.NewEvent(event))
			}
		}
		if err == nil {
			seen, since, err = current, looked, db.Pause(ctx, pollEvery)
		}
		if err != nil {
			return err
		}
	}
}

// Name is what a chat, or a topic, that begins with this prompt is called.
func Name(prompt string) string {
	const longest = 60
	words := strings.Fields(prompt[:min(len(prompt), 4*longest)])
	name := []rune(strings.Join(words, " "))
	return string(name[:min(len(name), longest)])
}
