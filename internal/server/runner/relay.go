package runner

import (
	"context"
	"strconv"
	"sync"
	"time"

	"fruxon/internal/api"
)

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

// endOf names the news that a run has finished or paused.
func endOf(run string) string { return run + "/end" }

// relay emits the stored frames of a run that this request has just handed over.
// They are numbered, so a reader who is cut off can go on from any replica.
func (r *Run) relay(ctx context.Context, after int, watcher Watcher) error {
	// A run on another replica sends no news. Looking for a dead owner reads every open run, so it is rare.
	const pollEvery, suspectAfter = 250 * time.Millisecond, 10 * time.Second
	runner, record := r.runner, r.Record()
	topic := record.ID
	if watcher.AwaitsEnd {
		topic = endOf(record.ID)
	}
	defer runner.news.tell(topic)
	for heard := time.Now(); ; {
		stored := runner.news.next(topic)
		events, err := runner.Runs.Frames(ctx, r.Who.Workspace, record.ID, after)
		for _, event := range events {
			if err := watcher.Emit(event); err != nil || event.EndsRun() {
				return err
			}
			after, _ = strconv.Atoi(event.ID) // Frames made it from a number.
			heard = time.Now()
		}
		if err == nil && time.Since(heard) > suspectAfter {
			heard = time.Now()
			_, err = runner.Runs.Get(ctx, r.Who, api.RecordRef{Agent: record.AgentID, Record: record.ID})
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
