package mcpserver

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"fruxon/internal/agentmode"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

// A guard stops its command before any change. The call is answered with a
// question, the client repeats it with the person's answer, and the command
// runs again. For a client from before MCP 2026-07-28 the SDK plays that part.

const (
	answerLimit = time.Hour
	questionKey = "confirm"
	// Some clients accept a form with no fields without showing it to anyone.
	questionSchema = `{"type":"object","properties":{"confirm":{"type":"boolean","title":"Go ahead"}},"required":["confirm"]}`
)

// questions holds those that await an answer. Each answer serves one call, once.
type questions struct {
	mutex sync.Mutex
	open  map[string]question
}

type question struct {
	message   string
	arguments json.RawMessage
	asked     time.Time
}

// unaskedError stops a command at a guard that the person has not seen.
type unaskedError struct{ message string }

func (unaskedError) Error() string { return "the person has not been asked" }

// confirm lets a command past the very question that the person approved, and no other.
func confirm(request *mcp.CallToolRequest, line command.GuestRequest, asked agentmode.Question, approved string) error {
	message := asked.Text + "\n\nCommand: " + line.Line()
	if asked.Details != nil {
		message += "\n\n" + string(jsontext.Indent(jsontext.Of(asked.Details)))
	}
	if line.Body != nil {
		message += "\n\nFile:\n" + string(line.Body)
	}
	switch message = render.Safe(message); {
	case message == approved:
		return nil
	case approved != "":
		return exitcode.New(exitcode.Conflict, "question_changed", "What the command would do has changed since the person was asked. Nothing was done.").WithHint("Call it again.")
	case canAsk(request):
		return unaskedError{message}
	}
	refusal := exitcode.New(exitcode.Interactive, "needs_a_person", "%s", asked.Text).
		WithHint("This MCP client cannot ask the person, as it has no elicitation. They can run it in a terminal: %s", line.Line())
	if asked.Details != nil {
		return refusal.WithDetails(asked.Details)
	}
	return refusal
}

func canAsk(request *mcp.CallToolRequest) bool {
	capabilities := request.ClientCapabilities()
	return capabilities != nil && capabilities.Elicitation != nil && (capabilities.Elicitation.Form != nil || capabilities.Elicitation.URL == nil)
}

func (q *questions) ask(request *mcp.CallToolRequest, message string) *mcp.CallToolResult {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.open == nil {
		q.open = map[string]question{}
	}
	maps.DeleteFunc(q.open, func(_ string, old question) bool { return time.Since(old.asked) > answerLimit })
	state := rand.Text()
	q.open[state] = question{message, request.Params.Arguments, time.Now()}
	return &mcp.CallToolResult{
		RequestState:  state,
		InputRequests: mcp.InputRequestMap{questionKey: &mcp.ElicitParams{Mode: "form", Message: message, RequestedSchema: json.RawMessage(questionSchema)}},
	}
}

// answered returns the question that the person said yes to, or "" for a call that brings no answer.
func (q *questions) answered(request *mcp.CallToolRequest) (string, error) {
	state := request.Params.RequestState
	if state == "" {
		return "", nil
	}
	q.mutex.Lock()
	asked, found := q.open[state]
	delete(q.open, state)
	q.mutex.Unlock()
	if !found || time.Since(asked.asked) > answerLimit || !jsontext.Equal(asked.arguments, request.Params.Arguments) {
		return "", exitcode.New(exitcode.Conflict, "answer_spent", "That answer was used already, has expired, or is for another call. This call did nothing.").
			WithHint("Check whether the first call took effect before you make it again.")
	}
	if answer, _ := request.Params.InputResponses[questionKey].(*mcp.ElicitResult); answer == nil || answer.Action != "accept" || answer.Content[questionKey] != true {
		return "", exitcode.New(exitcode.Generic, "cancelled", "The person did not say yes. Nothing was changed.").WithHint("Do not repeat the call unless they ask for it.")
	}
	return asked.message, nil
}
