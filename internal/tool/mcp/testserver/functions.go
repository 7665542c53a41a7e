package testserver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"os"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// arguments has the fields of every function.
type arguments struct {
	Text  string `json:"text"`
	MS    int    `json:"ms"`
	Bytes int    `json:"bytes"`

	raw json.RawMessage
}

type function struct {
	name, description, properties string
	writes                        bool
	run                           func(context.Context, arguments) (*mcp.CallToolResult, error)
}

const (
	textProperty = `"text":{"type":"string"}`
	msProperty   = `"ms":{"type":"integer"}`
)

func addFunctions(server *mcp.Server, logFile string) {
	write := func(ctx context.Context, given arguments) (*mcp.CallToolResult, error) {
		if err := appendLine(logFile, cmp.Or(given.Text, "write")); err != nil {
			return nil, fmt.Errorf("write needs --log FILE: %w", err)
		}
		return textResult("written"), wait(ctx, given.MS)
	}
	for _, f := range []function{
		{"echo", "Returns text, or without it the arguments as sent.", textProperty + `,"number":{"type":"integer","maximum":18446744073709551615}`, false, echo},
		{"write", "Appends text to the log file, then waits ms.", textProperty + "," + msProperty, true, write},
		{"sleep", "Waits ms.", msProperty, false, sleep},
		{"fail", "Returns text as a failed result.", textProperty, false, fail},
		{"refuse", "Returns text as a protocol error.", textProperty, false, refuse},
		{"crash", "Prints text on stderr, and exits 7 without answering.", textProperty, true, crash},
		{"big", "Returns that many bytes on one line.", `"bytes":{"type":"integer"}`, false, big},
		{"env", "Returns the environment, a variable a line.", "", false, environment},
		{"cwd", "Returns the working folder.", "", false, workingFolder},
		{"content", "Returns one block of each kind.", "", false, everyKind},
	} {
		f.addTo(server)
	}
}

func drift(server *mcp.Server) {
	server.RemoveTools("big")
	function{"sleep", "Waits ms.", msProperty, true, sleep}.addTo(server)
}

func (f function) addTo(server *mcp.Server) {
	server.AddTool(&mcp.Tool{
		Name:        f.name,
		Description: f.description,
		InputSchema: json.RawMessage(`{"type":"object","properties":{` + f.properties + `}}`),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: !f.writes},
	}, f.handle)
}

func (f function) handle(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	given := arguments{raw: request.Params.Arguments}
	if err := json.Unmarshal(given.raw, &given); err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
	}
	return f.run(ctx, given)
}

func echo(_ context.Context, given arguments) (*mcp.CallToolResult, error) {
	result := textResult(cmp.Or(given.Text, string(given.raw)))
	result.StructuredContent = given.raw
	return result, nil
}

func sleep(ctx context.Context, given arguments) (*mcp.CallToolResult, error) {
	return textResult("slept"), wait(ctx, given.MS)
}

func fail(_ context.Context, given arguments) (*mcp.CallToolResult, error) {
	result := textResult(cmp.Or(given.Text, "failed on purpose"))
	result.IsError = true
	return result, nil
}

func refuse(_ context.Context, given arguments) (*mcp.CallToolResult, error) {
	return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: cmp.Or(given.Text, "refused on purpose")}
}

func crash(_ context.Context, given arguments) (*mcp.CallToolResult, error) {
	fmt.Fprintln(os.Stderr, cmp.Or(given.Text, "testserver: crashing"))
	os.Exit(7)
	return nil, nil
}

func big(_ context.Context, given arguments) (*mcp.CallToolResult, error) {
	return textResult(strings.Repeat("x", cmp.Or(given.Bytes, 1<<20))), nil
}

func environment(context.Context, arguments) (*mcp.CallToolResult, error) {
	return textResult(strings.Join(os.Environ(), "\n")), nil
}

func workingFolder(context.Context, arguments) (*mcp.CallToolResult, error) {
	dir, err := os.Getwd()
	return textResult(dir), err
}

func everyKind(context.Context, arguments) (*mcp.CallToolResult, error) {
	var picture bytes.Buffer
	err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1, 1)))
	return &mcp.CallToolResult{Content: []mcp.Content{
		&mcp.TextContent{Text: "plain text"},
		&mcp.ImageContent{MIMEType: "image/png", Data: picture.Bytes()},
		&mcp.AudioContent{MIMEType: "audio/wav", Data: []byte{0, 1, 2}},
		&mcp.ResourceLink{Name: "report", URI: "test://report"},
		&mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "test://note", Text: "embedded text"}},
		&mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "test://archive", MIMEType: "application/zip", Blob: []byte{0, 1}}},
	}}, err
}

func wait(ctx context.Context, milliseconds int) error {
	select {
	case <-time.After(min(time.Duration(milliseconds)*time.Millisecond, lifetime)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func textResult(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}
