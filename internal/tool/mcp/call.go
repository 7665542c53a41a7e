package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"fruxon/internal/base/tracecontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
)

const notSent = "The call was not sent."

// call lets the request run at most once. Whatever goes wrong becomes a result for the model.
func (s *server) call(ctx context.Context, offered Function, arguments json.RawMessage) Result {
	if arguments = bytes.TrimSpace(arguments); len(arguments) == 0 || string(arguments) == "null" {
		arguments = json.RawMessage("{}")
	}
	if arguments[0] != '{' || !json.Valid(arguments) {
		return failedResult("The arguments of %s are not a JSON object. %s", offered.Name, notSent)
	}
	if s.isScripts() {
		return s.runScript(ctx, offered, arguments)
	}
	result, lapsed := s.attempt(ctx, nil, offered, arguments)
	if lapsed != nil {
		result, _ = s.attempt(ctx, lapsed, offered, arguments)
	}
	return result
}

// attempt also returns its session if that had ended before the request could run.
func (s *server) attempt(ctx context.Context, lapsed *link, offered Function, arguments json.RawMessage) (Result, *link) {
	session, functions, err := s.ready(ctx, lapsed)
	if exitcode.HasReason(err, catalog.ReasonNeedsLogin) {
		return s.loginResult(err), nil
	} else if err != nil {
		return failedResult("%s %s", notSent, exitcode.From(err).Message), nil
	}
	function, err := offered.stillAmong(functions, arguments)
	if err != nil {
		return failedResult("The tool %s has changed: %s. %s", s.tool.Name, err, notSent), nil
	}
	limited, cancel := context.WithTimeout(ctx, s.limits.call)
	defer cancel()
	call, err := s.send(limited, session, function, arguments)
	if err == nil {
		var result Result
		if result, err = readResult(call.answer.Result, s.secrets); err == nil {
			return s.checkOutput(function, call.answer.Result, result), nil
		}
	}

	var refusal *jsonrpc.Error
	var cause, more string
	var ended *link
	switch {
	case call.answer != nil && errors.As(err, &refusal):
		return s.refusedResult(refusal), nil
	case call.answer != nil:
		cause = err.Error()
	case ctx.Err() != nil:
		cause = "the call was cancelled"
	case session.remote != nil && !call.sent && (call.undelivered == nil || !call.undelivered.tried):
		cause, ended = "its session has ended", session
	case limited.Err() != nil:
		cause = fmt.Sprintf("no answer within %s (%s)", s.limits.call, callTimeoutVariable)
		s.spent.Store(true) // It may be stuck for good.
		if !s.isShared() {  // What a shared server last printed may be of another run's call.
			more = session.lastOutput(s.secrets)
		}
	case session.stdio != nil:
		cause = "its server ended (" + session.stdio.ending() + ")"
		more = session.lastOutput(s.secrets)
	case call.undelivered != nil && call.undelivered.login != nil && !call.sent:
		return s.loginResult(call.undelivered.login), nil
	case call.undelivered != nil:
		cause = call.undelivered.Error()
		if call.undelivered.expired() && !call.sent {
			ended = session
		} else if call.undelivered.unauthorized() {
			more = " " + howToAuthorize(s.tool)
		}
	case saysTooLong(err):
		cause = answerTooLong().Error()
	default:
		cause = "its answer was lost, or is unreadable"
	}
	effect := notSent
	if call.sent {
		effect = "The call may have taken effect."
	} else if call.undelivered != nil && call.undelivered.status != 0 {
		effect = "The call was turned away."
	}
	result := failedResult("The tool %s failed: %s. %s%s", s.tool.Name, s.secrets.Document(cause), effect, more)
	result.Unknown = call.sent
	return result, ended
}

// send makes the call. For a tool that accepts defaults, it goes on for as long as the server asks for forms.
func (s *server) send(ctx context.Context, session *link, function Function, arguments json.RawMessage) (exchange, error) {
	if session.mirrorsArguments() {
		headers := http.Header{}
		headerSchemaOf(function.InputSchema).mirror(arguments, headers)
		ctx = context.WithValue(ctx, paramHeadersKey{}, headers)
	}
	params := &sdk.CallToolParams{Name: function.Name, Arguments: arguments}
	for round := 1; ; round++ {
		params.Meta = traceMeta(ctx)
		call, err := session.verbatim.record(ctx, func(ctx context.Context) error {
			_, err := session.session.CallTool(ctx, params)
			return err
		})
		call.sent = call.sent || round > 1
		if err != nil || !s.tool.AcceptDefaults || round == mostRounds {
			return call, err
		}
		if params = nextRound(params, call.answer.Result); params == nil {
			return call, nil
		}
	}
}

// traceMeta lets the server's own spans join the run's trace.
func traceMeta(ctx context.Context) (meta sdk.Meta) {
	for name, value := range tracecontext.From(ctx).Fields {
		if meta == nil {
			meta = sdk.Meta{}
		}
		meta[name] = value
	}
	return meta
}

func (s *server) refusedResult(refusal *jsonrpc.Error) Result {
	detail := s.secrets.Document(refusal.Message)
	if len(refusal.Data) > 0 {
		detail += "\n" + string(s.secrets.JSON(refusal.Data))
	}
	return failedResult("The tool %s answered with error %d: %s", s.tool.Name, refusal.Code, detail)
}
