package runner

import (
	"context"
	"strconv"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/server/store/chats"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/runs"
	"fruxon/internal/server/store/topics"
)

// shownPrompt is a run's user message, without its secrets.
func shownPrompt(body api.Body, given input) string {
	given.Parameters = hideSecrets(body, given.Parameters)
	return renderPrompt(body, given).User
}

func chatName(prompt string) string {
	const longest = 60
	words := strings.Fields(prompt[:min(len(prompt), 4*longest)])
	name := []rune(strings.Join(words, " "))
	return string(name[:min(len(name), longest)])
}

// ChatMessages returns the prompt and reply of each run in a chat, oldest first.
func (r *Runner) ChatMessages(ctx context.Context, who api.Principal, ref api.ChatRef) (api.Page[api.ChatMessage], error) {
	var messages []api.ChatMessage
	session, err := r.Runs.Session(ctx, who, ref.Agent, ref.Chat, api.Test)
	if err == nil && len(session) == 0 {
		err = chats.NotFound(ref)
	}
	for i := 0; i < len(session) && err == nil; i++ {
		messages, err = r.appendMessages(ctx, who, messages, session[i])
	}
	shown, _ := strconv.Atoi(ref.PageToken) // With none, the first page.
	shown = max(0, min(shown, len(messages)))
	return api.NewPage(messages[shown:], ref.Paging, func(api.ChatMessage) string { return strconv.Itoa(shown + ref.Size()) }), err
}

func (r *Runner) appendMessages(ctx context.Context, who api.Principal, messages []api.ChatMessage, record api.Record) ([]api.ChatMessage, error) {
	say := func(from, text string, at int64) {
		messages = append(messages, api.ChatMessage{
			ID: record.ID + "-" + from, AgentID: record.AgentID, ConversationID: record.SessionID, From: from, Message: text,
			CreatedAt: at, ExecutionRecordID: record.ID, BaseRevision: record.AgentRevision,
		})
	}
	given, body, err := r.inputOf(ctx, who, record.ID)
	if err != nil {
		return nil, err
	}
	say("user", shownPrompt(body, given), record.StartTime)
	if record.Status == api.Completed {
		var done api.RunResult
		err = r.Runs.LastFrame(ctx, who.Workspace, record.ID, &done)
		say("agent", done.Response, *record.EndTime)
	}
	return messages, err
}

// DeleteChat ends a chat. Its runs keep their records, but no later run sees them.
func (r *Runner) DeleteChat(ctx context.Context, who api.Principal, ref api.ChatRef) (api.None, error) {
	return api.None{}, r.Runs.DB.Write(ctx, func(tx db.Querier) error {
		if err := chats.Delete(ctx, tx, who, ref); err != nil {
			return err
		}
		if err := topics.Delete(ctx, tx, who, ref.Agent, ref.Chat); err != nil {
			return err
		}
		return runs.LeaveSession(ctx, tx, who, ref.Agent, ref.Chat)
	})
}
