package engine

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

func TestHowARunEnds(t *testing.T) {
	look := calling("look")
	look.Text = "Looking."
	for name, c := range map[string]struct {
		turns        []model.Turn
		reply        Reply
		reason       string
		asked, calls int
	}{
		"at the loop limit":   {[]model.Turn{look, calling("look"), done}, Reply{Text: "Looking.\n\nDone."}, "", 3, 2},
		"past the loop limit": {[]model.Turn{calling("look")}, Reply{}, "max_tool_loops", 3, 2},
		"paused":              {[]model.Turn{{Text: "Well", Stop: model.StopPaused}, done}, Reply{Text: "WellDone."}, "", 2, 0},
		"paused for ever":     {[]model.Turn{{Stop: model.StopPaused}}, Reply{}, "max_tool_loops", 3, 0},
		"cut short":           {[]model.Turn{{Text: "Do", Stop: model.StopLength}}, Reply{Text: "Do", Truncated: true}, "", 1, 0},
		"cut before a word":   {[]model.Turn{{Stop: model.StopLength}}, Reply{}, "output_limit", 1, 0},
		"refused":             {[]model.Turn{{ToolCalls: look.ToolCalls, Stop: model.StopRefused}}, Reply{}, "provider_rejected", 1, 0},
	} {
		calls := 0
		r := newRig(script(c.turns...), tool("look", false, func() { calls++ }))
		r.MaxToolLoops = 2
		reply, err := r.Run(t.Context(), nil)
		if reply != c.reply || reason(err) != c.reason || r.heard.String() != reply.Text || len(r.requests) != c.asked || calls != c.calls {
			t.Errorf("%s: %+v, %v, heard %q after %d turns and %d calls", name, reply, err, r.heard.String(), len(r.requests), calls)
		}
	}
}

func TestRetries(t *testing.T) {
	for name, c := range map[string]struct {
		failures, attempts  int
		final, reviewed     bool
		said, heard, reason string
		after, timeout      time.Duration
	}{
		"passing fault":        {failures: 2, attempts: 3, heard: "Done."},
		"asked to wait":        {failures: 1, after: 20 * time.Second, attempts: 2, heard: "Done."},
		"lasting fault":        {failures: 9, attempts: lastResort.attempts, reason: "busy"},
		"final fault":          {failures: 1, final: true, attempts: 1, reason: "busy"},
		"wait too long":        {failures: 1, after: lastResort.longestWait + time.Second, attempts: 1, reason: "busy"},
		"wait past the limit":  {failures: 1, after: 20 * time.Second, timeout: 10 * time.Second, attempts: 1, reason: "busy"},
		"text already shown":   {failures: 1, said: "Do", attempts: 1, heard: "Do", reason: "busy"},
		"text held for review": {failures: 1, said: "Do", reviewed: true, attempts: 2, heard: "Done."},
	} {
		synctest.Test(t, func(t *testing.T) {
			var asked []time.Time
			r := newRig(func(request model.Request, onText func(string)) (model.Turn, error) {
				if asked = append(asked, time.Now()); len(asked) > c.failures {
					return script(done)(request, onText)
				}
				onText(c.said)
				return model.Turn{}, &exitcode.Error{Reason: "busy", Retryable: !c.final, RetryAfter: c.after}
			})
			if c.reviewed {
				r.Review = func(reply string) (string, error) { return reply, nil }
			}
			ctx := t.Context()
			if c.timeout > 0 {
				var cancel func()
				ctx, cancel = context.WithTimeout(ctx, c.timeout)
				defer cancel()
			}
			_, err := r.Run(ctx, nil)
			if reason(err) != c.reason || len(asked) != c.attempts || len(r.waits) != c.attempts-1 || r.heard.String() != c.heard {
				t.Fatalf("%s: %q after %d attempts, heard %q", name, reason(err), len(asked), r.heard.String())
			}
			for i, wait := range r.waits {
				if gap := asked[i+1].Sub(asked[i]); gap != wait || gap < max(c.after, firstBackoff<<i) {
					t.Errorf("%s: announced %s and waited %s", name, wait, gap)
				}
			}
			if failure := r.entries[1].Failure; err != nil && (failure == nil || failure.Attempts != c.attempts || failure.Text != c.said) {
				t.Errorf("%s: the journal has %+v", name, failure)
			}
		})
	}
}

func TestCancellingEndsAWaitWithItsCause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(func(model.Request, func(string)) (model.Turn, error) {
			return model.Turn{}, &exitcode.Error{Retryable: true, RetryAfter: time.Minute}
		})
		ctx, cancel := context.WithCancelCause(t.Context())
		time.AfterFunc(time.Second, func() { cancel(&exitcode.Error{Reason: "stopped"}) })
		if _, err := r.Run(ctx, nil); reason(err) != "stopped" || len(r.requests) != 1 {
			t.Errorf("%q after %d attempts", reason(err), len(r.requests))
		}
	})
}

func TestAReplyIsRepairedOnce(t *testing.T) {
	for second, want := range map[string]struct{ heard, reason string }{"good": {"GOOD", ""}, "bad": {"", "output_contract"}} {
		r := newRig(script(model.Turn{Text: "bad"}, model.Turn{Text: second}, model.Turn{Text: "good"}))
		r.Review = func(reply string) (string, error) {
			if reply != "good" {
				return "", errors.New("it is no good")
			}
			return "GOOD", nil
		}
		reply, err := r.Run(t.Context(), nil)
		if reason(err) != want.reason || reply.Text != want.heard || r.heard.String() != want.heard || len(r.requests) != 2 || !strings.Contains(r.told().Text(), "it is no good") {
			t.Errorf("%s: %+v, %v, heard %q, asked %+v", second, reply, err, r.heard.String(), r.requests)
		}
	}
}

func TestAJournalFailureStopsTheRun(t *testing.T) {
	full := errors.New("the disk is full")
	// The entries are: prompt, turn, intent, result, turn.
	for kept, want := range []struct{ asked, calls int }{{0, 0}, {1, 0}, {1, 0}, {1, 1}, {2, 1}} {
		calls := 0
		r := newRig(script(calling("pay"), done), tool("pay", true, func() { calls++ }))
		r.refuse = func(Entry) error {
			if len(r.entries) == kept {
				return full
			}
			return nil
		}
		if _, err := r.Run(t.Context(), nil); !errors.Is(err, full) || len(r.requests) != want.asked || calls != want.calls {
			t.Errorf("failing entry %d: %v after %d turns and %d calls", kept+1, err, len(r.requests), calls)
		}
	}
}
