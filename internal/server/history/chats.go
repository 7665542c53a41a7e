package history

import (
	"context"
	"strconv"

	"fruxon/internal/api"
	"fruxon/internal/server/store/chats"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/runs"
	"fruxon/internal/server/store/topics"
)

// ChatMessages returns the prompt and reply of each run in a chat, oldest first.
func (s Service) ChatMessages(ctx context.Context, who api.Principal, ref api.ChatRef) (api.Page[api.ChatMessage], error) {
	var messages []api.ChatMessage
	session, err := s.Stores.Runs.Session(ctx, who, ref.Agent, ref.Chat, api.Test)
	if err == nil && len(session) == 0 {
		err = chats.NotFound(ref)
	}
	for i := 0; i < len(session) && err == nil; i++ {
		messages, err = s.appendMessages(ctx, who, messages, session[i])
	}
	shown, _ := strconv.Atoi(ref.PageToken) // With none, the first page.
	shown = max(0, min(shown, len(messages)))
	return api.NewPage(messages[shown:], ref.Paging, func(api.ChatMessage) string { return strconv.Itoa(shown + ref.Size()) }), err
}

func (s Service) appendMessages(
	ctx context.Context, who api.Principal, messages []api.ChatMessage, record api.Record,
) ([]api.ChatMessage, error) {
	say := func(from, text string, at int64) {
		messages = append(messages, api.ChatMessage{
			ID: record.ID + "-" + from, AgentID: record.AgentID, ConversationID: record.SessionID, From: from, Message: text,
			CreatedAt: at, ExecutionRecordID: record.ID, BaseRevision: record.AgentRevision,
		})
	}
	run, err := s.reader(who).Run(ctx, record.ID)
	if err != nil {
		return nil, err
	}
	say("user", run.ShownPrompt(), record.StartTime)
	if record.Status == api.Completed {
		var done api.RunResult
		err = s.Stores.Runs.LastFrame(ctx, who.Workspace, record.ID, &done)
		say("agent", done.Response, *record.EndTime)
	}
	return messages, err
}

// DeleteChat ends a chat. Its runs keep their records, but no later run sees them.
func (s Service) DeleteChat(ctx context.Context, who api.Principal, ref api.ChatRef) (api.None, error) {
	return api.None{}, s.Stores.DB.Write(ctx, func(tx db.Querier) error {
		if err := chats.Delete(ctx, tx, who, ref); err != nil {
			return err
		}
		if err := topics.Delete(ctx, tx, who, ref.Agent, ref.Chat); err != nil {
			return err
		}
		return runs.LeaveSession(ctx, tx, who, ref.Agent, ref.Chat)
	})
}
