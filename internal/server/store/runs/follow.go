package runs

import (
	"context"
	"maps"
	"strconv"
	"sync"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

const pollEvery = 50 * time.Millisecond

// Follow emits the stored frames of a run that Get has just returned, until it ends or pauses.
// With no frame to go on after, it begins at the run's start or its latest resumption.
func (s Store) Follow(ctx context.Context, who api.Principal, record api.Record, after int, emit func(api.Event) error) (err error) {
	if after <= 0 {
		after, err = db.Single[int](s.DB.QueryRowContext(ctx, "SELECT resumed_after FROM runs WHERE workspace = $1 AND id = $2", who.Workspace, record.ID))
	}
	for running := record.Status == api.InProgress; err == nil; running, err = s.await(ctx, who.Workspace, record, after) {
		frames, err := s.Frames(ctx, who.Workspace, record.ID, after)
		if err != nil {
			return err
		}
		for _, frame := range frames {
			if err := emit(frame); err != nil || frame.EndsRun() {
				return err
			}
			after, _ = strconv.Atoi(frame.ID) // Frames made it from a number.
		}
		if !running {
			if _, err := s.Get(ctx, who, api.RecordRef{Agent: record.AgentID, Record: record.ID}); err != nil {
				return err // It was deleted meanwhile.
			}
			return exitcode.New(exitcode.Conflict, "run_ended", "The run %s has no frames after %d.", record.ID, after).WithHint("Follow it from its start.")
		}
	}
	return err
}

// followers are a process's readers that have caught up with their runs. One
// poll serves them all, so a thousand that wait cost about as much as one.
type followers struct {
	mu      sync.Mutex
	waiting map[*follower]bool // Nil while nothing polls.
}

type follower struct {
	run   key
	agent key
	after int
	news  chan news
}

type key struct{ workspace, id string }

type news struct {
	running bool
	err     error
}

// await returns once a run has frames after the given one, or has stopped.
func (s Store) await(ctx context.Context, workspace string, run api.Record, after int) (running bool, err error) {
	all := &s.Owner.followers
	me := &follower{run: key{workspace, run.ID}, agent: key{workspace, run.AgentID}, after: after, news: make(chan news, 1)}
	all.mu.Lock()
	if all.waiting == nil {
		all.waiting = map[*follower]bool{}
		go s.poll(context.WithoutCancel(ctx))
	}
	all.waiting[me] = true
	all.mu.Unlock()
	select {
	case heard := <-me.news:
		return heard.running, heard.err
	case <-ctx.Done():
		all.remove(me)
		return false, context.Cause(ctx)
	}
}

func (f *followers) remove(one *follower) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.waiting, one)
}

// current returns those who wait. If there are none, the poll must end.
func (f *followers) current() map[*follower]bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.waiting) == 0 {
		f.waiting = nil
	}
	return maps.Clone(f.waiting)
}

func (s Store) poll(ctx context.Context) {
	all := &s.Owner.followers
	for {
		time.Sleep(pollEvery)
		// Taken before the query, which would not show the run of one who came later.
		waiting := all.current()
		if waiting == nil {
			return
		}
		lastFrames, err := s.progress(ctx, waiting)
		for one := range waiting {
			if last, running := lastFrames[one.run]; !running || last > one.after {
				all.remove(one)
				one.news <- news{running, err}
			}
		}
	}
}

// progress returns the last frame of each run in progress, once the followed ones with a dead owner have ended.
func (s Store) progress(ctx context.Context, waiting map[*follower]bool) (map[key]int, error) {
	checked := map[key]bool{}
	for one := range waiting {
		if !checked[one.agent] {
			checked[one.agent] = true
			if err := s.failAbandoned(ctx, one.agent.workspace, one.agent.id); err != nil {
				return nil, err
			}
		}
	}
	type position struct {
		run  key
		last int
	}
	positions, err := db.All(ctx, s.DB, func(row db.Row) (p position, err error) {
		err = row.Scan(&p.run.workspace, &p.run.id, &p.last)
		return p, err
	}, "SELECT workspace, id, last_frame FROM runs WHERE status = 'IN_PROGRESS'")
	if err != nil {
		return nil, err
	}
	lastFrames := make(map[key]int, len(positions))
	for _, p := range positions {
		lastFrames[p.run] = p.last
	}
	return lastFrames, nil
}
