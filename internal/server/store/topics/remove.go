package topics

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/server/store/db"
)

// Remainder is what is left of a topic.
type Remainder struct {
	Of       api.Record // One of the runs that were taken out.
	Goal     string
	Messages int
}

// Remove takes what was said in these runs out of their topics. One that is left empty goes too. name makes a goal of a message.
func Remove(ctx context.Context, tx db.Querier, workspace string, runs []api.Record, name func(string) string) ([]Remainder, error) {
	var remainders []Remainder
	gone, swept := map[string]bool{}, map[string]bool{}
	for _, run := range runs {
		gone[run.ID] = true
	}
	for _, run := range runs {
		starter := api.Principal{Workspace: workspace, User: run.StartedBy}
		topic := idOf(starter, run)
		if swept[topic] {
			continue
		}
		swept[topic] = true
		goal, left, err := sweep(ctx, tx, workspace, topic, gone, name)
		if err != nil {
			return nil, err
		}
		remainders = append(remainders, Remainder{Of: run, Goal: goal, Messages: left})
	}
	return remainders, nil
}

// sweep names the topic after its first message that is left, as its goal quoted one that may be gone.
func sweep(
	ctx context.Context, tx db.Querier, workspace, topic string, gone map[string]bool, name func(string) string,
) (goal string, left int, err error) {
	const itself = " WHERE workspace = $1 AND id = $2"
	// The update locks the topic against a new message.
	if _, err := tx.ExecContext(ctx, "UPDATE topics SET goal = goal"+itself, workspace, topic); err != nil {
		return "", 0, err
	}
	type placed struct {
		seq int
		api.Message
	}
	messages, err := db.All(ctx, tx, func(row db.Row) (message placed, err error) {
		err = row.Scan(&message.seq, db.JSON(&message.Message))
		return message, err
	}, "SELECT seq, content FROM messages WHERE workspace = $1 AND topic = $2 ORDER BY seq", workspace, topic)
	if err != nil {
		return "", 0, err
	}
	for _, message := range messages {
		if gone[message.ExecutionRecordID] {
			_, err := tx.ExecContext(ctx, "DELETE FROM messages WHERE workspace = $1 AND topic = $2 AND seq = $3", workspace, topic, message.seq)
			if err != nil {
				return "", 0, err
			}
		} else if left++; left == 1 {
			goal = name(message.Content)
		}
	}
	if left == 0 {
		_, err = tx.ExecContext(ctx, "DELETE FROM topics"+itself, workspace, topic)
	} else {
		_, err = tx.ExecContext(ctx, "UPDATE topics SET goal = $3"+itself, workspace, topic, db.JSON(goal))
	}
	return goal, left, err
}
