package mcpserver

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"fruxon/internal/agentmode"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/ndjson"
)

type commandArguments struct {
	Command string          `json:"command"`
	Args    []string        `json:"args"`
	Body    json.RawMessage `json:"body"` // Text, though models also send the object itself.
}

func (s *server) runner(readOnly bool) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		s.calls.RLock()
		defer s.calls.RUnlock()
		var arguments commandArguments
		if err := decode(request, &arguments); err != nil {
			return Reply{}.with(err), nil
		}
		ctx, cancel := context.WithTimeoutCause(ctx, s.Timeout, exitcode.New(exitcode.Server, "timeout", "The call was stopped after %s.", s.Timeout).
			WithHint("Check what it did before you repeat it. For a long run, pass --detach, then use agents executions wait."))
		defer cancel()
		defer context.AfterFunc(s.open, cancel)()
		return s.run(ctx, request, arguments, readOnly), nil
	}
}

func (s *server) run(ctx context.Context, request *mcp.CallToolRequest, arguments commandArguments, readOnly bool) *mcp.CallToolResult {
	progress := startProgress(ctx, request)
	defer progress.stop()
	var gathered gatherer
	line := command.GuestRequest{
		Command: arguments.Command, Args: arguments.Args, ReadOnly: readOnly,
		Progress: progress, Notice: gathered.notice, Result: gathered.result,
		Frame: func(frame ndjson.Frame) {
			gathered.frame(frame)
			progress.frame(frame)
		},
	}
	if body := jsontext.Text(arguments.Body); body != "" && string(arguments.Body) != "null" {
		line.Body = []byte(body)
	}
	approved, err := s.questions.answered(request)
	if err != nil {
		return Reply{}.with(err)
	}
	line.Confirm = func(question agentmode.Question) error { return confirm(request, line, question, approved) }
	err = s.guest.Run(ctx, line)
	if unasked := (unaskedError{}); errors.As(err, &unasked) {
		return s.questions.ask(request, unasked.message)
	}
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = context.Cause(ctx)
	}
	reply, tooLarge := gathered.reply()
	if tooLarge != nil && readOnly && err == nil {
		return Reply{}.with(tooLarge)
	}
	return reply.with(err)
}
