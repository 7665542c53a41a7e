package engine

import (
	"cmp"
	"context"
	"encoding/json"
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
	Models  []Model // The agent's own, then its fallbacks.
	Tools   []Tool
	Journal Journal
	Sink    Sink

	Prompt       Prompt
	ID           string // Of the run.
	Context      Context
	History      []Earlier // The session's earlier runs.
	MaxToolLoops int
	// BeforeTurn, if set, can stop the run before a model call.
	BeforeTurn func(context.Context, Model) error
	// CallContext, if set, gives the context in which a tool is called.
	CallContext func(ctx context.Context, callID string) context.Context
	// Reserve, if set, comes last before a model call, with the request's size in tokens. It may wait, or stop the run.
	Reserve func(ctx context.Context, next Model, inputTokens int64) error
	// Schema, if set, is what Review holds the reply to. Providers that can are asked to enforce it.
	Schema json.RawMessage
	// Review, if set, must accept the final reply, and may tidy it. No text is
	// streamed until it has.
	Review func(reply string) (accepted string, problem error)

	mu         sync.Mutex
	state      *transcript
	named      []model.Tool
	pageTokens int64
	byName     map[string]Tool

	deferredSizes map[string]int64 // In tokens, by key.
	loadedTokens  int64            // The room for those that are loaded, or 0 if the window is not known.
}

// Reply is how a run ended well. Its text is what the Sink heard.
type Reply struct {
	Text      string
	Truncated bool
	Gate      *Gate // Set if the run has only paused.
}

// Run goes on from the given journal, which is empty for a new run.
func (l *Loop) Run(ctx context.Context, journal []Entry) (Reply, error) {
	l.state = newTranscript(l.History, Earlier{ID: l.ID, Entries: journal})
	l.named, l.byName = nameTools(l.Tools)
	l.deferredSizes = l.measureDeferred()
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
			err = exitcode.New(exitcode.Validation, model.ReasonMaxToolLoops, "The model still wanted tools after %d rounds of calls.", l.MaxToolLoops).
				WithHint("Look at the trace for a call that repeats, or raise definition.maxToolLoops.")
		case last == nil || last.Stop == model.StopPaused && len(last.ToolCalls) == 0:
			err = l.nextTurn(ctx)
		case last.Stop == model.StopRefused:
			err = exitcode.New(exitcode.Validation, model.ReasonRejected, "The model or its provider's filter refused to answer.").
				WithHint("Change the prompt or the input.")
		case len(last.ToolCalls) > 0:
			var gate *Gate
			if gate, err = l.callTools(ctx); gate != nil {
				return Reply{Text: l.state.said, Gate: gate}, nil
			}
		case last.Flaw == model.CallAsText:
			err = l.askForRealCall(ctx)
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

// askForRealCall answers a call that was written as text. Making it would let any quoted text run a tool.
func (l *Loop) askForRealCall(ctx context.Context) error {
	const mostInARow = 2
	if l.state.writtenCalls > mostInARow {
		return exitcode.New(exitcode.Validation, string(model.CallAsText), "The model wrote a tool call as text %d times in a row, and made none.",
			l.state.writtenCalls).
			WithHint("Turn on the model server's tool parser (llama.cpp: --jinja; vLLM: --tool-call-parser), or use a model that calls tools.")
	}
	return l.record(ctx, Entry{Repair: &Repair{Flaw: model.CallAsText, Problem: "it wrote a tool call as text, so no tool was called."}})
}

// conclude returns the reply, or neither reply nor error after asking for a repair.
func (l *Loop) conclude(ctx context.Context, last model.Turn) (*Reply, error) {
	truncated := last.Stop == model.StopLength
	if truncated && last.Text == "" {
		return nil, exitcode.New(exitcode.Validation, model.ReasonOutputLimit, "The model reached its output limit before it had said anything.").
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
	return nil, exitcode.New(exitcode.Validation, model.ReasonOutputContract, "The reply broke the output contract again after one repair: %w", problem).
		WithHint("The trace holds both replies. Make the prompt ask for that form, or loosen the schema.")
}

// Result returns the whole text that has a handle, if its run was read, and how many tokens of it the model can take at once.
func (l *Loop) Result(handle string) (text string, pageTokens int64, found bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	pageTokens = cmp.Or(l.pageTokens, l.Context.ResultTokens, defaultResultTokens)
	if result, found := l.state.byHandle[handle]; found {
		return result.Text, pageTokens, true
	}
	return "", pageTokens, false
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
