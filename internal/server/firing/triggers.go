package firing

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
func (s Service) CreateTrigger(ctx context.Context, who api.Principal, request api.TriggerCreation) (api.Trigger, error) {
	if err := trigger.Error(trigger.Check(request.Body).Errors); err != nil {
		return api.Trigger{}, err
	}
	for _, binding := range request.Body.Bindings {
		if _, err := s.Stores.Agents.Get(ctx, who, api.AgentRef{Agent: binding.AgentID}); err != nil {
			return api.Trigger{}, err
		}
	}
	if err := s.Door.MayBind(ctx, who, request.Body.Bindings); err != nil {
		return api.Trigger{}, err
	}
	return s.Stores.Triggers.Create(ctx, who, request.Body)
}

// FireTrigger fires a trigger now, as the caller.
func (s Service) FireTrigger(
	ctx context.Context, who api.Principal, request api.TriggerPayload[api.TriggerFire],
) (api.TriggerFiring, error) {
	found, err := s.Stores.Triggers.Get(ctx, who, api.TriggerRef{Trigger: request.Trigger})
	if err != nil {
		return api.TriggerFiring{}, err
	}
	if err := checkPayload(found, request.Body.SamplePayload); err != nil {
		return api.TriggerFiring{}, err
	}
	fired := firing{
		who: who, trigger: found, payload: request.Body.SamplePayload, now: time.Now(),
		detach: request.Body.Detach, files: request.Body.Attachments,
	}
	return s.fire(ctx, fired, api.TriggerEvent{ID: uuid.NewString(), Source: "MANUAL"})
}

// DeliverWebhook fires a webhook as its creator. A delivery id that has been seen fires nothing; an empty one is always new.
func (s Service) DeliverWebhook(
	ctx context.Context, workspace, triggerID, key, deliveryID string, payload []byte,
) (api.TriggerFiring, error) {
	found, err := s.Stores.Triggers.Unlock(ctx, workspace, triggerID, key)
	if err != nil {
		return api.TriggerFiring{}, err
	}
	if err := checkPayload(found, payload); err != nil {
		return api.TriggerFiring{}, err
	}
	fired := firing{who: api.Principal{Workspace: workspace, User: found.CreatedBy}, trigger: found, payload: payload, now: time.Now()}
	id := triggers.EventID(found.ID, "delivery/"+cmp.Or(deliveryID, uuid.NewString()))
	return s.fire(ctx, fired, api.TriggerEvent{ID: id, Source: api.WebhookTrigger, DeliveryID: deliveryID})
}

// FireDue fires every schedule that is due, in any workspace, as its creator. Any
// number of processes may call it at once. Instants that were missed fire once, together.
func (s Service) FireDue(ctx context.Context) error {
	now := time.Now()
	due, err := s.Stores.Triggers.Due(ctx, now)
	for _, one := range due {
		err = errors.Join(err, s.fireScheduled(ctx, one, now))
	}
	return err
}

func (s Service) fireScheduled(ctx context.Context, due triggers.Due, now time.Time) error {
	who := api.Principal{Workspace: due.Workspace}
	found, err := s.Stores.Triggers.Get(ctx, who, api.TriggerRef{Trigger: due.Trigger})
	if exitcode.Is(err, exitcode.NotFound) {
		return nil // It has been deleted since it was listed.
	}
	if err != nil {
		return err
	}
	if found.NextFireAt == nil || *found.NextFireAt != due.At {
		return nil // It has been fired or changed since.
	}
	who.User = found.CreatedBy
	event := api.TriggerEvent{
		ID: triggers.EventID(found.ID, fmt.Sprint("instant/", due.At)), Source: api.ScheduleTrigger, ScheduledAt: due.At,
	}
	// A refusal is in the trigger's events. Any other fault leaves the instant due, for the next call.
	if _, err := s.fire(ctx, firing{who: who, trigger: found, now: now}, event); err != nil && !isRefusal(err) {
		return fmt.Errorf("trigger %s of %s: %w", found.ID, due.Workspace, err)
	}
	return s.Stores.Triggers.Advance(ctx, due, found.TriggerSettings, now)
}

func checkPayload(t api.Trigger, payload []byte) error {
	excess := jsontext.FileExtent.Check(payload)
	switch {
	case len(payload) == 0:
		return nil
	case t.Kind == api.ScheduleTrigger:
		return exitcode.New(exitcode.Validation, "unexpected_payload",
			"The trigger %q is a schedule, which has no payload.", t.DisplayName).
			WithHint("Fire it without one.")
	case excess != nil:
		return exitcode.New(exitcode.Validation, excess.Reason, "The payload holds %s.", excess.Problem).
			WithHint("Flatten it.")
	case !json.Valid(payload):
		return exitcode.New(exitcode.Validation, "invalid_payload", "The payload is not JSON.").
			WithHint("Send one JSON value.")
	}
	return nil
}

// Rehearsal is what a trigger would give one agent.
type Rehearsal struct {
	Trigger  *api.RecordTrigger
	Mappings []api.ParameterMapping
	Event    trigger.Event
}

// Rehearse checks that a payload would reach an agent. It runs nothing.
func (s Service) Rehearse(ctx context.Context, who api.Principal, name, agent string, payload json.RawMessage) (Rehearsal, error) {
	found, err := s.Stores.Triggers.Get(ctx, who, api.TriggerRef{Trigger: name})
	if err != nil {
		return Rehearsal{}, err
	}
	if err := checkPayload(found, payload); err != nil {
		return Rehearsal{}, err
	}
	at := slices.Index(found.AgentIDs, agent)
	if at < 0 {
		return Rehearsal{}, trigger.NotBound(found, agent)
	}
	event := firing{trigger: found, payload: payload, now: time.Now()}.input()
	if passes, _ := trigger.Passes(found.Filter, event); !passes {
		return Rehearsal{}, exitcode.New(exitcode.Validation, "payload_filtered",
			"The filter of %q does not let this payload through, so nothing ran.", found.DisplayName).
			WithHint("fruxon triggers get %s shows the filter. Pass a --sample-payload that meets it.", found.ID)
	}
	return Rehearsal{Trigger: &api.RecordTrigger{Type: found.Kind, ID: found.ID}, Mappings: found.Bindings[at].ParameterMappings, Event: event}, nil
}
