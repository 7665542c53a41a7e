package sandbox

import (
	"cmp"
	"context"
	"time"

	"fruxon/internal/api/client"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/runview"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/ndjson"
)

type following struct {
	Timeout time.Duration `flag:"timeout" value:"TIME" default:"300" help:"Stop following after this long, with exit 14."`
	Strict  bool          `flag:"strict" help:"Exit 1 if the turn's outcome is failed, or a reply was flawed."`
}

type streamInput struct {
	sessionInput
	following
}

func turnStream() *command.Stream {
	return &command.Stream{Frames: ndjson.SandboxFrames(), Text: printFrames}
}

func streamCommand() command.Command {
	return command.Spec[streamInput, command.Streamed]{
		Path: "agents sandbox stream", Summary: "Follow the current turn.", Effect: command.Read, Stream: turnStream(),
		Help:     "It replays the turn from its start or its last resumption, and exits 0 after turn_complete. If the outcome is suspended, settle the gate and stream again.",
		Examples: []command.Example{{Command: `fruxon agents sandbox stream "$SANDBOX" --strict`, Description: "See what the agent did"}},
		Run: func(c *command.Call, in streamInput) (command.Streamed, error) {
			return command.Streamed{}, in.follow(c, in.Session, nil)
		},
	}
}

// follow emits a turn's frames. send, if not nil, starts the turn.
func (f following) follow(c *command.Call, session string, send func() (ndjson.Sent, error)) error {
	out := c.Stream()
	if err := out.Emit(ndjson.Start{SchemaVersion: 1, Stream: "sandbox", Session: session}); err != nil {
		return err
	}
	defer runview.Deadline(c, f.Timeout, exitcode.New(exitcode.Server, "wait_timeout", "The turn had no outcome after %s.", f.Timeout).WithHint("Raise --timeout."))()
	workspace, err := c.Client()
	if err != nil {
		return err
	}
	var sendNow func() error
	if send != nil {
		sendNow = func() error {
			sent, err := send()
			if err != nil {
				return err
			}
			return out.Emit(sent)
		}
	}
	var failure ndjson.TurnFailed
	complete, err := client.FollowTurn(c.Ctx, workspace, session, sendNow, func(frame ndjson.Frame) error {
		if failed, is := frame.(ndjson.TurnFailed); is {
			failure = failed
		}
		return out.Emit(frame)
	})
	if cause := context.Cause(c.Ctx); cause != nil || err != nil {
		return cmp.Or(cause, err)
	}
	if err := out.Emit(ndjson.Stopped{}); err != nil || !f.Strict {
		return err
	}
	if complete.Outcome != ndjson.Failed {
		return runview.JudgeFlaws(complete.Flaws, complete.AgentID, complete.ExecutionRecordID)
	}
	return exitcode.New(exitcode.Generic, "turn_failed", "The turn failed. %s", failure.Message).WithHint("%s", failure.Hint)
}

func printFrames(out, aside *render.Printer) func(ndjson.Frame) {
	return func(frame ndjson.Frame) {
		switch frame := frame.(type) {
		case ndjson.SandboxCall:
			aside.Line("→ %s %s", aside.Bold(frame.ToolName), aside.Dim(frame.ArgsSummary))
		case ndjson.SandboxResult:
			aside.Line("← %s %s", frame.Outcome, aside.Dim(render.Excerpt(frame.ResultSummary, 100)))
		case ndjson.PendingConsult:
			aside.Line("%s %s\n  fruxon agents sandbox answer SESSION %s --text …", aside.Warn("Asks "+frame.Advisor+":"), frame.Question, frame.OperationID)
		case ndjson.PendingApproval:
			aside.Line("%s %s\n  fruxon agents approvals respond %s %s --approve", aside.Warn("Needs approval:"), frame.Message, frame.AgentID, frame.RequestID)
		case ndjson.Blocked:
			aside.Line("%s %s", aside.Warn("Blocked a send to "+frame.Target+":"), frame.Text)
		case ndjson.ToolMissing:
			aside.Line("%s %s %s", aside.Warn("Note:"), frame.Message, frame.Hint)
		case ndjson.TurnFailed:
			aside.Line("%s %s %s", aside.Bad("Failed:"), frame.Message, frame.Hint)
		case ndjson.Reply:
			out.Line("%s", frame.Text)
		case ndjson.TurnComplete:
			aside.Line("%s", aside.Dim(frame.Outcome))
		}
	}
}
