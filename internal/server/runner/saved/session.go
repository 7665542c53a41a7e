package saved

import (
	"context"
	"iter"
	"math"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/engine"
	"fruxon/internal/server/store/runs"
)

// Session says which of its session's runs a run sees, in a size that does not grow with their number.
type Session struct {
	runs.Span
	// Unfinished are the latest of them that could still grow, each as far as it had got.
	Unfinished []runs.Prior `json:"unfinished,omitempty"`
}

// History returns the earlier runs that a run needs: back to the oldest of which its conversation still shows a turn.
func (r Reader) History(ctx context.Context, input Input) ([]engine.Earlier, error) {
	return r.readBack(ctx, input, true)
}

// WholeHistory also returns the runs whose turns have been dropped.
func (r Reader) WholeHistory(ctx context.Context, input Input) ([]engine.Earlier, error) {
	return r.readBack(ctx, input, false)
}

func (r Reader) readBack(ctx context.Context, input Input, stopEarly bool) ([]engine.Earlier, error) {
	var history []engine.Earlier
	oldestShown := ""
	for earlier, err := range r.newestFirst(ctx, input) {
		if err != nil {
			return nil, err
		}
		history = append(history, earlier)
		if from, drops := engine.KeepsFrom(earlier.Entries); drops && oldestShown == "" {
			oldestShown = from
		}
		if stopEarly && earlier.ID == oldestShown {
			break
		}
	}
	history, err := r.addWaiting(ctx, history, input.Session)
	slices.Reverse(history)
	return history, err
}

// addWaiting adds the older runs that wait for a person, so that none of their calls is requested twice.
func (r Reader) addWaiting(ctx context.Context, history []engine.Earlier, session *Session) ([]engine.Earlier, error) {
	if session == nil {
		return history, nil
	}
	for _, prior := range session.Unfinished {
		if prior.Status != api.Waiting || slices.ContainsFunc(history, func(read engine.Earlier) bool { return read.ID == prior.Run }) {
			continue
		}
		earlier, err := r.earlier(ctx, prior)
		if err != nil {
			return nil, err
		}
		history = append(history, earlier)
	}
	return history, nil
}

// newestFirst yields the runs of the session, and then those that a fork, or an older release, listed one by one.
// The caller's own history is the oldest.
func (r Reader) newestFirst(ctx context.Context, input Input) iter.Seq2[engine.Earlier, error] {
	return func(yield func(engine.Earlier, error) bool) {
		if session := input.Session; session != nil {
			for journal, err := range runs.Journals[engine.Entry](ctx, r.Runs, r.Workspace, session.Span) {
				if !yield(asSeen(session.priorOf(journal.Run), journal.Entries), err) {
					return
				}
			}
		}
		for _, prior := range slices.Backward(input.History) {
			if !yield(r.earlier(ctx, prior)) {
				return
			}
		}
		for _, exchange := range slices.Backward(input.CallerHistory.asRuns()) {
			if !yield(exchange, nil) {
				return
			}
		}
	}
}

func (s *Session) priorOf(run string) runs.Prior {
	if at := slices.IndexFunc(s.Unfinished, func(prior runs.Prior) bool { return prior.Run == run }); at >= 0 {
		return s.Unfinished[at]
	}
	return runs.Prior{Run: run, Entries: math.MaxInt32}
}

func asSeen(prior runs.Prior, entries []engine.Entry) engine.Earlier {
	return engine.Earlier{ID: prior.Run, Entries: entries[:min(prior.Entries, len(entries))], Running: prior.Status == api.InProgress}
}

func (r Reader) earlier(ctx context.Context, prior runs.Prior) (engine.Earlier, error) {
	entries, err := r.Journal(ctx, prior.Run)
	// A run that has been deleted has no entries, and no input to mask them by.
	if err == nil && prior.Masked && len(entries) > 0 {
		entries, err = r.withoutSecrets(ctx, prior.Run, entries)
	}
	return asSeen(prior, entries), err
}

// Priors lists every run before this one, oldest first.
func (r Reader) Priors(ctx context.Context, input Input) ([]runs.Prior, error) {
	history, err := r.WholeHistory(ctx, Input{Session: input.Session})
	priors := slices.Clone(input.History)
	for _, earlier := range history {
		priors = append(priors, runs.Prior{Run: earlier.ID, Entries: len(earlier.Entries)})
	}
	return priors, err
}
