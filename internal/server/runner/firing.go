package runner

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
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/triggers"
)

// firing is one occasion for a trigger to run its agents.
type firing struct {
	who     api.Principal
	trigger api.Trigger
	payload json.RawMessage
	now     time.Time
	detach  bool
}

const snippetBytes = 500

// seen is what the trigger's filter and mappings can read.
func (f firing) seen() trigger.Event {
	zone := cmp.Or(trigger.Zone(f.trigger.Timezone), time.UTC)
	return trigger.Event{Payload: f.payload, Now: f.now.In(zone), ID: f.trigger.ID, Name: f.trigger.DisplayName, Timezone: zone.String()}
}

// isRefusal tells a fault that would only recur from one that may pass.
func isRefusal(err error) bool {
	return slices.Contains([]exitcode.Code{exitcode.Validation, exitcode.NotFound, exitcode.Auth, exitcode.Conflict}, exitcode.From(err).Code)
}

// fire starts every bound agent that the event has not started yet, or none if one of them cannot run.
func (r *Runner) fire(ctx context.Context, f firing, event api.TriggerEvent) (api.TriggerFiring, error) {
	event.TriggerID, event.Outcome, event.CreatedAt = f.trigger.ID, api.EventFired, db.Now()
	event.FiredAgentIDs, event.Runs = []string{}, []api.TriggerRun{}
	if !f.trigger.IsActive() {
		return event, exitcode.New(exitcode.Conflict, "trigger_inactive", "The trigger %q is switched off.", f.trigger.DisplayName).WithHint("fruxon triggers update %s --active switches it on.", f.trigger.ID)
	}
	orders, holdsSecret, err := r.ordersFor(ctx, f)
	if !holdsSecret {
		event.PayloadSnippet = strings.ToValidUTF8(string(f.payload[:min(len(f.payload), snippetBytes)]), "")
	}
	var started []*run
	if passes, culprit := trigger.Passes(f.trigger.Filter, f.seen()); !passes {
		event.Outcome, event.FilteredByConditionIndex, err = api.EventFiltered, culprit, nil
	} else if err == nil {
		started, err = r.startClaimed(ctx, f.who, event, orders)
	}
	if err != nil {
		event.Outcome, event.ErrorMessage = api.EventFailed, exitcode.From(err).Message
	}
	// After a fault that may pass, the event stays open for the agents that are left.
	if err == nil || isRefusal(err) {
		open, unsaved := r.Triggers.Settle(ctx, f.who.Workspace, event)
		if err = cmp.Or(unsaved, err); unsaved == nil && len(started) == 0 && (!open || event.Outcome == api.EventFired) {
			event.Outcome, event.ErrorMessage, err = api.EventDuplicate, "", nil
		}
	}
	event.Runs = r.carryAll(ctx, started, f.detach)
	for _, run := range event.Runs {
		event.FiredAgentIDs = append(event.FiredAgentIDs, run.AgentID)
	}
	if err != nil && len(started) > 0 {
		err = exitcode.From(err).WithHint("These agents did start, and would run again: %s.", strings.Join(event.FiredAgentIDs, ", ")).WithDetails(event.Runs)
	}
	return event, err
}

// ordersFor checks every binding. holdsSecret says that the payload may hold a secret parameter's value.
func (r *Runner) ordersFor(ctx context.Context, f firing) (orders []order, holdsSecret bool, failure error) {
	if len(f.trigger.Bindings) == 0 {
		return nil, false, exitcode.New(exitcode.Validation, "no_bindings", "The trigger %q is bound to no agent.", f.trigger.DisplayName).WithHint("Bind one with fruxon triggers bind %s AGENT.", f.trigger.ID)
	}
	for _, binding := range f.trigger.Bindings {
		wanted, err := r.deployed(ctx, f.who, binding.AgentID)
		if err != nil {
			return nil, true, err
		}
		body, err := lint.Runnable(wanted.body)
		if err != nil {
			return nil, true, err
		}
		holdsSecret = holdsSecret || slices.ContainsFunc(body.ParametersMetadata, func(p api.Parameter) bool { return p.Secret })
		wanted.trigger = &api.RecordTrigger{Type: f.trigger.Kind, ID: f.trigger.ID}
		wanted.input = input{Parameters: trigger.Map(binding.ParameterMappings, body.ParametersMetadata, f.seen()), Limits: api.Limits{TimeoutMs: int64(f.trigger.Timeout) * 1000}}
		findings := lint.Parameters(wanted.input.Parameters, body.ParametersMetadata)
		if err := lint.ParameterError(binding.AgentID, findings); err != nil && failure == nil {
			failure = exitcode.New(exitcode.Validation, "invalid_parameters", "No agent ran, as the trigger cannot give %s its input: %s", binding.AgentID, exitcode.From(err).Message).
				WithHint("Check the payload, or map the parameter with fruxon triggers bind %s %s --map NAME=PATH. --unset NAME drops a mapping.", f.trigger.ID, binding.AgentID).WithDetails(findings)
		}
		orders = append(orders, wanted)
	}
	return orders, holdsSecret, failure
}

// startClaimed returns the runs that this process won, also when a later one fails to start.
func (r *Runner) startClaimed(ctx context.Context, who api.Principal, event api.TriggerEvent, orders []order) (started []*run, err error) {
	for _, wanted := range orders {
		wanted.also = func(tx db.Querier, record api.Record) error {
			return triggers.Claim(ctx, tx, who.Workspace, event, record)
		}
		if won, err := r.start(ctx, who, wanted); err == nil {
			started = append(started, won)
		} else if !errors.Is(err, triggers.ErrClaimed) {
			return started, err
		}
	}
	return started, nil
}

// carryAll carries runs side by side, and says how far each got.
func (r *Runner) carryAll(ctx context.Context, started []*run, detach bool) []api.TriggerRun {
	states := make([]api.TriggerRun, len(started))
	var group sync.WaitGroup
	for i, one := range started {
		ref := api.RecordRef{Agent: one.lease.Record.AgentID, Record: one.lease.Record.ID}
		group.Go(func() {
			lost := one.carry(ctx, detach)
			record, err := r.Runs.Get(context.WithoutCancel(ctx), one.who, ref)
			if err = cmp.Or(lost, err); err != nil {
				record.Error = exitcode.From(err)
			}
			states[i] = api.TriggerRun{AgentID: ref.Agent, RecordID: ref.Record, Status: record.Status, Error: record.Error}
		})
	}
	group.Wait()
	return states
}
