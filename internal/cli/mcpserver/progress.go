package mcpserver

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"fruxon/internal/ndjson"
)

const (
	// heartbeat keeps alive the clients that give up on a silent call.
	heartbeat = 5 * time.Second
	textGap   = time.Second
)

// progress notifies a client that asked for it, and never after the call's result.
type progress struct {
	ctx     context.Context
	request *mcp.CallToolRequest
	timer   *time.Timer

	mutex    sync.Mutex
	token    any // Nil once there is nobody to tell.
	count    float64
	lastText time.Time
}

func startProgress(ctx context.Context, request *mcp.CallToolRequest) *progress {
	p := &progress{ctx: ctx, request: request, token: request.Params.GetProgressToken()}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.timer = time.AfterFunc(heartbeat, func() { p.say("Still working") })
	return p
}

func (p *progress) stop() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.token = nil
	p.timer.Stop()
}

func (p *progress) say(message string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.token == nil {
		return
	}
	p.count++
	// A client that is gone ends the call by itself.
	_ = p.request.Session.NotifyProgress(p.ctx, &mcp.ProgressNotificationParams{ProgressToken: p.token, Progress: p.count, Message: message})
	p.timer.Reset(heartbeat)
}

// Write takes the lines that a person would see.
func (p *progress) Write(line []byte) (int, error) {
	if message := strings.TrimSpace(string(line)); message != "" {
		p.say(message)
	}
	return len(line), nil
}

func (p *progress) frame(frame ndjson.Frame) {
	switch frame := frame.(type) {
	case ndjson.Text:
		if time.Since(p.lastText) >= textGap {
			p.lastText = time.Now()
			p.say("The model is writing")
		}
	case ndjson.ToolCall:
		p.say("Calling " + frame.Name)
	case ndjson.ToolResult:
		p.say("The call " + frame.Status)
	case ndjson.Status:
		p.say(strings.TrimSpace(frame.Status + " " + frame.RecordID))
	case ndjson.Start, ndjson.StepTrace, ndjson.Usage, ndjson.Done, ndjson.Error:
	default:
		p.say(frame.FrameType())
	}
}
