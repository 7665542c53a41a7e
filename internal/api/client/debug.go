package client

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

const (
	masked        = "[masked]"
	maxLoggedBody = 16 << 10
)

// DebugLine tells of one request, or of its response.
type DebugLine struct {
	Event      string            `json:"event"` // request or response.
	Method     string            `json:"method"`
	URL        string            `json:"url"`
	Headers    map[string]string `json:"headers,omitempty"`
	Status     int               `json:"status,omitempty"`
	DurationMs int64             `json:"duration_ms,omitempty"`
	Failure    string            `json:"failure,omitempty"` // Its reason.
	Bytes      int               `json:"bytes,omitempty"`
	Body       json.RawMessage   `json:"body,omitempty"`
}

// LogTo passes every request and response to log, with secrets masked. Call it before any request.
func (c *Client) LogTo(log func(DebugLine)) { c.debug = log }

func (c *Client) logRequest(x *exchange, request *http.Request) {
	if c.debug == nil {
		return
	}
	line := c.debugLine("request", x, x.body)
	line.Headers = map[string]string{}
	for name, values := range request.Header {
		if line.Headers[name] = strings.Join(values, ", "); name != idempotencyHeader && namesSecret(name) {
			line.Headers[name] = masked
		}
	}
	c.debug(line)
}

func (c *Client) logResponse(x *exchange, body *responseBody, took time.Duration, err error) {
	if c.debug == nil {
		return
	}
	line := c.debugLine("response", x, body.whole)
	line.Status, line.DurationMs = body.status, took.Milliseconds()
	if err != nil {
		line.Failure = exitcode.From(err).Reason
	}
	c.debug(line)
}

func (c *Client) debugLine(event string, x *exchange, body []byte) DebugLine {
	line := DebugLine{Event: event, Method: x.method, Bytes: len(body)}
	if address, err := url.Parse(c.baseURL + x.path); err == nil {
		query, _ := url.ParseQuery(x.query) // We encoded it.
		for name := range query {
			if namesSecret(name) {
				query.Set(name, masked)
			}
		}
		address.User, address.RawQuery = nil, query.Encode()
		line.URL = c.withoutToken(address.String())
	}
	if len(body) <= maxLoggedBody && holdsNoSecret(strings.TrimPrefix(x.path, c.workspacePath())) {
		if value, err := jsontext.Decode([]byte(c.withoutToken(string(body)))); err == nil {
			line.Body = jsontext.Of(maskFields(value))
		}
	}
	return line
}

func (c *Client) withoutToken(text string) string {
	if c.token == "" {
		return text
	}
	return strings.ReplaceAll(text, c.token, masked)
}

// holdsNoSecret lists the paths whose bodies are logged, so that a new route's are not.
func holdsNoSecret(path string) bool {
	plain := []api.Route{
		api.Route(api.GetEngine), api.Route(api.ListAgents), api.Route(api.GetAgent), api.Route(api.ListRevisions), api.Route(api.GetRevision),
		api.Route(api.GetDraft), api.Route(api.ListBudgets), api.Route(api.GetBudget),
	}
	return slices.ContainsFunc(plain, func(route api.Route) bool {
		_, matches := route.Match(path)
		return matches
	})
}

func namesSecret(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc([]string{"authorization", "token", "secret", "password", "key", "credential", "code", "default", "header"}, func(word string) bool {
		return strings.Contains(name, word)
	})
}

func maskFields(value any) any {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			value[i] = maskFields(item)
		}
	case map[string]any:
		for name, field := range value {
			if _, isSwitch := field.(bool); namesSecret(name) && !isSwitch && name != "toolKey" {
				value[name] = masked
			} else {
				value[name] = maskFields(field)
			}
		}
	}
	return value
}
