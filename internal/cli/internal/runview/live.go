package runview

import (
	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/ndjson"
)

// Live shows a person one run as it happens, across its pauses, for a command that has no stream of frames.
type Live struct {
	Agent string
	// Record and Session are set once the workspace has named them.
	Record, Session string

	view *terminal
}

// NewLive shows a run of agent on p.
func NewLive(p *render.Printer, agent string) *Live {
	return &Live{Agent: agent, view: &terminal{out: p, aside: p, tools: map[string]string{}}}
}

// Watch calls a streaming operation, and shows its events until the run ends or pauses. The closing frame is the caller's to show.
func Watch[Req any](c *command.Call, live *Live, op api.StreamOp[Req], request Req) (ndjson.Done, error) {
	workspace, err := c.Client()
	if err != nil {
		return ndjson.Done{}, err
	}
	defer live.view.endLine()
	spoke := false
	for event, err := range client.Stream(c.Ctx, workspace, op, request) {
		var frame ndjson.Frame
		if err == nil {
			frame, err = translate(live.Agent, event)
		}
		if err != nil {
			return ndjson.Done{}, err
		}
		switch frame := frame.(type) {
		case ndjson.Done:
			live.Record, live.Session = frame.RecordID, frame.SessionID
			if frame.Outcome != nil && !spoke {
				live.view.say(*frame.Response)
			}
			return frame, nil
		case ndjson.Status:
			if frame.RecordID != "" && live.Record == "" {
				live.Record, live.Session = frame.RecordID, frame.SessionID
			}
		case ndjson.Text:
			spoke = true
		}
		live.view.show(frame)
	}
	return ndjson.Done{}, client.BrokenStream()
}
