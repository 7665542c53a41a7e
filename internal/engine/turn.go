package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

const firstBackoff = 250 * time.Millisecond

// patience is how long one model is tried for one turn.
type patience struct {
	attempts    int
	longestWait time.Duration // The most of a Retry-After that is worth sitting out.
}

var (
	// After a minute, a driver would have given up on the command.
	lastResort   = patience{attempts: 4, longestWait: time.Minute}
	withFallback = patience{attempts: 2, longestWait: 2 * time.Second}
)

// Choice says which of an agent's models is meant.
type Choice struct {
	Rank     int    `json:"rank,omitempty"` // 0 is the agent's own model, and 1 its first fallback.
	Provider string `json:"provider"`
	Model    string `json:"model,omitempty"`
}

// String gives the model as provider/model.
func (c Choice) String() string { return strings.TrimSuffix(c.Provider+"/"+c.Model, "/") }

// Model is one that may answer a turn, and what it charges.
type Model struct {
	Choice
	Client    model.Model
	Priced    bool  // Its price is known before it answers.
	Window    int64 // In tokens, or 0 if it is not known.
	MaxTokens int64 // Of a turn's output, or 0 if the agent sets no limit.
	Scripted  bool  // It plays a script, and so can write no summary.
	Price     func(model.Turn) model.Cost
}

// nextTurn asks the model that answered last and, through an outage, each other one in turn.
func (l *Loop) nextTurn(ctx context.Context) error {
	current := max(0, slices.IndexFunc(l.Models, func(m Model) bool { return m.Rank == l.state.rank }))
	for queue := slices.Concat(l.Models[current:], l.Models[:current]); ; queue = queue[1:] {
		chosen, hasFallback := queue[0], len(queue) > 1
		limits := lastResort
		if hasFallback {
			limits = withFallback
		}
		entry, err := l.askWithinWindow(ctx, chosen, limits)
		if err != nil {
			return err
		}
		failure := entry.Failure
		if failure == nil {
			return l.record(ctx, entry)
		}
		if hasFallback && ctx.Err() == nil && model.IsOutage(failure.Error) {
			failure.Fallback = &queue[1].Choice
		}
		if err := l.record(ctx, entry); err != nil {
			return err
		}
		if failure.Fallback == nil {
			return failure.Error
		}
	}
}

// askWithinWindow returns a model's turn or its failure. When the provider finds the request too long, it is shortened and sent again.
func (l *Loop) askWithinWindow(ctx context.Context, chosen Model, limits patience) (Entry, error) {
	var refused Entry
	for refusedSize := int64(math.MaxInt64); ; {
		if err := l.makeRoom(ctx, chosen); err != nil {
			return Entry{}, err
		}
		size := l.size()
		if size >= refusedSize {
			refused.Failure.Error = l.contextExceeded(chosen, refused.Failure.Error.Message)
			return refused, nil
		}
		if l.exceedsOwnLimit(chosen, size) && l.Context.Replayed == nil {
			if l.cannotFit(chosen) {
				size = l.fixedSize()
			}
			said := fmt.Sprintf("They take about %d tokens, and definition.context.maxTokens is %d.", size, l.Context.MaxTokens)
			return Entry{Failure: &Failure{Of: &chosen.Choice, StartedAt: now(), Error: l.contextExceeded(chosen, said)}}, nil
		}
		if err := l.reserve(ctx, chosen, size); err != nil {
			return Entry{}, err
		}
		entry := l.send(ctx, chosen, limits, size)
		var overflow model.Overflow
		if entry.Failure == nil || entry.Failure.Streamed || !errors.As(entry.Failure.Error, &overflow) {
			return entry, nil
		}
		l.learn(chosen, size, overflow)
		refused, refusedSize = entry, size
	}
}

// makeRoom asks leave to spend before it may pay for a summary, and again if it has.
func (l *Loop) makeRoom(ctx context.Context, chosen Model) error {
	if err := l.maySpend(ctx, chosen); err != nil {
		return err
	}
	before := l.state.shortenings
	if err := l.fit(ctx, chosen); err != nil || l.state.shortenings == before {
		return err
	}
	return l.maySpend(ctx, chosen)
}

func (l *Loop) maySpend(ctx context.Context, chosen Model) error {
	if l.BeforeTurn == nil {
		return nil
	}
	return l.BeforeTurn(ctx, chosen)
}

func (l *Loop) reserve(ctx context.Context, chosen Model, size int64) error {
	if l.Reserve == nil {
		return nil
	}
	return l.Reserve(ctx, chosen, size)
}

// send asks for the conversation's next turn. size is the request's estimate.
func (l *Loop) send(ctx context.Context, chosen Model, limits patience, size int64) (entry Entry) {
	request := l.state.request()
	request.Tools = l.offer()
	if l.Schema != nil {
		request.Output = &model.Output{Name: "reply", Schema: l.Schema, Due: l.state.repairs > 0}
	}
	if names := namesOf(request.Tools); !slices.Equal(names, l.state.offered) {
		entry.Offered = &names
	}
	entry.Turn, entry.Failure = l.ask(ctx, chosen, request, limits, l.Review == nil)
	if turn := entry.Turn; turn != nil {
		l.state.nameCalls(turn.ToolCalls)
		turn.FirstHandle, turn.Size.Estimated = l.state.handles+1, size
	}
	return entry
}

// ask gets a turn from one model, and tries again for as long as no text would be repeated.
func (l *Loop) ask(ctx context.Context, chosen Model, request model.Request, limits patience, streams bool) (*Turn, *Failure) {
	startedAt := now()
	var wasted Spent // On attempts that broke off, which are billed all the same.
	for attempt := 1; ; attempt++ {
		var heard strings.Builder
		turn, err := chosen.Client.Next(ctx, request, func(delta string) {
			if streams && delta != "" {
				l.stream(delta, heard.Len() == 0)
			}
			heard.WriteString(delta)
		})
		if err == nil {
			turn.Provider, turn.Model = chosen.Provider, chosen.Model
			kept := &Turn{Turn: turn, StartedAt: startedAt, Attempts: attempt, Cost: chosen.Price(turn).Add(wasted.Cost)}
			// A search counts the pages that it read as input too.
			if turn.Usage.WebSearchCalls == 0 {
				kept.Size.Counted = turn.Usage.InputTokens
			}
			kept.Usage = kept.Usage.Add(wasted.Usage)
			return kept, nil
		}
		if turn.Usage.InputTokens > 0 {
			wasted = wasted.add(Spent{Usage: turn.Usage, Cost: chosen.Price(turn)})
		}
		streamed := heard.Len() > 0 && streams
		if ctx.Err() == nil && !streamed && l.waitToRetry(ctx, exitcode.From(err), attempt, limits) {
			continue
		}
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return nil, &Failure{
			Of: &chosen.Choice, StartedAt: startedAt, Attempts: attempt, Text: heard.String(), Streamed: streamed,
			Spent: wasted, LeftOut: turn.LeftOut, Error: exitcode.From(err),
		}
	}
}

// stream passes on a piece of a turn's text.
func (l *Loop) stream(delta string, first bool) {
	if separator := l.state.separator(); first && separator != "" {
		l.Sink.Text(separator)
	}
	l.Sink.Text(delta)
}

func (l *Loop) waitToRetry(ctx context.Context, cause *exitcode.Error, attempt int, limits patience) bool {
	backoff := firstBackoff << (attempt - 1)
	wait := max(cause.RetryAfter, backoff+rand.N(backoff/2))
	deadline, limited := ctx.Deadline()
	if !cause.Retryable || attempt == limits.attempts || wait > limits.longestWait || limited && time.Until(deadline) < wait {
		return false
	}
	l.Sink.Retrying(cause, wait)
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}
