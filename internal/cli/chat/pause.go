package chat

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/runview"
	"fruxon/internal/exitcode"
	"fruxon/internal/ndjson"
)

// errLeftPaused ends a turn whose question stays open.
var errLeftPaused = errors.New("the run was left paused")

// errMayNotAnswer leaves a question to someone whose key may answer it.
var errMayNotAnswer = errors.New("the key may not answer")

// answer gets a paused run its answer, from the person or from whoever may give one, and follows it to its next stop.
func (ch *chat) answer(live *runview.Live, paused ndjson.Done) (ndjson.Done, error) {
	if paused.WaitingFor == nil {
		return paused, ch.answerHosted(paused)
	}
	own := api.RecordRef{Agent: ch.Agent, Record: live.Record}
	record, err := command.Do(ch.call, api.GetRecord, own)
	if err != nil {
		return paused, err
	}
	if record.WaitingFor != nil && record.WaitingFor.Gate != nil {
		gate := *record.WaitingFor.Gate
		switch err := ch.settleGate(gate); {
		case errors.Is(err, errLeftPaused):
			ch.remark("It stays open: " + paused.WaitingFor.Next)
			return paused, err
		case errors.Is(err, errMayNotAnswer):
			ch.screen.Line("%s Your key cannot answer this. Someone else can: %s", ch.screen.Warn("Waiting:"), paused.WaitingFor.Next)
		case exitcode.Is(err, exitcode.Conflict): // Someone was quicker, or its time was up.
			ch.report(err)
		case err != nil:
			return paused, err
		}
		if err := ch.awaitPassing(own, gate); err != nil {
			if ch.call.Ctx.Err() != nil && gate.ExecutionRecordID != own.Record {
				// A run that waits on an advisor can be cancelled only once that has stopped.
				_, unstopped := ch.settle(api.RecordRef{Agent: gate.AgentID, Record: gate.ExecutionRecordID}, true)
				ch.report(unstopped)
			}
			return paused, err
		}
	}
	return runview.Watch(ch.call, live, api.FollowRun, api.FollowRequest{RecordRef: own})
}

// awaitPassing returns once a run no longer waits at gate, which may be an advisor's.
func (ch *chat) awaitPassing(run api.RecordRef, gate api.Gate) error {
	const pollEvery = 500 * time.Millisecond
	for {
		record, err := command.Do(ch.call, api.GetRecord, run)
		if err != nil || record.Status != api.Waiting {
			return err
		}
		if waiting := record.WaitingFor; waiting != nil && waiting.Gate != nil && waiting.Gate.ID != gate.ID {
			return nil
		}
		select {
		case <-ch.call.Ctx.Done():
			return context.Cause(ch.call.Ctx)
		case <-time.After(pollEvery):
		}
	}
}

// settleGate asks the person, and sends their reply. The run is detached, so that it can be watched as it goes on.
func (ch *chat) settleGate(gate api.Gate) error {
	ask, op := ch.askApproval, api.RespondApproval
	if gate.Kind == api.ConsultGate {
		ask, op = ch.askConsult, api.AnswerConsult
	}
	identity, err := command.Do(ch.call, api.AuthHealth, api.None{})
	if err != nil {
		return err
	}
	ch.showGate(gate)
	if !slices.Contains(identity.Scopes, op.Scope) {
		return errMayNotAnswer
	}
	reply, err := ask()
	if err != nil {
		return err
	}
	reply.Detach = true
	_, err = command.Do(ch.call, op, api.GatePayload{GateRef: api.GateRef{Agent: gate.AgentID, Gate: gate.ID}, Body: reply})
	return err
}

// answerHosted settles an approval on the hosted service, which has no way to follow the run afterwards.
func (ch *chat) answerHosted(paused ndjson.Done) error {
	if paused.HumanApprovalRequestID == "" {
		return errLeftPaused
	}
	ref := api.GateRef{Agent: ch.Agent, Gate: paused.HumanApprovalRequestID}
	gate, err := command.Do(ch.call, api.GetApproval, ref)
	if err != nil {
		return err
	}
	ch.showGate(gate)
	reply, err := ch.askApproval()
	if err != nil {
		return err
	}
	if _, err := command.Do(ch.call, api.RespondApproval, api.GatePayload{GateRef: ref, Body: reply.InWords()}); err != nil {
		return err
	}
	ch.remark("The run goes on there. For its reply: fruxon agents executions result " + ch.Agent + " " + paused.RecordID)
	return errLeftPaused
}

func (ch *chat) showGate(gate api.Gate) {
	if gate.Kind == api.ConsultGate {
		ch.screen.Line("%s %s asks %s: %s", ch.screen.Warn("Question:"), gate.AgentID, gate.Advisor, cmp.Or(gate.Question, gate.OutboundMessage))
		return
	}
	ch.screen.Line("%s %s", ch.screen.Warn("Approval:"), runview.DescribeCall(gate))
}

func (ch *chat) askApproval() (api.GateReply, error) {
	for {
		line, err := ch.ask("Approve? [y]es, [n]o and perhaps why, or [l]ater: ")
		if err != nil {
			return api.GateReply{}, err
		}
		word, why, _ := strings.Cut(line, " ")
		switch word = strings.ToLower(strings.TrimRight(word, ",.:")); {
		case (word == "y" || word == "yes") && why == "": // "Yes, but only half" approves nothing.
			return api.GateReply{Decision: api.Approve}, nil
		case word == "n" || word == "no":
			return api.GateReply{Decision: api.Reject, Text: strings.TrimSpace(why)}, nil
		case word == "l" || word == "later":
			return api.GateReply{}, errLeftPaused
		}
	}
}

func (ch *chat) askConsult() (api.GateReply, error) {
	line, err := ch.ask("Answer in their place, or press Enter to leave it to them: ")
	if err == nil && line == "" {
		err = errLeftPaused
	}
	return api.GateReply{Decision: api.Answer, Text: line}, err
}

func (ch *chat) ask(prompt string) (string, error) {
	line, err := ch.screen.Ask(ch.call.Ctx, prompt)
	if errors.Is(err, io.EOF) {
		return "", errLeftPaused
	}
	return strings.TrimSpace(line), err
}
