package executions

import (
	"time"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/runview"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

type waitInput struct {
	recordInput
	Timeout time.Duration `flag:"timeout" value:"TIME" help:"Stop waiting after this long, with exit 14. The run goes on."`
	runview.Showing
}

func waitCommand() command.Command {
	return command.Spec[waitInput, command.Streamed]{
		Path: "agents executions wait", Summary: "Follow a run until it ends or pauses.", Effect: command.Read, Stream: runview.Stream(),
		Help:     "It emits the frames of agents draft run, from the run's start or its latest resumption, and exits as that would have.",
		Examples: []command.Example{{Command: `fruxon agents executions wait assistant "$RECORD" --final --timeout 90`, Description: "Wait for a detached run"}},
		Run: func(c *command.Call, in waitInput) (command.Streamed, error) {
			if err := runview.Start(c, in.Agent); err != nil {
				return command.Streamed{}, err
			}
			ref, err := in.resolve(c)
			if err != nil {
				return command.Streamed{}, err
			}
			defer runview.Deadline(c, in.Timeout, exitcode.New(exitcode.Server, "wait_timeout", "The run is still going after %s of waiting.", in.Timeout).
				WithHint("Wait again, or stop it with fruxon agents executions cancel %s %s.", in.Agent, ref.Record).AsRetryable())()
			return command.Streamed{}, runview.Relay(c, in.Showing, in.Agent, api.FollowRun, api.FollowRequest{RecordRef: ref})
		},
	}
}

type resumeInput struct {
	recordInput
	runview.Launching
}

func resumeCommand() command.Command {
	return command.Spec[resumeInput, command.Streamed]{
		Path: "agents executions resume", Summary: "Go on with a failed or stopped run.", Effect: command.Spends, Stream: runview.Stream(),
		Help:     "It runs the body that the run started with. No finished step is repeated, nor a write whose outcome is unknown.",
		Examples: []command.Example{{Command: `fruxon agents executions resume assistant "$FAILED_RECORD"`, Description: "Finish an interrupted run"}},
		Run: func(c *command.Call, in resumeInput) (command.Streamed, error) {
			release, err := in.Start(c, in.Agent)
			if err != nil {
				return command.Streamed{}, err
			}
			defer release()
			ref, err := in.resolve(c)
			if err != nil {
				return command.Streamed{}, err
			}
			request := api.RecordPayload[api.Launch]{RecordRef: ref, Body: in.Launch()}
			return command.Streamed{}, runview.Relay(c, in.Showing, in.Agent, api.ResumeRun, request)
		},
	}
}

type cancelInput struct {
	recordInput
	Yes bool `flag:"yes,y" help:"Not needed, as a cancelled run can be resumed. The official client wants it."`
}

// Cancellation is where a run stands after being asked to stop.
type Cancellation struct {
	ID        string        `json:"id"`
	Cancelled bool          `json:"cancelled"` // It has stopped. A run may also finish first.
	Requested bool          `json:"requested"`
	Status    api.RunStatus `json:"status"`
}

func cancelCommand() command.Command {
	return command.Spec[cancelInput, Cancellation]{
		Path: "agents executions cancel", Summary: "Stop a run.", Effect: command.Write,
		Help:     "It waits up to 10 s for the run to stop. A run that has already completed or failed is exit 13.",
		Examples: []command.Example{{Command: `fruxon agents executions cancel assistant "$RUNNING_RECORD"`, Description: "Stop a detached run"}},
		Run:      cancel,
		Text: func(p *render.Printer, result Cancellation) {
			p.Line("%s is %s.", result.ID, styledStatus(p, result.Status))
		},
	}
}

func cancel(c *command.Call, in cancelInput) (Cancellation, error) {
	const patience, pollEvery = 10 * time.Second, 50 * time.Millisecond
	ref, err := in.resolve(c)
	if err != nil {
		return Cancellation{}, err
	}
	if _, err := command.Do(c, api.CancelRun, ref); err != nil {
		return Cancellation{}, err
	}
	for deadline := time.Now().Add(patience); ; time.Sleep(pollEvery) {
		record, err := get(c, recordInput(ref))
		result := Cancellation{ID: ref.Record, Cancelled: record.Status == api.Cancelled, Requested: true, Status: record.Status}
		if err != nil || record.Status != api.InProgress {
			return result, err
		}
		if time.Now().After(deadline) {
			return result, command.Verdict(exitcode.New(exitcode.Server, "wait_timeout", "The run was asked to stop, and has not yet.").
				WithHint("fruxon agents executions wait %s %s follows it.", in.Agent, ref.Record).AsRetryable())
		}
	}
}
