package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"fruxon/internal/api"
	"fruxon/internal/api/trigger"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/triggers"
)

// CreateTrigger stores a trigger whose agents all exist.
func (r *Runner) CreateTrigger(ctx context.Context, who api.Principal, request api.TriggerCreation) (api.Trigger, error) {
	if err := trigger.Error(trigger.Check(request.Body).Errors); err != nil {
		return api.Trigger{}, err
	}
	for _, binding := range request.Body.Bindings {
		if _, err := r.Agents.Get(ctx, who, api.AgentRef{Agent: binding.AgentID}); err != nil {
			return api.Trigger{}, err
		}
	}
	return r.Triggers.Create(ctx, who, request.Body)
}

// FireTrigger fires a trigger now, as the caller.
func (r *Runner) FireTrigger(ctx context.Context, who api.Principal, request api.TriggerPayload[api.TriggerFire]) (api.TriggerFiring, error) {
	found, err := r.Triggers.Get(ctx, who, api.TriggerRef{Trigger: request.Trigger})
	if err = cmp.Or(err, checkPayload(found, request.Body.SamplePayload)); err != nil {
		return api.TriggerFiring{}, err
	}
	fired := firing{who: who, trigger: found, payload: request.Body.SamplePayload, now: time.Now(), detach: request.Body.Detach}
	return r.fire(ctx, fired, api.TriggerEvent{ID: uuid.NewString(), Source: "MANUAL"})
}

// DeliverWebhook fires a webhook as its creator. A delivery id that has been seen fires nothing; an empty one is always new.
func (r *Runner) DeliverWebhook(ctx context.Context, workspace, triggerID, key, deliveryID string, payload []byte) (api.TriggerFiring, error) {
	found, err := r.Triggers.Unlock(ctx, workspace, triggerID, key)
	if err = cmp.Or(err, checkPayload(found, payload)); err != nil {
		return api.TriggerFiring{}, err
	}
	fired := firing{who: api.Principal{Workspace: workspace, User: found.CreatedBy}, trigger: found, payload: payload, now: time.Now()}
	id := triggers.EventID(found.ID, "delivery/"+cmp.Or(deliveryID, uuid.NewString()))
	return r.fire(ctx, fired, api.TriggerEvent{ID: id, Source: api.WebhookTrigger, DeliveryID: deliveryID})
}

// FireDue fires every schedule that is due, in any workspace, as its creator. Any
// number of processes may call it at once. Instants that were missed fire once, together.
func (r *Runner) FireDue(ctx context.Context) error {
	now := time.Now()
	due, err := r.Triggers.Due(ctx, now)
	for _, one := range due {
		err = errors.Join(err, r.fireScheduled(ctx, one, now))
	}
	return err
}

func (r *Runner) fireScheduled(ctx context.Context, due triggers.Due, now time.Time) error {
	who := api.Principal{Workspace: due.Workspace}
	found, err := r.Triggers.Get(ctx, who, api.TriggerRef{Trigger: due.Trigger})
	if exitcode.Is(err, exitcode.NotFound) || err == nil && (found.NextFireAt == nil || *found.NextFireAt != due.At) {
		return nil // It has been fired, changed or deleted since it was listed.
	} else if err != nil {
		return err
	}
	who.User = found.CreatedBy
	event := api.TriggerEvent{ID: triggers.EventID(found.ID, fmt.Sprint("instant/", due.At)), Source: api.ScheduleTrigger, ScheduledAt: due.At}
	// A refusal is in the trigger's events. Any other fault leaves the instant due, for the next call.
	if _, err := r.fire(ctx, firing{who: who, trigger: found, now: now}, event); err != nil && !isRefusal(err) {
		return fmt.Errorf("trigger %s of %s: %w", found.ID, due.Workspace, err)
	}
	return r.Triggers.Advance(ctx, due, found.TriggerSettings, now)
}

func checkPayload(t api.Trigger, payload []byte) error {
	switch excess := jsontext.FileExtent.Check(payload); {
	case len(payload) == 0:
		return nil
	case t.Kind == api.ScheduleTrigger:
		return exitcode.New(exitcode.Validation, "unexpected_payload", "The trigger %q is a schedule, which has no payload.", t.DisplayName).WithHint("Fire it without one.")
	case excess != nil:
		return exitcode.New(exitcode.Validation, excess.Reason, "The payload holds %s.", excess.Problem).WithHint("Flatten it.")
	case !json.Valid(payload):
		return exitcode.New(exitcode.Validation, "invalid_payload", "The payload is not JSON.").WithHint("Send one JSON value.")
	}
	return nil
}

// rehearseFiring checks that a payload would reach an agent, and returns the mappings of its binding.
func (r *Runner) rehearseFiring(ctx context.Context, who api.Principal, name, agent string, payload json.RawMessage) (firing, []api.ParameterMapping, error) {
	found, err := r.Triggers.Get(ctx, who, api.TriggerRef{Trigger: name})
	fired := firing{trigger: found, payload: payload, now: time.Now()}
	if err = cmp.Or(err, checkPayload(found, payload)); err != nil {
		return fired, nil, err
	}
	at := slices.Index(found.AgentIDs, agent)
	if at < 0 {
		return fired, nil, trigger.NotBound(found, agent)
	}
	if passes, _ := trigger.Passes(found.Filter, fired.seen()); !passes {
		return fired, nil, exitcode.New(exitcode.Validation, "payload_filtered", "The filter of %q does not let this payload through, so nothing ran.", found.DisplayName).
			WithHint("fruxon triggers get %s shows the filter. Pass a --sample-payload that meets it.", found.ID)
	}
	return fired, found.Bindings[at].ParameterMappings, nil
}
