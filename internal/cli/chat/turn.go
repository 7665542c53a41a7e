package chat

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/cli/internal/runview"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/ndjson"
)

const (
	// settleLimit bounds the wait for a stopped run, and is less than a cancelled command has to end.
	settleLimit = 5 * time.Second
	settlePoll  = 50 * time.Millisecond
)

// turn runs one message to its end, through any pauses.
func (ch *chat) turn(message string) {
	live := runview.NewLive(ch.screen.Printer, ch.Agent)
	var done ndjson.Done
	interrupted, err := ch.untilCtrlC(func() (err error) {
		done, err = ch.send(live, message)
		for err == nil && done.Outcome == nil {
			done, err = ch.answer(live, done)
		}
		return err
	})
	if !interrupted && !errors.Is(err, errLeftPaused) {
		ch.report(err)
	}
	if live.Record == "" {
		if interrupted {
			ch.remark("Stopped waiting. No run was named, so none could be cancelled.")
		}
		return
	}
	ch.request.SessionID, ch.request.Attachments, ch.lastRun = cmp.Or(live.Session, ch.request.SessionID), nil, live.Record
	if done.Outcome != nil {
		ch.closeTurn(model.Cost{TotalCost: done.TotalCost, CostUnknown: done.CostUnknown}, outcomeNotes(done)...)
		return
	}
	record, err := ch.settle(api.RecordRef{Agent: ch.Agent, Record: live.Record}, interrupted)
	if err != nil {
		ch.report(err)
		ch.closeTurn(model.Cost{CostUnknown: true}, "record "+live.Record)
		return
	}
	words := map[api.RunStatus]string{api.Cancelled: "stopped", api.Waiting: "paused", api.InProgress: "still running"}
	ch.closeTurn(record.Cost, cmp.Or(words[record.Status], strings.ToLower(string(record.Status))), "record "+live.Record)
}

// settle reads the record of a run that gave no outcome, for what it cost. With stop, it first cancels the run and waits for that.
func (ch *chat) settle(ref api.RecordRef, stop bool) (api.Record, error) {
	workspace, err := ch.call.Client()
	if err != nil {
		return api.Record{}, err
	}
	// A command that is ending must not leave its run going.
	ctx, release := context.WithTimeout(context.WithoutCancel(ch.call.Ctx), settleLimit+time.Second)
	defer release()
	if stop {
		if _, err := client.Do(ctx, workspace, api.CancelRun, ref); err != nil && !exitcode.Is(err, exitcode.Conflict) {
			return api.Record{}, err
		}
	}
	for deadline := time.Now().Add(settleLimit); ; time.Sleep(settlePoll) {
		record, err := client.Do(ctx, workspace, api.GetRecord, ref)
		if err != nil || !stop || record.Status != api.InProgress || time.Now().After(deadline) {
			return record, err
		}
	}
}

func outcomeNotes(done ndjson.Done) []string {
	notes := []string{render.Duration(done.DurationMs)}
	if done.ModelSource != api.LiveModel {
		notes = append(notes, done.ModelSource+" model")
	}
	if done.ToolErrors > 0 {
		notes = append(notes, render.Count(done.ToolErrors, "tool error"))
	}
	if done.Truncated {
		notes = append(notes, "cut short by the output limit")
	}
	return notes
}

func (ch *chat) closeTurn(cost model.Cost, notes ...string) {
	total := &ch.result
	total.Turns++
	total.TotalCost += cost.TotalCost
	total.CostUnknown = total.CostUnknown || cost.CostUnknown
	notes = append(notes, render.Cost(cost.TotalCost, cost.CostUnknown), render.Cost(total.TotalCost, total.CostUnknown)+" so far")
	ch.remark(strings.Join(notes, " · "))
}
