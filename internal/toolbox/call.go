package toolbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// call sends the request once. Whatever goes wrong becomes a result for the model.
func (s *server) call(ctx context.Context, function string, arguments json.RawMessage) Result {
	if arguments = bytes.TrimSpace(arguments); len(arguments) == 0 || string(arguments) == "null" {
		arguments = json.RawMessage("{}")
	}
	if arguments[0] != '{' || !json.Valid(arguments) {
		return failedResult("The arguments of %s are not a JSON object. The call was not sent.", function)
	}
	limited, cancel := context.WithTimeout(ctx, s.limits.call)
	defer cancel()
	call, err := s.verbatim.record(limited, func(ctx context.Context) error {
		_, err := s.session.CallTool(ctx, &mcp.CallToolParams{Name: function, Arguments: arguments})
		return err
	})
	if err == nil {
		var result Result
		if result, err = readResult(call.answer.Result, s.secrets); err == nil {
			return result
		}
	}

	var refusal *jsonrpc.Error
	var cause, output string
	switch {
	case call.answer != nil && errors.As(err, &refusal):
		return s.refusedResult(refusal)
	case call.answer != nil:
		cause = err.Error()
	case ctx.Err() != nil:
		cause = "the call was cancelled"
	case limited.Err() != nil:
		cause, output = fmt.Sprintf("no answer within %s (%s)", s.limits.call, callTimeoutVariable), s.stdio.output.sentence(s.secrets)
	default:
		cause = "its server ended (" + s.stdio.ending() + ")"
		output = s.stdio.output.sentence(s.secrets)
	}
	effect := "The call was not sent."
	if call.sent {
		effect = "The call may have taken effect."
	}
	result := failedResult("The tool %s failed: %s. %s%s", s.tool.Name, cause, effect, output)
	result.Unknown = call.sent
	return result
}

func (s *server) refusedResult(refusal *jsonrpc.Error) Result {
	detail := s.secrets.text(refusal.Message)
	if len(refusal.Data) > 0 {
		detail += "\n" + string(s.secrets.json(refusal.Data))
	}
	return failedResult("The tool %s answered with error %d: %s", s.tool.Name, refusal.Code, detail)
}
