package project

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/workspace"
)

const (
	turnPatience   = 5 * time.Minute
	longestPause   = time.Second
	renewTurnEvery = api.ApplyTurnLife / 4
	endTurnLimit   = 2 * time.Second
)

// turn keeps a plan true until it is carried out: two applies at once would leave some of each.
type turn struct {
	// confirm fails unless changes may be made. Until then, the faults of the files come first.
	confirm func() error
	end     func()
}

func noTurn(why error) turn { return turn{confirm: func() error { return why }, end: func() {}} }

func takeTurn(c *command.Call) (turn, error) {
	target, err := c.Client()
	if err != nil {
		return noTurn(err), nil
	}
	if !target.Embedded() {
		return takeServerTurn(c, target)
	}
	home, err := c.Home()
	if err != nil {
		return turn{}, err
	}
	held := noTurn(nil)
	held.end, err = workspace.Lock(c.Ctx, home, "apply")
	return held, err
}

func takeServerTurn(c *command.Call, server *client.Client) (turn, error) {
	ref := api.ApplyTurnRef{Turn: rand.Text()}
	err := awaitTurn(c, server, ref)
	switch {
	case exitcode.HasReason(err, "route_not_found"):
		c.Notice(command.Notice{
			Reason: "no_apply_turns", Message: "This server is too old to make applies take turns.", Hint: "Run one at a time, or upgrade it.",
		})
		return noTurn(nil), nil
	// The hosted service has no turns, and a key that cannot write needs none.
	case exitcode.HasReason(err, "unsupported_capability"), exitcode.HasReason(err, api.ReasonMissingScope):
		return noTurn(nil), nil
	case exitcode.Is(err, exitcode.Conflict):
		return turn{}, err
	case err != nil:
		return noTurn(err), nil
	}
	renewing, stopRenewing := context.WithCancel(c.Ctx)
	go func() {
		for pause(renewing, renewTurnEvery) == nil {
			_, _ = client.Do(renewing, server, api.RenewApplyTurn, ref) // confirm finds out what came of it.
		}
	}()
	confirm := func() error {
		latest, err := client.Do(c.Ctx, server, api.RenewApplyTurn, ref)
		if err != nil || latest.Held {
			return err
		}
		return exitcode.New(exitcode.Conflict, "apply_overtaken",
			"This apply stalled, and one by %s began meanwhile. The workspace may hold some of each.", latest.TakenBy).
			WithHint("Apply the files that should be live again.")
	}
	end := func() {
		stopRenewing()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(c.Ctx), endTurnLimit)
		defer cancel()
		_, _ = client.Do(ctx, server, api.EndApplyTurn, ref) // It then lapses.
	}
	return turn{confirm: confirm, end: end}, nil
}

func awaitTurn(c *command.Call, server *client.Client, ref api.ApplyTurnRef) error {
	const firstPause = 50 * time.Millisecond
	deadline := time.Now().Add(turnPatience)
	for wait := firstPause; ; wait = min(2*wait, longestPause) {
		latest, err := client.Do(c.Ctx, server, api.TakeApplyTurn, ref)
		if err != nil || latest.Held {
			return err
		}
		busy := fmt.Sprintf("An apply by %s is under way.", latest.TakenBy)
		if time.Now().After(deadline) {
			return exitcode.New(exitcode.Conflict, "apply_in_progress", "%s Nothing was changed.", busy).
				WithHint("Try again once it has ended.").AsRetryable()
		}
		if wait == firstPause {
			c.Notice(command.Notice{Reason: "apply_waiting", Message: busy, Hint: "This one waits for it."})
		}
		if err := pause(c.Ctx, wait); err != nil {
			return err
		}
	}
}

func pause(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(wait):
		return nil
	}
}
