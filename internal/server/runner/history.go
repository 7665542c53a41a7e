package runner

import (
	"maps"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/attached"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner/media"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store/attachments"
)

const (
	mostHistoryMessages = 10_000
	mostHistoryFiles    = 100
)

// takeHistory checks the history that the caller sent, and adds its files to the bytes to store.
func (r *Run) takeHistory(given []api.HistoryMessage, own attachments.Bytes) (attachments.Bytes, error) {
	if len(given) == 0 {
		return own, nil
	}
	if err := checkHistory(given); err != nil {
		return nil, err
	}
	if r.Input.Session != nil || r.Input.History != nil {
		return nil, invalidHistory("This session has a history already.").WithHint("Send a history only with its first message.")
	}
	contents := attachments.Bytes{}
	maps.Copy(contents, own)
	r.Input.CallerHistory = nil
	for _, message := range given {
		files, err := attached.Gather(message.Attachments, nil, nil)
		if err != nil {
			return nil, err
		}
		kept, bytes, err := media.Prepare(files)
		if err != nil {
			return nil, err
		}
		maps.Copy(contents, bytes)
		r.Input.CallerHistory = append(r.Input.CallerHistory, saved.Message{Role: message.Role, Text: message.Text, Attachments: kept})
	}
	return contents, nil
}

func checkHistory(given []api.HistoryMessage) error {
	files, unanswered := 0, false
	for i, message := range given {
		switch {
		case message.Role == api.UserRole:
			files, unanswered = files+len(message.Attachments), true
		case message.Role != api.AssistantRole && message.Role != api.SystemRole:
			return invalidHistory("Message %d of the history has the role %.40q.", i+1, message.Role).WithHint("Use system, user or assistant.")
		case len(message.Attachments) > 0:
			return invalidHistory("Message %d of the history has a file, and is not the user's.", i+1).WithHint("Move it to a user's message.")
		case message.Role == api.AssistantRole && strings.TrimSpace(message.Text) != "":
			unanswered = false
		}
	}
	if unanswered {
		return invalidHistory("The history ends in a user's message that has no reply.").WithHint("Make it part of the new message.")
	}
	if len(given) > mostHistoryMessages || files > mostHistoryFiles {
		return invalidHistory("A history may have %d messages and %d files.", mostHistoryMessages, mostHistoryFiles).
			WithHint("Leave out the oldest.")
	}
	return nil
}

func invalidHistory(format string, args ...any) *exitcode.Error {
	return exitcode.New(exitcode.Validation, "invalid_history", format, args...)
}
