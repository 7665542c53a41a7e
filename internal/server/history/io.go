package history

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/engine"
	"fruxon/internal/model"
	"fruxon/internal/server/runner/media"
	"fruxon/internal/server/runner/saved"
)

// showIO adds to each model step what its model was sent.
func (s Service) showIO(ctx context.Context, who api.Principal, run saved.Run, own engine.Earlier, steps []api.Step) error {
	history, err := s.reader(who).History(ctx, run.Input)
	if err != nil {
		return err
	}
	requests := engine.Requests(history, own)
	for _, step := range steps {
		if step.Type != api.ModelStep {
			continue
		}
		sent := requests[0]
		requests = requests[1:]
		step.LLMStepTrace.SystemInstructions = jsontext.Of(sent.System)
		step.LLMStepTrace.LLMMessages = jsontext.Of(sentMessages(media.AsSent(sent.Messages, sent.LeftOut)))
		step.LLMStepTrace.Tools = jsontext.Of(append([]string{}, sent.Functions...))
	}
	return nil
}

func sentMessages(messages []model.Message) (sent []api.SentMessage) {
	for _, message := range messages {
		switch {
		case message.Turn != nil:
			sent = append(sent, sentTurn(*message.Turn))
		case message.FromUser():
			sent = append(sent, sentByUser(message))
		}
		for _, result := range message.Results {
			answer := api.SentMessage{Role: "tool", Content: result.Text, ToolCallID: result.CallID, IsError: result.IsError}
			for _, image := range result.Images {
				answer.Attachments = append(answer.Attachments, image.MediaType)
			}
			sent = append(sent, answer)
		}
	}
	return sent
}

func sentTurn(turn model.Turn) api.SentMessage {
	sent := api.SentMessage{Role: "assistant", Content: turn.Text + turn.WrittenCall}
	for _, call := range turn.ToolCalls {
		sent.ToolCalls = append(sent.ToolCalls, api.SentCall{ID: call.ID, Name: call.Name, Arguments: call.Arguments})
	}
	return sent
}

func sentByUser(message model.Message) api.SentMessage {
	sent := api.SentMessage{Role: "user", Content: message.Text()}
	for _, part := range message.Parts {
		if part.Kind != model.TextPart {
			sent.Attachments = append(sent.Attachments, part.Name)
		}
	}
	return sent
}
