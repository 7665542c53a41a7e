// Package firing starts the agents of a trigger: by hand, by a webhook or on its schedule.
package firing

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/api/trigger"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/access"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/triggers"
)

// Service serves every workspace.
type Service struct {
	Stores *store.All
	Runner *runner.Runner
	Door   access.Door
}

// firing is one occasion for a trigger to run its agents.
type firing struct {
	who     api.Principal
	trigger api.Trigger
	payload json.RawMessage
	now     time.Time
	detach  bool
	files   []api.Attachment
}

const snippetBytes = 500

// input is what the trigger's filter and mappings can read.
func (f firing) input() trigger.Event {
	zone := cmp.Or(trigger.Zone(f.trigger.Timezone), time.UTC)
	return trigger.Event{Payload: f.payload, Now: f.now.In(zone), ID: f.trigger.ID, Name: f.trigger.DisplayName, Timezone: zone.String()}
}

// isRefusal tells a fault that would only recur from one that may pass.
func isRefusal(err error) bool {
	return slices.Contains([]exitcode.Code{exitcode.Validation, exitcode.NotFound, exitcode.Auth, exitcode.Conflict}, exitcode.From(err).Code)
}

// fire starts every bound agent that the event has not started yet, or none if one of them cannot run.
func (s Service) fire(ctx context.Context, f firing, event api.TriggerEvent) (api.TriggerFiring, error) {
	event.TriggerID, event.Outcome, event.CreatedAt = f.trigger.ID, api.EventFired, db.Now()
	event.FiredAgentIDs, event.Runs = []string{}, []api.TriggerRun{}
	if !f.trigger.IsActive() {
		return event, exitcode.New(exitcode.Conflict, "trigger_inactive", "The trigger %q is switched off.", f.trigger.DisplayName).
			WithHint("fruxon triggers update %s --active switches it on.", f.trigger.ID)
	}
	requests, holdsSecret, err := s.requestsFor(ctx, f)
	if !holdsSecret {
		event.PayloadSnippet = strings.ToValidUTF8(string(f.payload[:min(len(f.payload), snippetBytes)]), "")
	}
	var started []*runner.Run
	passes, culprit := trigger.Passes(f.trigger.Filter, f.input())
	if !passes {
		event.Outcome, event.FilteredByConditionIndex = api.EventFiltered, culprit
		err = nil // A payload that is filtered out need not fit the agents.
	} else if err == nil {
		started, err = s.startClaimed(ctx, f.who, event, requests)
	}
	event, err = s.settle(ctx, f.who.Workspace, event, len(started) > 0, err)
	event.Runs = s.carryAll(ctx, started, f.detach)
	for _, run := range event.Runs {
		event.FiredAgentIDs = append(event.FiredAgentIDs, run.AgentID)
	}
	if err != nil && len(started) > 0 {
		err = exitcode.From(err).
			WithHint("These agents did start, and would run again: %s.", strings.Join(event.FiredAgentIDs, ", ")).WithDetails(event.Runs).
			WithCause(&api.Unfinished{ExecutionRecordID: started[0].Record().ID, SessionID: started[0].Record().SessionID})
	}
	return event, err
}

// settle records how an event ended, given why it could not start every agent, and returns what the caller is told.
func (s Service) settle(
	ctx context.Context, workspace string, event api.TriggerEvent, startedAny bool, fault error,
) (api.TriggerEvent, error) {
	if fault != nil {
		event.Outcome, event.ErrorMessage = api.EventFailed, exitcode.From(fault).Message
	}
	// After a fault that may pass, the event stays open for the agents that are left.
	if fault != nil && !isRefusal(fault) {
		return event, fault
	}
	wasOpen, err := s.Stores.Triggers.Settle(ctx, workspace, event)
	if startedAny && fault == nil && exitcode.HasReason(err, db.ReasonUnavailable) {
		return event, nil // Every run is recorded and will go on. A failure would have the sender deliver again.
	}
	if err != nil {
		return event, err
	}
	handledElsewhere := !wasOpen || event.Outcome == api.EventFired
	if !startedAny && handledElsewhere {
		event.Outcome, event.ErrorMessage = api.EventDuplicate, ""
		return event, nil
	}
	return event, fault
}

// requestsFor checks every binding. holdsSecret says that the payload may hold a secret parameter's value.
func (s Service) requestsFor(ctx context.Context, f firing) (requests []runner.Request, holdsSecret bool, failure error) {
	if len(f.trigger.Bindings) == 0 {
		return nil, false, exitcode.New(exitcode.Validation, "no_bindings", "The trigger %q is bound to no agent.", f.trigger.DisplayName).
			WithHint("Bind one with fruxon triggers bind %s AGENT.", f.trigger.ID)
	}
	for _, binding := range f.trigger.Bindings {
		version, err := s.Stores.Deployed(ctx, f.who, binding.AgentID)
		if err != nil {
			return nil, true, err
		}
		body, err := lint.Runnable(version.Body)
		if err != nil {
			return nil, true, err
		}
		holdsSecret = holdsSecret || slices.ContainsFunc(body.ParametersMetadata, func(p api.Parameter) bool { return p.Secret })
		request := runner.Request{Version: version, Origin: api.Production, Attachments: f.files}
		request.Trigger = &api.RecordTrigger{Type: f.trigger.Kind, ID: f.trigger.ID}
		request.Input = saved.Input{
			Parameters: trigger.Map(binding.ParameterMappings, body.ParametersMetadata, f.input()),
			Limits:     api.Limits{TimeoutMs: int64(f.trigger.Timeout) * 1000},
		}
		findings := lint.Parameters(request.Input.Parameters, body.ParametersMetadata)
		findings = append(findings, lint.Assets(request.Input.Parameters, body.ParametersMetadata)...)
		err = lint.ParameterError(binding.AgentID, findings)
		if err != nil && failure == nil {
			failure = exitcode.New(exitcode.Validation, "invalid_parameters",
				"No agent ran, as the trigger cannot give %s its input: %s", binding.AgentID, exitcode.From(err).Message).
				WithHint("Check the payload, or map the parameter with fruxon triggers bind %s %s --map NAME=PATH. --unset NAME drops a mapping.",
					f.trigger.ID, binding.AgentID).
				WithDetails(findings)
		}
		if failure == nil {
			failure = runner.CheckFiles(body, request)
		}
		requests = append(requests, request)
	}
	return requests, holdsSecret, failure
}

// startClaimed returns the runs that this process won, also when a later one fails to start.
func (s Service) startClaimed(
	ctx context.Context, who api.Principal, event api.TriggerEvent, requests []runner.Request,
) (started []*runner.Run, err error) {
	for _, request := range requests {
		request.Also = func(tx db.Querier, record api.Record) error {
			return triggers.Claim(ctx, tx, who.Workspace, event, record)
		}
		run, err := s.Runner.Start(ctx, who, request)
		if errors.Is(err, triggers.ErrClaimed) {
			continue
		}
		if err != nil {
			return started, err
		}
		started = append(started, run)
	}
	return started, nil
}

// carryAll carries runs side by side, and says how far each got.
func (s Service) carryAll(ctx context.Context, started []*runner.Run, detach bool) []api.TriggerRun {
	states := make([]api.TriggerRun, len(started))
	var group sync.WaitGroup
	for i, one := range started {
		ref := api.RecordRef{Agent: one.Record().AgentID, Record: one.Record().ID}
		group.Go(func() {
			lost := one.Carry(ctx, detach)
			record, err := s.Stores.Runs.Get(context.WithoutCancel(ctx), one.Who, ref)
			if lost != nil {
				err = lost
			}
			if err != nil {
				record.Error = exitcode.From(err)
			}
			states[i] = api.TriggerRun{AgentID: ref.Agent, RecordID: ref.Record, Status: record.Status, Error: record.Error}
		})
	}
	group.Wait()
	return states
}
