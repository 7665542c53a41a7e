package runner

import (
	"context"
	"encoding/json"
	"strconv"
	"sync"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

// ErrShutdown, as the cause of a cancellation, leaves a run open for another process to take up.
var ErrShutdown = exitcode.New(exitcode.Server, api.ServerStopping, "The server is stopping.")

// ExecuteStream runs an agent's deployed revision, as production.
func (r *Runner) ExecuteStream(ctx context.Context, who api.Principal, request api.AgentPayload[api.RunRequest], emit Emit) error {
	wanted, err := r.deployed(ctx, who, request.Agent)
	if err != nil {
		return err
	}
	if request.Body.Body != nil {
		return exitcode.New(exitcode.Validation, "invalid_request", "A production run takes no body of its own.").WithHint("Run it as a draft.")
	}
	started, err := r.startAsked(ctx, who, wanted, request.Body)
	if err != nil {
		return err
	}
	return started.launch(ctx, request.Body.Detach, emit)
}

// Execute is ExecuteStream for a caller who wants only the end.
func (r *Runner) Execute(ctx context.Context, who api.Principal, request api.AgentPayload[api.RunRequest]) (result api.RunResult, err error) {
	var last api.Event
	err = r.ExecuteStream(ctx, who, request, func(event api.Event) error {
		last = event
		return nil
	})
	if err == nil && last.Name != result.EventName() {
		err = api.FailureOf(last)
	} else if err == nil {
		err = json.Unmarshal(last.Data, &result)
	}
	return result, err
}

// news wakes this process's followers of a run when it has stored more frames.
type news struct{ waiting sync.Map }

func (n *news) next(run string) <-chan struct{} {
	signal, _ := n.waiting.LoadOrStore(run, make(chan struct{}))
	return signal.(chan struct{})
}

func (n *news) tell(run string) {
	if signal, awaited := n.waiting.LoadAndDelete(run); awaited {
		close(signal.(chan struct{}))
	}
}

// relay emits the stored frames of a run that this request has just handed over.
// They are numbered, so a reader who is cut off can go on from any replica.
func (r *run) relay(ctx context.Context, after int, emit Emit) error {
	// A run on another replica sends no news. Looking for a dead owner reads every open run, so it is rare.
	const pollEvery, suspectAfter = 250 * time.Millisecond, 10 * time.Second
	runner, record := r.runner, r.lease.Record
	defer runner.news.tell(record.ID)
	for heard := time.Now(); ; {
		stored := runner.news.next(record.ID)
		frames, err := runner.Runs.Frames(ctx, r.who.Workspace, record.ID, after)
		for _, frame := range frames {
			if err := emit(frame); err != nil || frame.EndsRun() {
				return err
			}
			after, _ = strconv.Atoi(frame.ID) // Frames made it from a number.
			heard = time.Now()
		}
		if err == nil && time.Since(heard) > suspectAfter {
			heard = time.Now()
			_, err = runner.Runs.Get(ctx, r.who, api.RecordRef{Agent: record.AgentID, Record: record.ID})
		}
		if err != nil {
			return err
		}
		select {
		case <-stored:
		case <-time.After(pollEvery):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// lastFrame is the number of the newest frame from before this lease.
func (r *run) lastFrame(ctx context.Context) (int, error) {
	if r.lease.Ticket().Epoch == 1 {
		return 0, nil
	}
	frames, err := r.runner.Runs.Frames(ctx, r.who.Workspace, r.lease.Record.ID, 0)
	return len(frames), err
}
