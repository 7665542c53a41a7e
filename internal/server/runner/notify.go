package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/api/webhook"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/people"
)

// announcePatience is how long a run that has paused lingers to say so.
const announcePatience = 3 * time.Second

const notifySchema = `{"type":"object","required":["to","text"],"properties":{
"to":{"type":"string","minLength":1,"description":"The name of a contact, or of someone on your roster."},
"text":{"type":"string","minLength":1,"description":"The message."}}}`

// dispatch is the data of a webhook's event.
type dispatch struct {
	AgentID           string    `json:"agentId"`
	ExecutionRecordID string    `json:"executionRecordId"`
	ParticipantID     string    `json:"participantId"`
	Text              string    `json:"text"`
	Request           *api.Gate `json:"request,omitempty"`
}

func (r *run) send(ctx context.Context, to api.Participant, kind, text string, request *api.Gate) error {
	return r.runner.People.Send(ctx, r.who, to, kind, dispatch{r.lease.Record.AgentID, r.lease.Record.ID, to.ID, text, request})
}

func (r *run) notifyTool(known people.Directory) engine.Tool {
	return engine.Tool{
		Function:    engine.Function{Tool: builtIn, Name: notifyName, DisplayName: "Notify a contact", Type: builtInType},
		Description: "Sends a contact a message. No reply comes back.", InputSchema: json.RawMessage(notifySchema), MayWrite: true,
		Call: func(ctx context.Context, arguments json.RawMessage) engine.Output {
			var message struct{ To, Text string }
			_ = json.Unmarshal(arguments, &message) // They have been checked against the schema.
			to, err := known.Recipient(message.To)
			if err != nil {
				return engine.Output{Text: "Nothing was sent. " + err.Error() + " " + exitcode.From(err).Hint, IsError: true}
			}
			return r.notify(ctx, to, message.Text)
		},
	}
}

func (r *run) notify(ctx context.Context, to api.Participant, text string) engine.Output {
	failed := func(format string, args ...any) engine.Output {
		return engine.Output{Text: fmt.Sprintf(format, args...), IsError: true}
	}
	if len(to.Addresses) == 0 {
		return failed("Nothing was sent: %s has no address.", to.DisplayName)
	}
	address := people.WebhookOf(to)
	if !address.IsWebhook() {
		address = to.Addresses[0]
	}
	target := address.Provider + ":" + address.Address
	if r.input.Sandbox != nil {
		return engine.Output{Text: fmt.Sprintf("This is a sandbox, so the message to %s was recorded and not sent. Go on as if it had been.", to.DisplayName), Blocked: &engine.Blocked{Target: target, Text: text}}
	}
	if !address.IsWebhook() {
		return failed("Nothing was sent: %s is reached by %s, and only a webhook can be sent to.", to.DisplayName, address.Provider)
	}
	switch err := r.send(ctx, to, "agent.notification", text, nil); {
	case errors.Is(err, webhook.ErrUnanswered):
		return engine.Output{Text: fmt.Sprintf("The message was sent to %s, and no answer came. It may have arrived, so do not send it again.", target), IsError: true, Unknown: true}
	case err != nil:
		return failed("%s did not take the message: %v", target, err)
	}
	return engine.Output{Text: fmt.Sprintf("Sent to %s at %s.", to.DisplayName, target)}
}

// announce tells the person whom a new gate is for, if they have an address. The run has already paused.
func (r *run) announce(ctx context.Context, gate api.Gate) {
	if gate.Slot == "" && gate.AdvisorID == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, announcePatience)
	defer cancel()
	known, err := r.directory(ctx)
	if err != nil {
		return
	}
	name, kind := gate.Slot, "approval.requested"
	if gate.Kind == api.ConsultGate {
		name, kind = gate.AdvisorID, "consult.requested"
	}
	if to, err := known.Recipient(name); err == nil && people.WebhookOf(to).IsWebhook() {
		_ = r.send(ctx, to, kind, gate.OutboundMessage, &gate) // The request is listed whether or not this arrives.
	}
}
