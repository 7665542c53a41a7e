// Package openai translates between OpenAI's Chat Completions and a run. It reads no store.
package openai

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/execution"
)

// onlyFiles stands in for the text of a message that has none.
const onlyFiles = "See the attachment."

// Request is a completion request that can be honoured.
type Request struct {
	execution.Chat
	Stream, IncludeUsage bool
	Ignored              []string
}

// Read checks a request's body.
func Read(body []byte) (Request, error) {
	var asked api.Payload[api.CompletionRequest]
	if err := api.Decode(api.Wire{Body: body}, &asked); err != nil {
		return Request{}, err
	}
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(body, &fields) // Anything but an object has no model.
	given := asked.Body
	request := Request{Stream: given.Stream, IncludeUsage: given.StreamOptions.IncludeUsage}
	request.Agent, request.EndUser, request.Parameters = given.Model, cmp.Or(given.User, given.SafetyIdentifier), given.Parameters
	if given.Model == "" {
		return request, invalid("model", "is missing").WithHint("Give an agent's id. GET openai/models lists them.")
	}
	if given.SafetyIdentifier == request.EndUser {
		delete(fields, "safety_identifier") // It is ignored only where user names someone else.
	}
	var err error
	if request.Ignored, err = sortFields(fields); err != nil {
		return request, err
	}
	for i, message := range given.Messages {
		read, err := readMessage(fmt.Sprintf("messages[%d]", i), message)
		if err != nil {
			return request, err
		}
		request.add(read)
	}
	if request.Message.Text == "" && request.Message.Attachments == nil {
		return request, invalid("messages", "must end in a user's message that is not empty").WithHint("An agent cannot go on with a reply.")
	}
	request.Message.Text = cmp.Or(request.Message.Text, onlyFiles)
	return request, nil
}

// add gathers all that the user has said since the last reply into one message.
func (r *Request) add(next api.HistoryMessage) {
	blank := strings.TrimSpace(next.Text) == ""
	switch {
	case blank && next.Attachments == nil:
	case next.Role == api.UserRole:
		if !blank && r.Message.Text != "" {
			r.Message.Text += "\n\n"
		}
		if !blank {
			r.Message.Text += next.Text
		}
		r.Message.Role, r.Message.Attachments = next.Role, append(r.Message.Attachments, next.Attachments...)
	case next.Role == api.AssistantRole && r.Message.Role != "":
		r.Message.Text = cmp.Or(r.Message.Text, onlyFiles)
		r.History, r.Message = append(r.History, r.Message, next), api.HistoryMessage{}
	default:
		r.History = append(r.History, next)
	}
}

// sortFields refuses a field that would change what the answer is, and lists those that only tune a model.
func sortFields(fields map[string]json.RawMessage) (ignored []string, err error) {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		var harmless []string
		hint := "Leave it out."
		switch name {
		case "model", "messages", "stream", "stream_options", "user", "parameters":
			continue
		case "tools", "functions", "tool_choice", "function_call", "web_search_options":
			harmless, hint = []string{`[]`, `"none"`, `"auto"`}, "Leave it out. An agent calls its own tools, on the server."
		case "n":
			harmless, hint = []string{`1`}, "Leave it out. Each further reply would be a run, with its own writes."
		case "response_format":
			harmless, hint = []string{`{"type":"text"}`}, "Leave it out, and give the agent an outputContract."
		case "modalities":
			harmless = []string{`["text"]`}
		case "stop", "logprobs", "top_logprobs", "logit_bias", "audio":
			harmless = []string{`[]`, `{}`, `""`, `false`, `0`}
		default:
			if string(fields[name]) != "null" {
				ignored = append(ignored, name)
			}
			continue
		}
		if !slices.ContainsFunc(append(harmless, "null"), func(value string) bool { return jsontext.Equal([]byte(value), fields[name]) }) {
			return nil, unsupported(name, "cannot be honoured by an agent").WithHint("%s", hint)
		}
	}
	return ignored, nil
}

// fault is the details of a failure that one field of the request caused.
type fault struct {
	Param *string `json:"param"`
}

func invalid(param, problem string) *exitcode.Error {
	return exitcode.New(exitcode.Validation, "invalid_request", "%s %s.", param, problem).WithDetails(fault{&param})
}

func unsupported(param, problem string) *exitcode.Error {
	return exitcode.New(exitcode.Validation, "unsupported_parameter", "%s %s.", param, problem).WithDetails(fault{&param})
}
