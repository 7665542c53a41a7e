package mcp

import (
	"context"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/process"
)

// stdioConnection is an MCP connection to a child process. The SDK's own fails
// for good on one stray or long line, and leaves grandchildren running.
type stdioConnection struct {
	child    *process.Process
	output   process.Output
	incoming chan jsonrpc.Message // Closed when stdout ends.
	writing  chan struct{}        // A lock for which the wait can be cancelled.
	closed   chan struct{}
	close    sync.Once
	release  func()      // Removes a confined server's scratch folder.
	answered atomic.Bool // It has sent a result, so it is an MCP server.
	ended    atomic.Bool // Its stdout has ended.
}

var studyShapes = jsontext.Study((*functionPage)(nil), (*listedFunction)(nil), (*wireResult)(nil), (*wireContent)(nil))

func spawn(tool catalog.Definition, given catalog.Grant) (*stdioConnection, error) {
	studyShapes()
	c := &stdioConnection{incoming: make(chan jsonrpc.Message), writing: make(chan struct{}, 1), closed: make(chan struct{})}
	spec, release, err := tool.Confined(process.Spec{
		Path: tool.Stdio.Program, Args: tool.Stdio.Args, Dir: workingFolder(tool), Env: given.Env,
		ReadStdout: func(stdout io.Reader) {
			defer close(c.incoming)
			defer c.ended.Store(true)
			readMessages(stdout, c.deliver, &c.output)
		},
		ReadStderr: func(stderr io.Reader) { _, _ = io.Copy(&c.output, stderr) },
	}, given.Home)
	if err != nil {
		return nil, err
	}
	c.release = sync.OnceFunc(release)
	if c.child, err = process.Start(spec); err != nil {
		c.release()
	}
	return c, err
}

// workingFolder never falls back to the current folder, where a relative
// argument could name a file that nobody approved.
func workingFolder(tool catalog.Definition) string {
	if _, err := os.Stat(tool.Stdio.Dir); err != nil && tool.RunsConfined() {
		return "" // Its scratch folder, as it may read the one that it starts in.
	}
	home, _ := os.UserHomeDir()
	for _, dir := range []string{tool.Stdio.Dir, home} {
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			return dir
		}
	}
	return string(os.PathSeparator)
}

func (c *stdioConnection) deliver(message jsonrpc.Message) {
	if response, isResponse := message.(*jsonrpc.Response); isResponse && response.Error == nil {
		c.answered.Store(true)
	}
	select {
	case c.incoming <- message:
	case <-c.closed:
	}
}

func (c *stdioConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, open := <-c.incoming:
		if open {
			return message, nil
		}
	case <-c.closed:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	return nil, io.EOF
}

// Write returns when ctx ends, even if the server has stopped reading. The line
// is then still written whole, or not at all, so that later ones stay readable.
func (c *stdioConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	select {
	case c.writing <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	written := make(chan error, 1)
	go func() {
		_, err := c.child.Write(append(line, '\n'))
		<-c.writing
		written <- err
	}()
	select {
	case err := <-written:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *stdioConnection) Close() error {
	c.close.Do(func() { close(c.closed) })
	c.child.Stop()
	c.release()
	return nil
}

func (c *stdioConnection) SessionID() string { return "" }

// ending stops what is left of a server that has gone quiet, and says how it ended.
func (c *stdioConnection) ending() string {
	_ = c.Close()
	return c.child.ExitStatus()
}
