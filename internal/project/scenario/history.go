package scenario

import "fruxon/internal/api"

// Message is part of the conversation before a scenario's first step. No run is made for it.
type Message struct {
	Role   string `json:"role" jsonschema:"enum=system,enum=user,enum=assistant"`
	Text   string `json:"text,omitempty"`
	Attach Names  `json:"attach,omitzero"` // The files of a user's message.
}

// readHistory returns a step's history, as a request and a recording hold it.
func (a *attempt) readHistory(step Step) (sent []api.HistoryMessage, recorded []api.RecordedMessage, err error) {
	if step.Turn != nil && step.Turn.Params != nil {
		if err := a.workspace.RequireEngine(a.ctx, "a turn's params"); err != nil {
			return nil, nil, err
		}
	}
	if step.Turn == nil {
		return nil, nil, nil
	}
	for _, message := range step.Turn.History {
		if err := a.workspace.RequireEngine(a.ctx, "a turn's history"); err != nil {
			return nil, nil, err
		}
		files, err := a.readFiles(Step{Attach: message.Attach})
		if err != nil {
			return nil, nil, err
		}
		sent = append(sent, api.HistoryMessage{Role: message.Role, Text: message.Text, Attachments: files.attachments})
		recorded = append(recorded, api.RecordedMessage{Role: message.Role, Text: message.Text, Attachments: files.refs})
	}
	return sent, recorded, nil
}

func capturedHistory(scenario string, recorded []api.RecordedMessage) (history []Message) {
	for _, message := range recorded {
		var files Step
		files.addFiles(scenario, message.Attachments)
		history = append(history, Message{Role: message.Role, Text: message.Text, Attach: files.Attach})
	}
	return history
}
