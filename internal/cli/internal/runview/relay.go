// Package runview shows a run's events as frames, for every command that follows a run.
package runview

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/ndjson"
)

// Showing is embedded in the input of such a command.
type Showing struct {
	Final  bool `flag:"final" help:"Emit only start and the closing frame. done then holds the whole response, which --jq '.response // empty' picks. A --jq that fails on start skips it."`
	Strict bool `flag:"strict" help:"Exit 1 if a tool failed or was missing, or a reply was cut short or flawed; exit 16 if the run paused for a person."`
}

// Stream declares the frames of a run.
func Stream() *command.Stream {
	return &command.Stream{Frames: ndjson.RunFrames(), Text: forPeople, ID: func(frame ndjson.Frame) string {
		done, _ := frame.(ndjson.Done)
		return done.RecordID
	}}
}

// Start opens the stream. Every later failure of the command ends it with an error frame.
func Start(c *command.Call, agent string) error {
	return c.Stream().Emit(ndjson.Start{SchemaVersion: ndjson.RunSchemaVersion, Agent: agent})
}

// Deadline ends the call with failure after limit, if there is one.
func Deadline(c *command.Call, limit time.Duration, failure *exitcode.Error) (release func()) {
	if limit == 0 {
		return func() {}
	}
	outer := c.Ctx
	limited, cancel := context.WithTimeoutCause(outer, limit, failure)
	c.Ctx = limited
	return func() {
		cancel()
		c.Ctx = outer
	}
}

var studyFrames = jsontext.Study(
	(*ndjson.Status)(nil), (*ndjson.StepTrace)(nil), (*ndjson.ToolCall)(nil), (*ndjson.ToolResult)(nil),
	(*ndjson.Text)(nil), (*ndjson.Usage)(nil), (*ndjson.Done)(nil),
)

// Relay calls a streaming operation, and emits its events until the run ends or pauses.
func Relay[Req any](c *command.Call, showing Showing, agent string, op api.StreamOp[Req], request Req) error {
	studyFrames()
	workspace, err := c.Client()
	if err != nil {
		return err
	}
	var said strings.Builder
	for event, err := range client.Stream(c.Ctx, workspace, op, request) {
		var frame ndjson.Frame
		if err == nil {
			frame, err = translate(agent, event)
		}
		if err != nil && c.Ctx.Err() != nil {
			return context.Cause(c.Ctx) // It says more than the run's "cancelled".
		} else if err != nil {
			return err
		}
		switch frame := frame.(type) {
		case nil:
			continue
		case ndjson.Done:
			return showing.close(c, frame, said.String())
		case ndjson.Status:
			if frame.RecordID != "" {
				c.Stream().SetRecord(frame.RecordID)
			}
			if showing.Final && frame.Message != "" {
				c.Notice(command.Notice{Reason: cmp.Or(frame.Reason, frame.Status), Message: frame.Message, Hint: frame.Hint})
			}
		case ndjson.Text:
			if showing.Final {
				said.WriteString(frame.Delta)
			}
		}
		if !showing.Final {
			if err := c.Stream().Emit(frame); err != nil {
				return err
			}
		}
	}
	return client.BrokenStream()
}

// close emits done, then holds the run to --strict.
func (o Showing) close(c *command.Call, done ndjson.Done, said string) error {
	if done.Outcome != nil {
		if done.Response = new(cmp.Or(*done.Response, said)); !o.Final {
			done.Response = nil
		}
	}
	if err := c.Stream().Emit(done); err != nil {
		return err
	}
	return o.Judge(done)
}

// Judge holds a run that did not fail to --strict.
func (o Showing) Judge(done ndjson.Done) error {
	trace := fmt.Sprintf("fruxon agents executions trace %s %s", done.Agent, done.RecordID)
	switch {
	case !o.Strict:
	case done.Outcome == nil:
		return exitcode.New(exitcode.Interactive, "waiting_for_human", "The run has paused for a person.").WithHint("%s shows what it waits for. Without --strict this is exit 0.", trace)
	case len(done.MissingTools) > 0:
		return exitcode.New(exitcode.Generic, "missing_tools", "The run went without %s.", strings.Join(done.MissingTools, ", ")).
			WithHint("The notes of %s say why.", trace).WithDetails(done.MissingTools)
	case done.ToolErrors > 0:
		return exitcode.New(exitcode.Generic, "tool_errors", "%d of the run's tool calls did not succeed.", done.ToolErrors).WithHint("%s names the first.", trace)
	case done.Truncated:
		return exitcode.New(exitcode.Generic, "truncated", "The output limit cut the reply short.").WithHint("Raise definition.provider.maxTokens.")
	default:
		return JudgeFlaws(done.Flaws, done.Agent, done.RecordID)
	}
	return nil
}

// JudgeFlaws is what --strict makes of a run's flawed turns, or nil if it had none.
func JudgeFlaws(flaws []model.Flaw, agent, record string) error {
	if len(flaws) == 0 {
		return nil
	}
	return exitcode.New(exitcode.Generic, string(flaws[0]), "%s", flaws[0].Sentence()).
		WithHint("fruxon agents executions trace %s %s shows the turn.", agent, record).WithDetails(flaws)
}

func decode[T any](event api.Event, convert func(T) ndjson.Frame) (ndjson.Frame, error) {
	var data T
	if err := json.Unmarshal(event.Data, &data); err != nil {
		return nil, exitcode.New(exitcode.Server, "unexpected_response", "The server sent a %s event that does not parse: %w.", event.Name, err)
	}
	return convert(data), nil
}
