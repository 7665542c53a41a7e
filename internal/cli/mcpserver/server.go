// Package mcpserver gives an MCP client a guest's commands, as three tools.
package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
)

// Options are fixed when the server starts.
type Options struct {
	Version, Workspace string
	Timeout            time.Duration // Of each call.
	In                 io.Reader
	Out                io.Writer
}

type server struct {
	Options
	guest     *command.Guest
	questions questions
	open      context.Context // Ends when the client has gone.
	calls     sync.RWMutex    // Each call holds it for reading.
}

const (
	describeSchema = `{"type":"object","properties":{"command":{"type":"string","description":"A command or group. Leave out to list all."}},"additionalProperties":false}`
	commandSchema  = `{"type":"object","properties":{"command":{"type":"string","description":"Its path, such as: agents draft run"},` +
		`"args":{"type":"array","items":{"type":"string"},"description":"Arguments and flags, one word each, unquoted"},` +
		`"body":{"type":"string","description":"JSON or YAML, in place of --file"}},"required":["command"],"additionalProperties":false}`
)

// Serve answers until the input ends or ctx is cancelled, and then stops the calls that are still open.
func Serve(ctx context.Context, guest *command.Guest, options Options) error {
	open, leave := context.WithCancel(ctx)
	s := &server{Options: options, guest: guest, open: open}
	defer s.calls.Lock()
	defer leave()
	protocol := mcp.NewServer(&mcp.Implementation{Name: "fruxon", Version: options.Version}, &mcp.ServerOptions{
		Instructions: "Builds, runs, tests and debugs AI agents in the workspace " + options.Workspace + ". Start with describe. " +
			"A hint that says `fruxon a b X --y` means command \"a b\" with args [\"X\",\"--y\"].",
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	protocol.AddTool(&mcp.Tool{
		Name: "describe", Description: "List fruxon's commands for AI agents, or give one command's arguments, flags and output schema.",
		InputSchema: json.RawMessage(describeSchema), Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	}, s.describe)
	protocol.AddTool(&mcp.Tool{
		Name: "read", Description: "Run a fruxon command that changes nothing. Gives {result} or {error}, with its reason and a hint.",
		InputSchema: json.RawMessage(commandSchema), Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	}, s.runner(true))
	protocol.AddTool(&mcp.Tool{
		Name: "run", Description: "Run a fruxon command that writes, deletes, or calls a model or tools. A run gives {frames}, ending in done. Guarded commands ask the person.",
		InputSchema: json.RawMessage(commandSchema),
	}, s.runner(false))
	// The limit leaves room for a body of the largest size, escaped.
	err := protocol.Run(ctx, &mcp.IOTransport{Reader: input{options.In, leave}, Writer: output{options.Out}, MaxLineLength: 2 * document.MaxBytes})
	if err == nil || ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return exitcode.New(exitcode.Validation, "mcp_protocol", "The MCP connection broke: %w.", err).WithHint("Send one JSON-RPC message a line.")
}

// input notices at once that the client has gone, so that no run spends for nobody.
type input struct {
	io.Reader
	ended func()
}

func (i input) Read(into []byte) (int, error) {
	n, err := i.Reader.Read(into)
	if err != nil {
		i.ended()
	}
	return n, err
}

func (input) Close() error { return nil }

type output struct{ io.Writer }

func (output) Close() error { return nil }

func (s *server) describe(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var arguments struct {
		Command string `json:"command"`
	}
	if err := decode(request, &arguments); err != nil {
		return Reply{}.with(err), nil
	}
	description, err := s.guest.Describe(arguments.Command)
	if err != nil {
		return Reply{}.with(err), nil
	}
	return Reply{Result: jsontext.Of(description)}.with(nil), nil
}

func decode(request *mcp.CallToolRequest, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(request.Params.Arguments))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil && !errors.Is(err, io.EOF) {
		return exitcode.New(exitcode.Usage, "invalid_arguments", "The arguments do not fit the tool's schema: %w.", err).
			WithHint(`Write them like {"command":"agents list","args":["--limit","5"]}.`)
	}
	return nil
}
