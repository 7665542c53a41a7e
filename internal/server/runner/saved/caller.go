package saved

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/attached"
	"fruxon/internal/base/redact"
	"fruxon/internal/engine"
	"fruxon/internal/model"
	"fruxon/internal/server/prompt"
)

// CallerHistory is the conversation before a session's first run, as its caller sent it.
type CallerHistory []Message

// Message is one message of a CallerHistory.
type Message struct {
	Role        string       `json:"role"`
	Text        string       `json:"text,omitempty"`
	Attachments []Attachment `json:"attachments,omitempty"`
}

// Instructions is the text of the system messages.
func (h CallerHistory) Instructions() string {
	var texts []string
	for _, message := range h {
		if message.Role == api.SystemRole && message.Text != "" {
			texts = append(texts, message.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// Files lists the attachments of every message.
func (h CallerHistory) Files() (files []Attachment) {
	for _, message := range h {
		files = append(files, message.Attachments...)
	}
	return files
}

// asRuns gives each exchange the journal of an earlier run, so that the engine shows and shortens it as it does any other.
func (h CallerHistory) asRuns() (history []engine.Earlier) {
	var asked engine.Prompt
	var said []string
	for _, message := range h {
		switch {
		case message.Role == api.UserRole:
			said = append(said, message.Text)
			for _, file := range message.Attachments {
				asked.Attachments = append(asked.Attachments, file.Sent)
			}
		case message.Role != api.AssistantRole || strings.TrimSpace(message.Text) == "":
		case said == nil && history != nil: // Providers want the roles to alternate.
			history[len(history)-1].Entries[1].Turn.Text += "\n\n" + message.Text
		default:
			opening := asked
			opening.User = cmp.Or(strings.TrimSpace(strings.Join(said, "\n\n")), prompt.Opening)
			entries := []engine.Entry{{Prompt: &opening}, {Turn: &engine.Turn{Turn: model.Turn{Text: message.Text}}}}
			history = append(history, engine.Earlier{ID: fmt.Sprint("caller-", len(history)), Entries: entries})
			asked, said = engine.Prompt{}, nil
		}
	}
	return history
}

// ShownHistory is the caller's history, without the run's secrets.
func (r Run) ShownHistory() (shown []api.RecordedMessage) {
	for _, message := range r.Input.CallerHistory {
		recorded := api.RecordedMessage{Role: message.Role, Text: message.Text}
		for _, file := range message.Attachments {
			recorded.Attachments = append(recorded.Attachments, file.AttachmentRef)
		}
		shown = append(shown, recorded)
	}
	return redact.Value(r.Masker(), shown)
}

// HistoryForOthers is the caller's history as another user's model may see it. A text file cannot be masked, so it is left out.
func (r Run) HistoryForOthers() CallerHistory {
	history, masker := slices.Clone(r.Input.CallerHistory), r.Masker()
	if len(r.Secrets()) == 0 {
		return history
	}
	isText := func(file Attachment) bool { return file.MediaType == attached.Text }
	for i, message := range history {
		history[i].Text = masker.Text(message.Text)
		history[i].Attachments = slices.DeleteFunc(slices.Clone(message.Attachments), isText)
	}
	return history
}
