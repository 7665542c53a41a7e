package mcp

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"fruxon/internal/base/eventstream"
	"fruxon/internal/base/jsontext"
)

// A server may send a form in the middle of a call (MCP's elicitation). A run has nobody to fill it in,
// so only a tool that was approved with --accept-defaults answers one.

// mostRounds bounds how often one call may ask for input.
const mostRounds = 10

type form struct {
	Mode   string `json:"mode"`
	Schema struct {
		Properties map[string]struct {
			Default json.RawMessage `json:"default"`
		} `json:"properties"`
		Required []string `json:"required"`
	} `json:"requestedSchema"`
}

// answerForm declines a form that its defaults do not fill, and one with none, which only asks for consent.
func answerForm(params json.RawMessage) *sdk.ElicitResult {
	declined := &sdk.ElicitResult{Action: "decline"}
	var asked form
	if json.Unmarshal(params, &asked) != nil || asked.Mode == "url" {
		return declined
	}
	content := map[string]any{}
	for name, field := range asked.Schema.Properties {
		var value any
		if json.Unmarshal(field.Default, &value) == nil && value != nil {
			content[name] = value
		}
	}
	for _, name := range asked.Schema.Required {
		if content[name] == nil {
			return declined
		}
	}
	if len(content) == 0 {
		return declined
	}
	return &sdk.ElicitResult{Action: "accept", Content: content}
}

func acceptDefaults(_ context.Context, request *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
	return answerForm(jsontext.Of(request.Params)), nil
}

// nextRound returns how a call goes on after an answer that asks for forms, or nil after any other.
func nextRound(call *sdk.CallToolParams, answer json.RawMessage) *sdk.CallToolParams {
	var asked struct {
		ResultType string `json:"resultType"`
		State      string `json:"requestState"`
		Requests   map[string]struct {
			Method string          `json:"method"`
			Params json.RawMessage `json:"params"`
		} `json:"inputRequests"`
	}
	if json.Unmarshal(answer, &asked) != nil || asked.ResultType != "input_required" || asked.State == "" && len(asked.Requests) == 0 {
		return nil
	}
	next := &sdk.CallToolParams{Name: call.Name, Arguments: call.Arguments, RequestState: asked.State, InputResponses: sdk.InputResponseMap{}}
	for key, request := range asked.Requests {
		if request.Method != "elicitation/create" {
			return nil
		}
		next.InputResponses[key] = answerForm(request.Params)
	}
	return next
}

// listeningConnection also reads the stream on which a server before 2026-07-28 may send its forms.
// The SDK opens that stream only for a connection that is not wrapped.
type listeningConnection struct {
	*httpConnection
	arrivals chan arrival
}

type arrival struct {
	message jsonrpc.Message
	err     error
}

func newListeningConnection(inner *httpConnection) *listeningConnection {
	c := &listeningConnection{httpConnection: inner, arrivals: make(chan arrival)}
	go func() {
		for {
			message, err := inner.Read(inner.open)
			if !c.pass(arrival{message, err}) || err != nil {
				return
			}
		}
	}()
	return c
}

func (c *listeningConnection) pass(next arrival) bool {
	select {
	case c.arrivals <- next:
		return true
	case <-c.open.Done():
		return false
	}
}

func (c *listeningConnection) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case next := <-c.arrivals:
		return next.message, next.err
	case <-c.open.Done():
		return nil, sdk.ErrConnectionClosed
	}
}

// listen closes opened once the server has answered. A server need not offer the stream.
func (c *listeningConnection) listen(address string, opened chan<- struct{}) {
	request, err := http.NewRequestWithContext(c.open, http.MethodGet, address, nil)
	if err != nil {
		close(opened)
		return
	}
	request.Header.Set("Accept", "text/event-stream")
	if session := c.SessionID(); session != "" {
		request.Header.Set(sessionHeader, session)
	}
	response, err := c.RoundTrip(request)
	close(opened)
	if err != nil {
		return
	}
	defer response.Body.Close()
	for event, err := range eventstream.Read(response.Body, longestMessage) {
		if err != nil {
			return
		}
		if message, err := jsonrpc.DecodeMessage([]byte(event.Data)); err == nil && !c.pass(arrival{message: message}) {
			return
		}
	}
}
