package provider_test

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/model/provider"
	"fruxon/internal/model/provider/providertest"
)

const key = "sk-test/0123456789"

var (
	bothAPIs = []string{"openai", "anthropic"}
	hello    = model.Request{Messages: []model.Message{model.UserText("Hello")}}
	picture  = model.Image{MediaType: "image/png", Data: []byte("png")}
)

type reply = providertest.Reply

// fixture is a provider's client, connected to a fake server.
type fixture struct {
	*testing.T
	server *providertest.Server
	model  model.Model
}

func start(t *testing.T, config provider.Config, replies ...reply) fixture {
	t.Helper()
	server := providertest.Start(t, replies...)
	config.Model, config.Endpoint = "m", provider.Endpoint{BaseURL: server.URL, APIKey: key}
	connected, err := provider.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return fixture{t, server, connected}
}

func play(t *testing.T, id string, replies ...reply) fixture {
	t.Helper()
	return start(t, provider.Config{ID: id}, replies...)
}

func events(data ...string) reply { return reply{SSE: providertest.Events(data...)} }

// turn returns the next turn as it would come back out of a journal.
func (f fixture) turn(request model.Request) model.Turn {
	f.Helper()
	var heard strings.Builder
	turn, err := f.model.Next(f.Context(), request, func(delta string) { heard.WriteString(delta) })
	if err != nil {
		f.Fatal(err)
	}
	equal(f.T, "streamed text", heard.String(), turn.Text)
	var stored model.Turn
	if err := json.Unmarshal(jsontext.Of(turn), &stored); err != nil {
		f.Fatal(err)
	}
	return stored
}

// verdict is what a program can tell from a failure.
type verdict struct {
	code      exitcode.Code
	reason    string
	retryable bool
}

var passingFault = verdict{exitcode.Server, "provider_error", true}

// fails checks the next turn's failure, and returns the wait that it asks for.
func (f fixture) fails(want verdict, words string) time.Duration {
	f.Helper()
	turn, err := f.model.Next(f.Context(), hello, func(string) {})
	equal(f.T, "turn", turn, model.Turn{})
	failed(f.T, err, want, words)
	return exitcode.From(err).RetryAfter
}

// failed checks an error, with words in its message or hint.
func failed(t *testing.T, err error, want verdict, words string) {
	t.Helper()
	if err == nil {
		t.Fatal("no error")
	}
	failure := exitcode.From(err)
	equal(t, failure.Message, verdict{failure.Code, failure.Reason, failure.Retryable}, want)
	if shown := failure.Message + " " + failure.Hint; failure.Hint == "" || !strings.Contains(shown, words) || strings.Contains(shown, key[:10]) {
		t.Errorf("want a hint, %q and no key in: %s", words, shown)
	}
}

// sent checks the last request at a dotted path. An empty want means that nothing is there.
func (f fixture) sent(path, want string) {
	f.Helper()
	requests := f.server.Requests()
	at := requests[len(requests)-1].Body
	for step := range strings.SplitSeq(path, ".") {
		var items []json.RawMessage
		var fields jsontext.Object
		if index, err := strconv.Atoi(step); err == nil && json.Unmarshal(at, &items) == nil && index < len(items) {
			at = items[index]
		} else if json.Unmarshal(at, &fields) == nil {
			at = fields.Get(step)
		} else {
			at = nil
		}
	}
	if string(at) != want && !jsontext.Equal(at, []byte(want)) {
		f.Errorf("sent %s:\n got %s\nwant %s", path, at, want)
	}
}

// answered is the conversation after each call of turn has had the result "done".
func answered(turn model.Turn) model.Request {
	var results []model.ToolResult
	for _, call := range turn.ToolCalls {
		results = append(results, model.ToolResult{CallID: call.ID, Name: call.Name, Text: "done"})
	}
	return model.Request{Messages: []model.Message{model.UserText("Hello"), {Turn: &turn}, {Results: results}}}
}

func withResults(results ...model.ToolResult) model.Request {
	var turn model.Turn
	for _, result := range results {
		turn.ToolCalls = append(turn.ToolCalls, model.ToolCall{ID: result.CallID, Name: result.Name})
	}
	return model.Request{Messages: []model.Message{model.UserText("Hello"), {Turn: &turn}, {Results: results}}}
}

func callsOf(turn model.Turn) string {
	var calls []string
	for _, call := range turn.ToolCalls {
		calls = append(calls, call.ID+":"+call.Name+string(call.Arguments)+call.Malformed)
	}
	return strings.Join(calls, " ")
}

func warned(turn model.Turn, words string) bool {
	return strings.Contains(strings.Join(turn.Warnings, "\n"), words)
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}
