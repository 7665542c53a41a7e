package execution

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/prompt"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/runner/saved"
)

// Chat is a message for an agent, from a caller who keeps the conversation.
type Chat struct {
	Agent      string
	EndUser    string
	Parameters api.Values
	History    []api.HistoryMessage
	Message    api.HistoryMessage
	// Fingerprint is the same for two requests that are alike. It is in hex.
	Fingerprint string
}

// sessionPrefix lets a retry find the run of its first try.
func (c Chat) sessionPrefix() string { return "chat-" + c.Fingerprint + "-" }

// Chat runs an agent's deployed revision as production, in a session of its own.
func (s Service) Chat(ctx context.Context, who api.Principal, chat Chat, watcher runner.Watcher) error {
	offer, err := s.Offer(ctx, who, chat.Agent)
	if err != nil {
		return err
	}
	// The message takes the place of the userPrompt, so what only that needs may be left out.
	findings := slices.DeleteFunc(lint.Parameters(chat.Parameters, offer.Body.ParametersMetadata), func(found lint.ParameterFinding) bool {
		return found.Code == "missing_required" && !prompt.NeedsBesideMessage(offer.Body, found.Parameter)
	})
	findings = append(findings, lint.Assets(chat.Parameters, offer.Body.ParametersMetadata)...)
	if err := lint.ParameterError(chat.Agent, findings); err != nil {
		return exitcode.From(err).WithHint(`Send the agent's parameters beside the messages, as "parameters": {"name": "value"}.`)
	}
	run, err := s.Runner.Start(ctx, who, runner.Request{
		Version: offer.version, Origin: api.Production, EndUser: chat.EndUser,
		Session: chat.sessionPrefix() + uuid.NewString(), NewSession: true,
		History: chat.History, Attachments: chat.Message.Attachments,
		Input: saved.Input{Parameters: chat.Parameters, Message: chat.Message.Text},
	})
	if err != nil {
		return err
	}
	return run.Launch(ctx, false, watcher)
}

// FirstTry returns a run that a retried chat may already have started, unless that is safe to repeat.
func (s Service) FirstTry(ctx context.Context, who api.Principal, chat Chat) (*api.Record, error) {
	const longestBackoff = time.Minute
	records, err := s.Stores.Runs.Recent(ctx, who, chat.Agent, chat.sessionPrefix(), longestBackoff)
	for _, record := range records {
		repeatable, err := s.Runner.Repeatable(ctx, who, api.RecordRef{Agent: chat.Agent, Record: record.ID})
		if !repeatable {
			return &record, err
		}
	}
	return nil, err
}
