package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

// anyType asks for a document or a stream, whichever the route has.
const anyType = jsonType + ", " + eventsType

// RawPath is a path that cannot lead away from the base URL.
type RawPath struct {
	escaped string
	Query   url.Values
}

// ParseRawPath reads a path that is relative to the workspace, or starts with /v1/.
func ParseRawPath(text string) (RawPath, error) {
	invalid := exitcode.New(exitcode.Validation, "invalid_path", "That is not a path of the workspace's API.").
		WithHint("Pass a path such as /agents, with no host, fragment or dot segment.")
	parsed, err := url.Parse("/" + strings.TrimPrefix(text, "/"))
	if err != nil || parsed.Host != "" || strings.Contains(text, "#") || strings.Contains(parsed.EscapedPath(), "//") || strings.Contains(parsed.Path, `\`) {
		return RawPath{}, invalid
	}
	query, err := url.ParseQuery(parsed.RawQuery)
	if segments := strings.Split(parsed.Path, "/"); err != nil || slices.Contains(segments, "..") || slices.Contains(segments, ".") {
		return RawPath{}, invalid
	}
	return RawPath{escaped: parsed.EscapedPath(), Query: query}, nil
}

// Raw calls any route, and returns its JSON: null for no content, and a list
// of events for a run. A write goes under no idempotency key, as its route may not honour one.
func Raw(ctx context.Context, c *Client, method string, path RawPath, content json.RawMessage) (json.RawMessage, error) {
	x := &exchange{method: method, path: path.escaped, query: path.Query.Encode(), header: http.Header{}, body: content, accept: anyType}
	if !strings.HasPrefix(x.path, "/v1/") {
		x.path = c.workspacePath() + x.path
	}
	body, err := c.send(ctx, x)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	switch document := bytes.TrimSpace(body.whole); {
	case body.streams:
		return c.rawEvents(ctx, x, body)
	case len(document) == 0:
		return json.RawMessage("null"), nil
	case json.Valid(document):
		return document, nil
	}
	return nil, c.unexpected(errors.New("its answer is not JSON"))
}

func (c *Client) rawEvents(ctx context.Context, x *exchange, body *responseBody) (json.RawMessage, error) {
	if !x.writes() {
		return nil, exitcode.New(exitcode.Validation, "streaming_route", "This route is a stream, which may never end.").
			WithHint("Use its command, such as fruxon agents executions wait.")
	}
	if rest, ofAgent := strings.CutPrefix(x.path, c.workspacePath()+"/agents/"); ofAgent {
		x.run.Agent, _ = url.PathUnescape(rest[:strings.IndexAny(rest+"/", "/:")]) // It parsed before.
	}
	type rawEvent struct {
		Event string          `json:"event"`
		Data  json.RawMessage `json:"data"`
	}
	var events []rawEvent
	size := 0
	for event, err := range c.runEvents(ctx, x, body) {
		if err != nil {
			return nil, err
		}
		if event.Name == (api.ErrorEvent{}).EventName() {
			return nil, api.FailureOf(event)
		}
		const perEvent = 64
		if size += perEvent + len(event.Name) + len(event.Data); size > maxResponseBytes {
			return nil, body.tooLong()
		}
		events = append(events, rawEvent{event.Name, event.Data})
	}
	document, err := jsontext.Marshal(events)
	if err != nil {
		return nil, c.unexpected(err)
	}
	return document, nil
}
