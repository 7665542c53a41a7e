// Package topics stores what was said in each conversation with an agent.
package topics

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

const idleAfter = 24 * time.Hour

// Store holds every workspace's topics. Callers check that the agent exists.
type Store struct{ DB *db.DB }

// idOf gives each user's session, of each origin and end user, one topic.
func idOf(who api.Principal, run api.Record) string {
	parts := []string{who.Workspace, who.User, run.AgentID, string(run.Origin), run.SessionID}
	if run.UserID != "" {
		parts = append(parts, run.UserID)
	}
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte(strings.Join(parts, "\x00"))).String()
}

// Begin keeps the message that starts a run. The first of a session opens its topic, which topic describes.
func Begin(ctx context.Context, tx db.Querier, who api.Principal, run api.Record, topic api.Topic, text string) error {
	id := idOf(who, run)
	opened, err := db.Changed(ctx, tx, "INSERT INTO topics VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $9) ON CONFLICT DO NOTHING",
		who.Workspace, id, run.AgentID, run.Origin, who.User, topic.ParticipantID, db.JSON(topic.Goal), topic.IsSandbox, run.StartTime)
	if err != nil {
		return err
	}
	if !opened {
		return Say(ctx, tx, who, run, "user", text)
	}
	return addMessage(ctx, tx, who.Workspace, id, run, api.Message{Role: "user", Content: text, CreatedAt: run.StartTime})
}

// Say adds a message to a run's topic, unless that has been deleted.
func Say(ctx context.Context, tx db.Querier, who api.Principal, run api.Record, role, text string) error {
	topic, message := idOf(who, run), api.Message{Role: role, Content: text, CreatedAt: db.Now()}
	// The update also locks the topic, so that two messages never take one place.
	exists, err := db.Changed(ctx, tx, "UPDATE topics SET active_at = $3 WHERE workspace = $1 AND id = $2", who.Workspace, topic, message.CreatedAt)
	if err != nil || !exists {
		return err
	}
	return addMessage(ctx, tx, who.Workspace, topic, run, message)
}

// addMessage needs a topic that this transaction has opened or locked.
func addMessage(ctx context.Context, tx db.Querier, workspace, topic string, run api.Record, message api.Message) error {
	const least = 1e14 // Ids have 15 digits, which any JSON reader keeps.
	id := least + rand.Int64N(9*least)
	message.ID, message.AgentID, message.SessionID, message.ExecutionRecordID = api.Number(strconv.FormatInt(id, 10)), run.AgentID, run.SessionID, run.ID
	const nextPlace = "(SELECT COALESCE(MAX(seq), 0) + 1 FROM messages WHERE workspace = $1 AND topic = $2)"
	_, err := tx.ExecContext(ctx, "INSERT INTO messages VALUES ($1, $2, "+nextPlace+", $3, $4)", workspace, topic, id, db.JSON(message))
	return err
}

// Delete removes the topic of the caller's test session.
func Delete(ctx context.Context, tx db.Querier, who api.Principal, agent, session string) error {
	_, err := tx.ExecContext(ctx, "DELETE FROM topics WHERE workspace = $1 AND id = $2", who.Workspace, idOf(who, api.Record{AgentID: agent, Origin: api.Test, SessionID: session}))
	return err
}

func (s Store) find(ctx context.Context, where *db.Conditions, limit int) ([]api.Topic, error) {
	return db.All(ctx, s.DB, func(row db.Row) (api.Topic, error) {
		t := api.Topic{State: "ACTIVE"}
		err := row.Scan(&t.ID, &t.AgentID, &t.Origin, &t.ParticipantID, db.JSON(&t.Goal), &t.IsSandbox, &t.CreatedAt, &t.LastActivityAt)
		if t.LastActivityAt < idleSince() {
			t.State = "IDLE"
		}
		return t, err
	}, "SELECT id, agent, origin, participant, goal, is_sandbox, created_at, active_at FROM topics"+where.SQL()+"ORDER BY active_at DESC, id DESC LIMIT "+strconv.Itoa(limit), where.Args...)
}

func idleSince() int64 { return db.Now() - idleAfter.Milliseconds() }

func visibleTo(who api.Principal, agent string) *db.Conditions {
	where := &db.Conditions{}
	where.Add("workspace = ? AND agent = ?", who.Workspace, agent)
	where.VisibleTo(who.User, who.Admin)
	return where
}

// List returns topics, the last active first.
func (s Store) List(ctx context.Context, who api.Principal, query api.TopicQuery) (api.Page[api.Topic], error) {
	where, before := visibleTo(who, query.Agent), db.ParseCursor(query.PageToken)
	where.Add("(active_at, id) < (?, ?)", before.Time, before.ID)
	where.AddIfSet("participant = ?", query.Participant)
	switch query.State {
	case "":
	case "ACTIVE":
		where.Add("active_at >= ?", idleSince())
	case "IDLE":
		where.Add("active_at < ?", idleSince())
	default:
		return api.Page[api.Topic]{Items: []api.Topic{}}, nil // The hosted service's other states never arise here.
	}
	found, err := s.find(ctx, where, query.Size()+1)
	return api.NewPage(found, query.Paging, func(last api.Topic) string { return db.Cursor{Time: last.LastActivityAt, ID: last.ID}.Token() }), err
}

// Get returns one topic.
func (s Store) Get(ctx context.Context, who api.Principal, ref api.TopicRef) (api.Topic, error) {
	where := visibleTo(who, ref.Agent)
	where.Add("id = ?", ref.Topic)
	found, err := s.find(ctx, where, 1)
	if err != nil || len(found) == 0 {
		return api.Topic{}, cmp.Or(err, error(exitcode.New(exitcode.NotFound, "topic_not_found", "The agent %s has no topic %q.", ref.Agent, ref.Topic).
			WithHint("fruxon agents topics list %s shows them.", ref.Agent)))
	}
	return found[0], nil
}

// Messages returns a topic's messages, newest first.
func (s Store) Messages(ctx context.Context, who api.Principal, ref api.TopicRef) (api.Page[api.Message], error) {
	if _, err := s.Get(ctx, who, ref); err != nil {
		return api.Page[api.Message]{}, err
	}
	before, err := strconv.ParseInt(ref.PageToken, 10, 32)
	if err != nil {
		before = math.MaxInt32
	}
	places := map[api.Number]string{}
	messages, err := db.All(ctx, s.DB, func(row db.Row) (message api.Message, err error) {
		var seq string
		err = row.Scan(&seq, db.JSON(&message))
		places[message.ID] = seq
		return message, err
	}, "SELECT seq, content FROM messages WHERE workspace = $1 AND topic = $2 AND seq < $3 ORDER BY seq DESC LIMIT $4", who.Workspace, ref.Topic, before, ref.Size()+1)
	return api.NewPage(messages, ref.Paging, func(last api.Message) string { return places[last.ID] }), err
}

// Message returns one message that the caller may see.
func (s Store) Message(ctx context.Context, who api.Principal, agent, id string) (message api.Message, err error) {
	number, _ := strconv.ParseInt(id, 10, 64) // No message has the id 0.
	where := &db.Conditions{}
	where.Add("m.workspace = ? AND m.id = ? AND t.agent = ?", who.Workspace, number, agent)
	where.VisibleTo(who.User, who.Admin)
	const joined = "SELECT m.content FROM messages m JOIN topics t ON t.workspace = m.workspace AND t.id = m.topic"
	err = s.DB.QueryRowContext(ctx, joined+where.SQL(), where.Args...).Scan(db.JSON(&message))
	if db.Missing(err) {
		return message, exitcode.New(exitcode.NotFound, "message_not_found", "The agent %s has no message %s.", agent, id).
			WithHint("Pass an id from fruxon agents topics messages %s TOPIC.", agent)
	}
	return message, err
}
