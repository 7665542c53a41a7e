package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

// Context is how a run keeps its conversation within its model's window.
type Context struct {
	MaxTokens    int64 // The agent's own limit, if it has one.
	ResultTokens int64 // The most of one result that the model gets at once. 0 is a size that suits the window.
	Strategy     Strategy
	Summarizer   *Model // Left out, the model that is about to answer.
	// Replayed, if set, gives the shortenings that came before each recorded turn. No others are made.
	Replayed func(turn int) []Shortening
}

// Strategy says what becomes of old turns.
type Strategy string

const (
	Summarize Strategy = "summarize"
	Trim      Strategy = "trim"
	KeepAll   Strategy = "none"
)

// ReasonContextExceeded is the failure of a request that no shortening makes fit.
const ReasonContextExceeded = "context_exceeded"

const defaultResultTokens = 16_000

// lowestRatio is the fewest tokens that a provider is believed to count for each that we estimate.
const lowestRatio = 0.7

// Size is one request's tokens, as we estimated them and as the provider counted them.
type Size struct {
	Estimated int64 `json:"estimated"`
	Counted   int64 `json:"counted"`
}

// room is how many estimated tokens a model takes, or 0 if nothing is known.
func (l *Loop) room(chosen Model) int64 {
	// In a small request, the provider's own preamble would skew the ratio.
	const tellingSize = 2000
	room := smallestKnown(chosen.Window, l.Context.MaxTokens)
	if last := l.state.measured[chosen.String()]; last.Estimated >= tellingSize {
		// A server that cuts the prompt in silence counts far too few.
		ratio := min(max(float64(last.Counted)/float64(last.Estimated), lowestRatio), 4)
		room = int64(float64(room) / ratio)
	}
	return smallestKnown(room, l.state.learnt[chosen.String()])
}

func smallestKnown(a, b int64) int64 {
	if a <= 0 || b <= 0 {
		return max(a, b, 0)
	}
	return min(a, b)
}

// learn takes a provider's refusal of a request of this size.
func (l *Loop) learn(chosen Model, size int64, refusal model.Overflow) {
	room := smallestKnown(size*8/10, refusal.Limit)
	if refusal.Limit > 0 && refusal.Sent > refusal.Limit {
		room = min(size*refusal.Limit/refusal.Sent, size-1)
	}
	l.state.learnt[chosen.String()] = max(room, 1)
}

// size estimates the next request.
func (l *Loop) size() int64 {
	total := model.Tokens(l.state.system) + model.Tokens(l.state.note) + sizeOf(l.state.items)
	for _, tool := range l.offer() {
		total += tool.Tokens()
	}
	return total
}

// bounds are the sizes at which a conversation is shortened, and to which. The step
// is large, as each shortening spoils the provider's cache.
type bounds struct {
	fixed  int64 // The system prompt, the tools and this run's prompt.
	limit  int64
	target int64
}

// fixedSize estimates what no shortening takes away.
func (l *Loop) fixedSize() int64 {
	t := l.state
	return l.size() - model.Tokens(t.note) - sizeOf(t.items) + t.items[t.opening()].size()
}

// exceedsOwnLimit reports whether a request of this size is refused without asking the provider.
func (l *Loop) exceedsOwnLimit(chosen Model, size int64) bool {
	most := l.Context.MaxTokens
	return most > 0 && size > max(most, l.room(chosen))
}

// cannotFit reports whether the request would be refused even with no history. Near the window, only the provider can tell.
func (l *Loop) cannotFit(chosen Model) bool {
	fixed, room := l.fixedSize(), l.room(chosen)
	return l.exceedsOwnLimit(chosen, fixed) || room > 0 && float64(fixed)*lowestRatio > float64(room)
}

func (l *Loop) boundsIn(room int64) bounds {
	fixed := l.fixedSize()
	spare := max(room-fixed, 0)
	return bounds{fixed: fixed, limit: max(room*8/10, fixed+spare/2), target: max(room/2, fixed+spare/4)}
}

// opening is the place of this run's prompt.
func (t *transcript) opening() int {
	return slices.IndexFunc(t.items, func(one *item) bool { return one.mark.Run == t.next.Run })
}

// fit shortens the conversation until the model should take it, as far as that can be done.
func (l *Loop) fit(ctx context.Context, chosen Model) error {
	if l.Context.Replayed != nil {
		return l.replayShortenings(ctx, chosen)
	}
	room := l.room(chosen)
	l.loadedTokens = room / 4
	l.pageTokens = smallestKnown(cmp.Or(l.Context.ResultTokens, defaultResultTokens), room/4)
	if err := l.shorten(ctx, chosen, l.cutLargeResults(room)); err != nil || room == 0 {
		return err
	}
	within := l.boundsIn(room)
	if l.Context.Strategy == KeepAll || l.size() <= within.limit || l.cannotFit(chosen) {
		return nil
	}
	if err := l.shorten(ctx, chosen, l.replaceOldResults(within)); err != nil {
		return err
	}
	// A summary is dear, so it waits until handles leave little room.
	if l.size() > (within.limit+within.target)/2 {
		if err := l.dropTurns(ctx, chosen, within, l.state.newest()); err != nil {
			return err
		}
	}
	if err := l.shorten(ctx, chosen, l.cutNewResultsBy(l.size()-within.limit)); err != nil || l.size() <= room {
		return err
	}
	return l.dropTurns(ctx, chosen, within, len(l.state.items))
}

// shorten keeps a shortening, unless it would change nothing.
func (l *Loop) shorten(ctx context.Context, chosen Model, s Shortening) error {
	if len(s.Shown) == 0 && s.From == nil {
		return nil
	}
	s.For, s.Learnt, s.StartedAt = chosen.Choice, l.state.learnt[chosen.String()], cmp.Or(s.StartedAt, now())
	// The entry says what it led to, so it is applied before it is kept. To apply it twice does no more.
	s.Before = l.size()
	l.state.applyShortening(s)
	l.state.shortenings--
	s.After = l.size()
	return l.record(ctx, Entry{Shortening: &s})
}

func (l *Loop) replayShortenings(ctx context.Context, chosen Model) error {
	t := l.state
	recorded := l.Context.Replayed(t.turns)
	for _, s := range recorded[min(t.shortenings, len(recorded)):] {
		if s.Kind == TurnsSummarized || s.Kind == TurnsDropped {
			s.From = new(t.markAt(max(len(t.items)-s.Kept, 0)))
		}
		if err := l.shorten(ctx, chosen, s); err != nil {
			return err
		}
	}
	return nil
}

func (t *transcript) markAt(place int) Mark {
	if place == len(t.items) {
		return t.next
	}
	return t.items[place].mark
}

// newest is the place of the last message or, if that holds results, of the turn that they answer.
func (t *transcript) newest() int {
	last := len(t.items) - 1
	if t.items[last].results != nil {
		return last - 1
	}
	return last
}

func (t *transcript) newResults() []*keptResult { return t.items[len(t.items)-1].results }

// cutLargeResults holds each new result to its own limit.
func (l *Loop) cutLargeResults(room int64) Shortening {
	cut := Shortening{Kind: ResultsCut, Shown: map[string]int{}}
	for _, result := range l.state.newResults() {
		tool, _ := l.lookup(result.Name)
		limit := cmp.Or(tool.ResultTokens, l.Context.ResultTokens, smallestKnown(defaultResultTokens, room/4))
		beginning := model.Clip(result.Text, limit)
		if result.shown == whole && len(beginning) < len(result.Text) && !tool.ReadsResults {
			cut.Shown[result.handle] = len(beginning)
		}
	}
	return cut
}

// cutNewResultsBy shares out the room that is left among the new results. The small ones stay whole.
func (l *Loop) cutNewResultsBy(excess int64) Shortening {
	const marker, least = 48, 24
	cut := Shortening{Kind: ResultsCut, Shown: map[string]int{}}
	if excess <= 0 {
		return cut
	}
	results := slices.Clone(l.state.newResults())
	slices.SortStableFunc(results, func(a, b *keptResult) int { return cmp.Compare(a.size(), b.size()) })
	left := -excess
	for _, result := range results {
		left += result.size()
	}
	for i, result := range results {
		share := left / int64(len(results)-i)
		if size := result.size(); size <= max(share, marker) {
			left -= size
			continue
		}
		left -= share
		cut.Shown[result.handle] = 0
		if forText := share - marker - model.ImageTokens*int64(len(result.Images)); forText >= least {
			cut.Shown[result.handle] = len(model.Clip(result.Text, forText))
		}
	}
	return cut
}

func (r *keptResult) size() int64 {
	view := r.view()
	return model.Tokens(view.Text) + model.ImageTokens*int64(len(view.Images))
}

// replaceOldResults takes the oldest first, and leaves those that are hardly larger than a handle.
func (l *Loop) replaceOldResults(within bounds) Shortening {
	const handleSize, worthIt = 24, 100
	replaced := Shortening{Kind: ResultsReplaced, Shown: map[string]int{}}
	excess := l.size() - within.target
	for _, one := range l.state.items[:l.state.newest()] {
		for _, result := range one.results {
			if size := result.size(); excess > 0 && size >= worthIt {
				replaced.Shown[result.handle] = 0
				excess -= size - handleSize
			}
		}
	}
	return replaced
}

func (l *Loop) contextExceeded(chosen Model, said string) *exitcode.Error {
	if l.Context.Strategy == KeepAll && !l.cannotFit(chosen) {
		return exitcode.New(exitcode.Validation, ReasonContextExceeded, "The conversation does not fit in %s. %s", chosen, said).
			WithHint("Start a new session, or set definition.context.strategy to summarize or trim.")
	}
	hint := "Send a shorter message, offer fewer tools, or use a larger window. The session can go on."
	if largest, toBlame := l.largestAttachment(); toBlame {
		said += fmt.Sprintf(" The attachment %s takes about %d tokens.", largest.Name, largest.Tokens)
		hint = "Attach less, or use a larger window. The session can go on."
		if largest.Kind == model.FilePart {
			hint = "List the file in definition.knowledge, so that the agent searches it. Or attach less, or use a larger window. " +
				"The session can go on."
		}
	}
	return exitcode.New(exitcode.Validation, ReasonContextExceeded,
		"The system prompt, the tools and the newest message do not fit in %s. %s", chosen, said).WithHint("%s", hint)
}

// largestAttachment is to blame if this run's files are a good part of what cannot be shortened.
func (l *Loop) largestAttachment() (largest model.Part, toBlame bool) {
	var total int64
	for _, file := range l.state.items[l.state.opening()].prompt.Attachments {
		total += file.Tokens
		if file.Tokens > largest.Tokens {
			largest = file
		}
	}
	return largest, total > l.fixedSize()/4
}
