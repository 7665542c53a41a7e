//go:build unix

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"fruxon/internal/base/jsontext"
)

// mcpDriver is an MCP client of fruxon mcp serve, with a person behind it.
type mcpDriver struct {
	session *mcp.ClientSession

	mutex           sync.Mutex
	answer          string
	asked, progress []string
}

func (d *mcpDriver) setAnswer(answer string) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.answer = answer
}

func (d *mcpDriver) elicit(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.asked = append(d.asked, request.Params.Message)
	switch d.answer {
	case "yes", "unticked":
		return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"confirm": d.answer == "yes"}}, nil
	case "blank":
		return &mcp.ElicitResult{Action: "accept"}, nil
	}
	return &mcp.ElicitResult{Action: "decline"}, nil
}

// noteProgress reads the wire, as the SDK may hand a notification over after the result that followed it.
type noteProgress struct {
	mcp.Transport
	mcp.Connection
	driver *mcpDriver
}

func (n *noteProgress) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	n.Connection, err = n.Transport.Connect(ctx)
	return n, err
}

func (n *noteProgress) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := n.Connection.Read(ctx)
	var progress mcp.ProgressNotificationParams
	if notice, is := message.(*jsonrpc.Request); is && notice.Method == "notifications/progress" && json.Unmarshal(notice.Params, &progress) == nil {
		n.driver.mutex.Lock()
		defer n.driver.mutex.Unlock()
		n.driver.progress = append(n.driver.progress, progress.Message)
	}
	return message, err
}

func connectMCP(ts *testscript.TestScript, s *script, args []string) {
	server := exec.Command(filepath.Join(programs, "fruxon"), append([]string{"mcp", "serve"}, args[1:]...)...)
	server.Dir, server.Env = ts.MkAbs("."), append(environment(ts.Getenv("WORK")), "PATH="+ts.Getenv("PATH"))
	driver := &mcpDriver{}
	options := &mcp.ClientOptions{ElicitationHandler: driver.elicit}
	protocol, mute := strings.CutSuffix(args[0], "+mute")
	if mute {
		options = nil
	}
	transport := &noteProgress{Transport: &mcp.CommandTransport{Command: server}, driver: driver}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, options).Connect(context.Background(), transport, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	ts.Check(err)
	ts.Defer(func() { session.Close() })
	if got := session.InitializeResult().ProtocolVersion; got != protocol {
		ts.Fatalf("the protocol is %s", got)
	}
	driver.session, s.driver = session, driver
}

func callMCP(ts *testscript.TestScript, s *script, args []string) {
	var arguments struct {
		Command string   `json:"command,omitempty"`
		Args    []string `json:"args,omitempty"`
		Body    string   `json:"body,omitempty"`
	}
	for i, word := range args[1:] {
		if file, isBody := strings.CutPrefix(word, "body=@"); isBody {
			arguments.Body = ts.ReadFile(file)
		} else if i == 0 {
			arguments.Command = word
		} else {
			arguments.Args = append(arguments.Args, word)
		}
	}
	params := &mcp.CallToolParams{Name: args[0], Arguments: arguments}
	params.SetProgressToken("token")
	result, err := s.driver.session.CallTool(context.Background(), params)
	ts.Check(err)
	text := json.RawMessage(result.Content[0].(*mcp.TextContent).Text)
	if !jsontext.Equal(text, jsontext.Of(result.StructuredContent)) {
		ts.Fatalf("the text and the structured result differ: %s", text)
	}
	var reply jsontext.Object
	ts.Check(json.Unmarshal(text, &reply))
	if failure := reply.Get("error"); (failure != nil) != result.IsError {
		ts.Fatalf("isError is %t with %s", result.IsError, text)
	} else if failure != nil {
		ts.Check(conforms("error.json", jsontext.Of(jsontext.Object{}.With("error", failure))))
	}
	d := s.driver
	d.mutex.Lock()
	defer d.mutex.Unlock()
	reply = reply.With("failed", jsontext.Of(result.IsError)).With("asked", jsontext.Of(append([]string{}, d.asked...))).With("progress", jsontext.Of(append([]string{}, d.progress...)))
	d.asked, d.progress, s.streams = nil, nil, false
	fmt.Fprintf(ts.Stdout(), "%s\n", jsontext.Of(reply))
}
