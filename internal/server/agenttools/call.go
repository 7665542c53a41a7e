package agenttools

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/execution"
	"fruxon/internal/server/runner"
)

// patience is under the minute after which clients give up on a call, and their models make it again.
const patience = 45 * time.Second

// caller makes the calls of one request.
type caller struct {
	Server
	ctx context.Context // The request's, which ends with its key. The library's does not.
	who api.Principal
}

// answer is a call's structured result. Some clients show a model nothing else, so it holds the text too.
type answer struct {
	Status                 string          `json:"status"`
	Text                   string          `json:"text"`
	Output                 json.RawMessage `json:"output,omitempty"`
	Run                    string          `json:"run,omitempty"`
	ExecutionRecordID      string          `json:"executionRecordId,omitempty"`
	SessionID              string          `json:"sessionId,omitempty"`
	HumanApprovalRequestID string          `json:"humanApprovalRequestId,omitempty"`
	Error                  *exitcode.Error `json:"error,omitempty"`
}

// handler makes every failure a result, which the client's model can read.
func (c caller) handler(call func(name string, arguments api.Values) (answer, error)) mcp.ToolHandler {
	return func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		var reply answer
		err := exitcode.Catch(func() (err error) {
			var arguments api.Values
			if given := request.Params.Arguments; len(given) > 0 && json.Unmarshal(given, &arguments) != nil {
				return exitcode.New(exitcode.Validation, "invalid_parameters", "The arguments are not an object.")
			}
			reply, err = call(request.Params.Name, arguments)
			return err
		})
		if err != nil {
			reply.Status, reply.Error = api.RunFailed, exitcode.From(err)
			reply.Text = strings.TrimSpace(reply.Error.Message + " " + reply.Error.Hint)
		}
		return &mcp.CallToolResult{
			IsError: err != nil, StructuredContent: jsontext.Of(reply), Content: []mcp.Content{&mcp.TextContent{Text: reply.Text}},
		}, nil
	}
}

func (c caller) run(agent string, arguments api.Values) (answer, error) {
	offer, err := c.Execution.Offer(c.ctx, c.who, agent)
	if err != nil {
		return answer{}, err
	}
	request := api.RunRequest{Parameters: arguments}
	if session := arguments[sessionArgument]; session != nil && takesSession(offer.Body) {
		if json.Unmarshal(session, &request.SessionID) != nil {
			return answer{}, exitcode.New(exitcode.Validation, "invalid_session_id", "%s must be text.", sessionArgument)
		}
		delete(arguments, sessionArgument)
	}
	waiting, stop := context.WithTimeout(c.ctx, patience)
	defer stop()
	run := api.RecordRef{Agent: agent}
	watcher := runner.Watcher{Emit: ignore, Launched: func(launched api.RunResult) { run.Record = launched.ExecutionRecordID }}
	err = c.Execution.Stream(waiting, c.who, api.AgentPayload[api.RunRequest]{Agent: agent, Body: request}, watcher)
	if exitcode.HasReason(err, "invalid_parameters") {
		return answer{}, exitcode.From(err).WithHint("Follow the tool's input schema.")
	}
	if run.Record == "" {
		return answer{}, err
	}
	// However the wait ended, the record knows where the run stands.
	outcome, err := c.Execution.Outcome(c.ctx, c.who, run)
	if err != nil {
		lost := *exitcode.From(err)
		lost.Retryable, lost.Hint = false, "The run may go on. "+askLater(run)
		return answer{Run: execution.Handle(run), ExecutionRecordID: run.Record}, &lost
	}
	return answerOf(run, outcome)
}

// lookUp waits a while for a run that is under way, and not for a person.
func (c caller) lookUp(_ string, arguments api.Values) (answer, error) {
	run, err := execution.ParseHandle(jsontext.Text(arguments["run"]))
	if err != nil {
		return answer{}, err
	}
	outcome, err := c.Execution.Outcome(c.ctx, c.who, run)
	if err == nil && (outcome.Status == api.RunInProgress || outcome.Status == api.RunPaused) {
		waiting, stop := context.WithTimeout(c.ctx, patience)
		defer stop()
		_ = c.History.Follow(waiting, c.who, api.FollowRequest{RecordRef: run}, ignore) // The record says how that ended.
		outcome, err = c.Execution.Outcome(c.ctx, c.who, run)
	}
	if err != nil {
		return answer{}, err
	}
	return answerOf(run, outcome)
}

func answerOf(run api.RecordRef, outcome execution.Outcome) (answer, error) {
	reply := answer{
		Status: outcome.Status, Text: outcome.Response, Output: outcome.Output, Run: execution.Handle(run),
		ExecutionRecordID: run.Record, SessionID: outcome.SessionID, HumanApprovalRequestID: outcome.HumanApprovalRequestID,
	}
	if failure := outcome.Record.Error; failure != nil {
		return reply, failure
	}
	if outcome.Status != api.RunCompleted {
		reply.Text = strings.TrimSpace(reply.Text + "\n\n" + execution.Unfinished(outcome.RunResult) + " " + askLater(run))
	}
	return reply, nil
}

func askLater(run api.RecordRef) string {
	return "Do not call " + run.Agent + " again for this. Call " + outcomeTool + " with the run " + execution.Handle(run) + "."
}

func ignore(api.Event) error { return nil }
