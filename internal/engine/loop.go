package engine

import (
	"context"
	"sync"
	"time"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

// Sink hears what is not worth a journal entry.
type Sink interface {
	Text(delta string)
	Retrying(cause *exitcode.Error, wait time.Duration)
}

// Loop is one run's model, tools and limits.
type Loop struct {
	Model   model.Model
	Tools   []Tool
	Journal Journal
	Sink    Sink

	Prompt       Prompt
	History      []model.Message // The earlier runs of the session.
	MaxToolLoops int
	Price        func(model.Turn) model.Cost
	// BeforeTurn, if set, can stop the run before a model call.
	BeforeTurn func(context.Context) error
	// Review, if set, must accept the final reply, and may tidy it. No text is
	// streamed until it has.
	Review func(reply string) (accepted string, problem error)

	mu      sync.Mutex
	state   *transcript
	offered []model.Tool
	byName  map[string]Tool
}

// Reply is how a run ended well. Its text is what the Sink heard.
type Reply struct {
	Text      string
	Truncated bool
	Gate      *Gate // Set if the run has only paused.
}

// Run goes on from the given journal, which is empty for a new run.
func (l *Loop) Run(ctx context.Context, journal []Entry) (Reply, error) {
	l.state = newTranscript(l.History, journal)
	l.offered, l.byName = offer(l.Tools)
	if len(journal) == 0 {
		if err := l.record(ctx, Entry{Prompt: &l.Prompt}); err != nil {
			return Reply{}, err
		}
	}
	for {
		var err error
		switch last := l.state.last; {
		case ctx.Err() != nil:
			err = context.Cause(ctx)
		case l.state.loops > l.MaxToolLoops:
			err = exitcode.New(exitcode.Validation, "max_tool_loops", "The model still wanted tools after %d rounds of calls.", l.MaxToolLoops).
				WithHint("Look at the trace for a call that repeats, or raise definition.maxToolLoops.")
		case last == nil || last.Stop == model.StopPaused && len(last.ToolCalls) == 0:
			err = l.nextTurn(ctx)
		case last.Stop == model.StopRefused:
			err = exitcode.New(exitcode.Validation, "provider_rejected", "The model or its provider's filter refused to answer.").WithHint("Change the prompt or the input.")
		case len(last.ToolCalls) > 0:
			var gate *Gate
			if gate, err = l.callTools(ctx); gate != nil {
				return Reply{Text: l.state.said, Gate: gate}, nil
			}
		default:
			var reply *Reply
			if reply, err = l.conclude(ctx, *last); reply != nil {
				return *reply, nil
			}
		}
		if err != nil {
			return Reply{}, err
		}
	}
}

// conclude returns the reply, or neither reply nor error after asking for a repair.
func (l *Loop) conclude(ctx context.Context, last model.Turn) (*Reply, error) {
	truncated := last.Stop == model.StopLength
	if truncated && last.Text == "" {
		return nil, exitcode.New(exitcode.Validation, "output_limit", "The model reached its output limit before it had said anything.").
			WithHint("Raise definition.provider.maxTokens.")
	}
	if l.Review == nil {
		return &Reply{Text: l.state.said, Truncated: truncated}, nil
	}
	accepted, problem := l.Review(last.Text)
	switch {
	case problem == nil:
		l.Sink.Text(accepted)
		return &Reply{Text: accepted, Truncated: truncated}, nil
	case l.state.repairs == 0:
		return nil, l.record(ctx, Entry{Repair: &Repair{Problem: problem.Error()}})
	}
	return nil, exitcode.New(exitcode.Validation, "output_contract", "The reply broke the output contract again after one repair: %w", problem).
		WithHint("The trace holds both replies. Make the prompt ask for that form, or loosen the schema.")
}

// record keeps an entry even when the run is being cancelled: what happened, happened.
func (l *Loop) record(ctx context.Context, entry Entry) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	entry.At = now()
	if err := l.Journal.Append(context.WithoutCancel(ctx), entry); err != nil {
		return err
	}
	l.state.apply(entry)
	return nil
}

func now() int64 { return time.Now().UnixMilli() }
