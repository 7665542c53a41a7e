package openai

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/execution"
)

const (
	idPrefix = "chatcmpl-"
	// askAgain, with the completion's id and a bracket, ends a reply that is not the outcome. Pending finds it in a later history.
	askAgain = "Send any message to learn the outcome; that starts nothing new. ["
)

// ID is the id of a run's completion.
func ID(run api.RecordRef) string { return idPrefix + execution.Handle(run) }

// RunOf is the reverse of ID.
func RunOf(id string) (api.RecordRef, error) {
	return execution.ParseHandle(strings.TrimPrefix(id, idPrefix))
}

// Pending returns the run that the conversation's last reply left unfinished, if it did.
func (r Request) Pending() (run api.RecordRef, found bool) {
	for _, message := range slices.Backward(r.History) {
		if message.Role != api.AssistantRole {
			continue
		}
		at := strings.LastIndex(message.Text, askAgain)
		if at < 0 {
			break
		}
		id, _, _ := strings.Cut(message.Text[at+len(askAgain):], "]")
		run, err := RunOf(id)
		return run, err == nil && run.Agent == r.Agent
	}
	return run, false
}

// Reply words the answer to one request.
type Reply struct {
	Run     api.RecordRef
	Created int64
	Ignored []string
}

// Text is the run's reply and, if there is more to come, a notice of that.
func (r Reply) Text(result api.RunResult) string {
	if result.Status == api.RunCompleted || result.Status == api.RunFailed {
		return result.Response
	}
	notice := execution.Unfinished(result) + " " + askAgain + ID(r.Run) + "]"
	if result.Response == "" {
		return notice
	}
	return result.Response + "\n\n" + notice
}

// FollowUp is the answer to a message that came while a run was pending. A failure is text, or the chat could never move on.
func FollowUp(outcome execution.Outcome) api.RunResult {
	const unread = "\n\n(That is the outcome of the earlier request. The agent has not read your messages since, so repeat any that still matter.)"
	result := outcome.RunResult
	switch result.Status {
	case api.RunCompleted:
		result.Response += unread
	case api.RunFailed:
		result.Response = "The run did not complete: " + outcome.Record.Error.Message + unread
	default:
		result.Response = ""
	}
	result.Trace.Usage = api.Tally{}.Usage // This request used nothing.
	return result
}

// Whole is the answer to a request that does not stream.
func (r Reply) Whole(result api.RunResult) api.Completion {
	completion := r.Closing(result)
	completion.Object, completion.Usage = "chat.completion", r.Usage(result).Usage
	completion.Choices[0].Delta = nil
	completion.Choices[0].Message = &api.CompletionReply{Role: api.AssistantRole, Content: r.Text(result)}
	return completion
}

// Chunk is one piece of a stream.
func (r Reply) Chunk(delta api.CompletionDelta) api.Completion {
	return api.Completion{
		ID: ID(r.Run), Object: "chat.completion.chunk", Created: r.Created, Model: r.Run.Agent, Choices: []api.CompletionChoice{{Delta: &delta}},
	}
}

// Closing is the chunk that says how the reply ended.
func (r Reply) Closing(result api.RunResult) api.Completion {
	chunk, reason := r.Chunk(api.CompletionDelta{}), "stop"
	if result.Trace.Truncated {
		reason = "length"
	}
	chunk.Choices[0].FinishReason = &reason
	chunk.Run = &api.CompletionRun{
		Status: result.Status, ExecutionRecordID: result.ExecutionRecordID, SessionID: result.SessionID,
		HumanApprovalRequestID: result.HumanApprovalRequestID, Ignored: r.Ignored,
	}
	return chunk
}

// Usage is the chunk that stream_options.include_usage asks for.
func (r Reply) Usage(result api.RunResult) api.Completion {
	used := result.Trace.Usage
	usage := api.CompletionUsage{PromptTokens: used.InputTokens, CompletionTokens: used.OutputTokens}
	usage.TotalTokens = used.InputTokens + used.OutputTokens
	usage.Prompt.Cached, usage.Completion.Reasoning = used.CachedTokens, used.ThinkingTokens
	chunk := r.Chunk(api.CompletionDelta{})
	chunk.Choices, chunk.Usage = []api.CompletionChoice{}, &usage
	return chunk
}

// Model lists an agent as a model.
func Model(agent api.Agent) api.AgentModel {
	return api.AgentModel{ID: agent.ID, Object: "model", Created: agent.CreatedAt / 1000, OwnedBy: agent.Owner}
}

// Problem adds OpenAI's error to ours. Front ends show only its message, so that holds the hint too.
func Problem(status int, failure *exitcode.Error) api.OpenAIProblem {
	kind := "invalid_request_error"
	switch {
	case status == http.StatusUnauthorized:
		kind = "authentication_error"
	case status == http.StatusForbidden:
		kind = "permission_error"
	case status == http.StatusTooManyRequests:
		kind = "rate_limit_error"
	case status >= http.StatusInternalServerError:
		kind = "server_error"
	}
	var cause fault
	_ = json.Unmarshal(failure.Details, &cause) // Most failures name no field.
	return api.OpenAIProblem{
		Problem: api.Problem{Title: http.StatusText(status), Status: status, Detail: failure.Message, Error: *failure},
		OpenAI:  api.OpenAIError{Message: strings.TrimSpace(failure.Message + " " + failure.Hint), Type: kind, Param: cause.Param, Code: failure.Reason},
	}
}
