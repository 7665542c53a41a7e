package mcpserver

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/ndjson"
)

// maxOutput bounds a result, or a run's frames: all of it goes into a model's context.
const maxOutput = 256 << 10

// Reply is a call's structured result. With Error alone, it is the CLI's envelope.
type Reply struct {
	Error   *exitcode.EnvelopeBody `json:"error,omitempty"`
	Result  json.RawMessage        `json:"result,omitempty"`
	Frames  []json.RawMessage      `json:"frames,omitempty"`
	Notices []command.Notice       `json:"notices,omitempty"`
}

func (r Reply) with(failure error) *mcp.CallToolResult {
	if failure != nil {
		r.Error = new(exitcode.From(failure).Envelope().Error)
	}
	document := jsontext.Of(r)
	return &mcp.CallToolResult{IsError: failure != nil, StructuredContent: document, Content: []mcp.Content{&mcp.TextContent{Text: string(document)}}}
}

// gatherer collects what a command puts out. A command that was given up on may still be writing.
type gatherer struct {
	mutex sync.Mutex
	Reply
	text          strings.Builder // Deltas that have no frame yet.
	size, dropped int
}

func (g *gatherer) notice(notice command.Notice) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.Notices = append(g.Notices, notice)
}

func (g *gatherer) result(document json.RawMessage) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.Result = document
}

func (g *gatherer) frame(frame ndjson.Frame) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if text, isText := frame.(ndjson.Text); isText {
		if g.text.Len() <= maxOutput {
			g.text.WriteString(text.Delta)
		}
		return
	}
	g.flushText()
	g.keep(frame)
}

func (g *gatherer) flushText() {
	if g.text.Len() > 0 {
		g.keep(ndjson.Text{Delta: g.text.String()})
		g.text.Reset()
	}
}

// keep drops the frames past the limit, but never one that tells the outcome.
func (g *gatherer) keep(frame ndjson.Frame) {
	line, _ := ndjson.Encode(frame) // Frames are plain data.
	if done, isDone := frame.(ndjson.Done); isDone && len(line) > maxOutput {
		outcome := *done.Outcome
		outcome.Response, done.Outcome = nil, &outcome
		line, _ = ndjson.Encode(done)
		g.dropped++
	}
	if g.size += len(line); g.size > maxOutput && !slices.Contains([]string{"done", "error", "turn_complete", "stopped"}, frame.FrameType()) {
		g.dropped++
		return
	}
	g.Frames = append(g.Frames, line)
}

// reply also returns why the result was left out, if it was. Its notices say the same.
func (g *gatherer) reply() (reply Reply, tooLarge *exitcode.Error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.flushText()
	reply = g.Reply
	if g.dropped > 0 {
		reply.Notices = append(slices.Clip(reply.Notices), command.Notice{
			Reason: "output_cut", Message: fmt.Sprintf("What passed %d KiB was left out, from %d of the frames.", maxOutput>>10, g.dropped), Hint: "The run's record is whole: see agents executions trace --brief.",
		})
	}
	if len(reply.Result) > maxOutput {
		tooLarge = exitcode.New(exitcode.Validation, "output_too_large", "The command ran, but its result passes %d KiB and is left out.", maxOutput>>10).WithHint("Ask for less, as with --fields or --limit.")
		reply.Result, reply.Notices = nil, append(slices.Clip(reply.Notices), command.Notice{Reason: tooLarge.Reason, Message: tooLarge.Message})
	}
	return reply, tooLarge
}
