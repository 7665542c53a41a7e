package server

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/openai"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/runner/frames"
)

func (s *Server) routeOpenAI(app *App) {
	shape := documentShape[api.Payload[api.CompletionRequest], api.Completion]()
	s.endpoints = append(s.endpoints, endpoint{api.Route(api.Complete), shape, s.complete})
	handle(s, api.GetCompletion, s.earlierCompletion)
	handle(s, api.ListAgentModels, func(ctx context.Context, who api.Principal, _ api.None) (api.AgentModels, error) {
		offers, err := app.Execution.Offers(ctx, who)
		models := api.AgentModels{Object: "list", Data: []api.AgentModel{}}
		for _, offer := range offers {
			models.Data = append(models.Data, openai.Model(offer.Agent))
		}
		return models, err
	})
	handle(s, api.GetAgentModel, func(ctx context.Context, who api.Principal, ref api.AgentRef) (api.AgentModel, error) {
		offer, err := app.Execution.Offer(ctx, who, ref.Agent)
		return openai.Model(offer.Agent), err
	})
}

// RefuseAsOpenAI answers a request in OpenAI's shape, and reports true, if it is for one of those routes.
func RefuseAsOpenAI(w http.ResponseWriter, request *http.Request, status int, failure *exitcode.Error) bool {
	_, path, _ := strings.Cut(strings.TrimPrefix(request.URL.Path, api.TenantPrefix), "/")
	if !strings.HasPrefix("/"+path, api.OpenAIPrefix) {
		return false
	}
	// Without this, OpenAI's SDKs send the request again after any 409, 429 or 5xx.
	w.Header().Set("X-Should-Retry", strconv.FormatBool(failure.Retryable))
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(jsontext.Of(openai.Problem(status, failure))) // The caller may have gone.
	return true
}

func (s *Server) earlierCompletion(ctx context.Context, who api.Principal, ref api.CompletionRef) (api.Completion, error) {
	run, err := openai.RunOf(ref.Completion)
	if err != nil {
		return api.Completion{}, err
	}
	outcome, err := s.app.Execution.Outcome(ctx, who, run)
	if err != nil {
		return api.Completion{}, err
	}
	if failure := outcome.Record.Error; failure != nil {
		return api.Completion{}, exitcode.New(exitcode.NotFound, "no_result", "The run did not complete: %s", failure.Message).
			WithHint("%s", failure.Hint)
	}
	return openai.Reply{Run: run, Created: outcome.Record.StartTime / 1000}.Whole(outcome.RunResult), nil
}

func (s *Server) complete(ctx context.Context, w http.ResponseWriter, call call) error {
	request, err := openai.Read(call.wire.Body)
	if err != nil {
		return err
	}
	// Under the key's token, so that no secret in the request can be guessed from a session's id.
	mac := hmac.New(sha256.New, []byte(tokenOf(call.request)))
	mac.Write(call.wire.Body)
	request.Fingerprint = hex.EncodeToString(mac.Sum(nil)[:8])
	answer := &completion{w: w, includeUsage: request.IncludeUsage}
	answer.Reply = openai.Reply{Run: api.RecordRef{Agent: request.Agent}, Created: time.Now().Unix(), Ignored: request.Ignored}
	if request.Stream {
		answer.events = newEventWriter(w)
		defer answer.events.stopBeating()
	}
	lost := orStopping(ctx, s.converse(ctx, call, request, answer))
	return answer.end(orKeyEnded(ctx, lost))
}

// converse starts a run, unless the request is about one that has been started.
func (s *Server) converse(ctx context.Context, call call, request openai.Request, answer *completion) error {
	if run, pending := request.Pending(); pending {
		outcome, err := s.app.Execution.Outcome(ctx, call.who, run)
		if err == nil && outcome.Record.StartedBy == call.who.User && outcome.Record.UserID == request.EndUser {
			return answer.hear(api.NewEvent(openai.FollowUp(outcome)))
		}
		// The chat goes on if that run has been deleted, or is someone else's.
		if err != nil && !exitcode.Is(err, exitcode.NotFound) && !exitcode.Is(err, exitcode.Auth) {
			return err
		}
	}
	// An SDK also retries when no answer reached it, and says so only in this header.
	if retries, _ := strconv.Atoi(call.wire.Header.Get("X-Stainless-Retry-Count")); retries > 0 && call.idempotencyKey() == "" {
		first, err := s.app.Execution.FirstTry(ctx, call.who, request.Chat)
		if err != nil {
			return err
		}
		if first != nil {
			id := openai.ID(api.RecordRef{Agent: first.AgentID, Record: first.ID})
			return exitcode.New(exitcode.Conflict, "already_started", "This is a retry, and the same request has already started a run.").
				WithHint("GET openai/chat/completions/%s gives its outcome. With an Idempotency-Key, a retry gets that by itself.", id)
		}
	}
	call.wire.Path = map[string]string{"agent": request.Agent}
	watcher := runner.Watcher{Emit: answer.hear, Launched: func(launched api.RunResult) { answer.Run.Record = launched.ExecutionRecordID }}
	return s.launchOnce(ctx, call, watcher, func(ctx context.Context, watcher runner.Watcher) error {
		return s.app.Execution.Chat(ctx, call.who, request.Chat, watcher)
	})
}

// completion turns a run's frames into one answer, or a stream of chunks.
type completion struct {
	openai.Reply
	w            http.ResponseWriter
	events       *eventWriter // Nil unless it streams.
	includeUsage bool
	opened       bool
	streamed     strings.Builder
	result       api.RunResult
	failure      error // The run's own.
}

func (c *completion) hear(event api.Event) error {
	var text api.TextEvent
	var status api.StatusEvent
	switch {
	case event.Name == c.result.EventName():
		err := json.Unmarshal(event.Data, &c.result)
		c.Run.Record = c.result.ExecutionRecordID
		return err
	case event.EndsRun():
		c.failure = api.FailureOf(event)
	case event.Name == status.EventName() && json.Unmarshal(event.Data, &status) == nil:
		if status.Status == frames.TurnRestarted.Status && c.opened {
			return c.say("\n\n[The reply was cut off, and starts again.]\n\n") // The protocol cannot take text back.
		}
	case c.events != nil && event.Name == text.EventName() && json.Unmarshal(event.Data, &text) == nil:
		return c.say(text.Chunk)
	}
	return nil
}

func (c *completion) say(text string) error {
	delta := api.CompletionDelta{Content: text}
	if !c.opened {
		c.opened, delta.Role = true, api.AssistantRole
	}
	c.streamed.WriteString(text)
	return c.send(jsontext.Of(c.Chunk(delta)))
}

func (c *completion) send(data []byte) error {
	c.events.mu.Lock()
	defer c.events.mu.Unlock()
	return c.events.flush([]byte("data: " + string(data) + "\n\n"))
}

// end returns a failure that can still be an HTTP status. It ignores a failed write, as the caller has then gone.
func (c *completion) end(lost error) error {
	failure := c.explain(lost)
	if c.events == nil {
		if failure != nil {
			return failure
		}
		c.w.Header().Set("Content-Type", "application/json")
		_, _ = c.w.Write(jsontext.Of(c.Whole(c.result)))
		return nil
	}
	c.events.stopBeating()
	if failure != nil {
		if !c.events.started {
			return failure
		}
		_ = c.send(jsontext.Of(openai.Problem(statusOf(failure), failure)))
		return nil
	}
	whole := c.Text(c.result)
	rest, inOrder := strings.CutPrefix(whole, c.streamed.String())
	if !inOrder { // The stream began late, or a turn started again. Only a notice can be missing.
		rest = strings.TrimPrefix(whole, c.result.Response)
	}
	if rest != "" || !c.opened {
		_ = c.say(rest)
	}
	_ = c.send(jsontext.Of(c.Closing(c.result)))
	if c.includeUsage {
		_ = c.send(jsontext.Of(c.Usage(c.result)))
	}
	_ = c.send([]byte("[DONE]"))
	return nil
}

// explain lets only a run itself say that it is safe to repeat: one that we lost sight of may be writing.
func (c *completion) explain(lost error) *exitcode.Error {
	cause := lost
	if lost == nil {
		cause = c.failure
	}
	if cause == nil {
		return nil
	}
	failure := *exitcode.From(cause)
	if c.Run.Record == "" {
		return &failure
	}
	if lost != nil || failure.Reason == api.ServerStopping || failure.Reason == api.ReasonInterrupted {
		failure.Retryable = false
		failure.Hint = "The run may go on, so do not repeat it. GET openai/chat/completions/" + openai.ID(c.Run) + " gives its outcome."
	}
	failure.Message += " (Run " + c.Run.Record + ".)"
	return &failure
}
