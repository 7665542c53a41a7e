package toolset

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
	"fruxon/internal/server/runner"
	"fruxon/internal/server/store/people"
)

// AnnouncePatience is how long a run that has paused lingers to say so.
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

func send(ctx context.Context, via people.Store, run *runner.Run, to api.Participant, kind, text string, request *api.Gate) error {
	record := run.Record()
	return via.Send(ctx, run.Who, to, kind, dispatch{record.AgentID, record.ID, to.ID, text, request})
}

func (n *network) notifyFunction() Function {
	function := builtInFunction(api.Notify, "Notify a contact", "Sends a contact a message. No reply comes back.", notifySchema)
	function.MayWrite, function.Call = true, n.notify
	return function
}

func (n *network) notify(ctx context.Context, arguments json.RawMessage) engine.Output {
	var message struct{ To, Text string }
	_ = json.Unmarshal(arguments, &message) // They have been checked against the schema.
	to, err := n.directory.Recipient(message.To)
	if err != nil {
		return failed("Nothing was sent. %v %s", err, exitcode.From(err).Hint)
	}
	text := message.Text
	if len(to.Addresses) == 0 {
		return failed("Nothing was sent: %s has no address.", to.DisplayName)
	}
	address := people.WebhookOf(to)
	if !address.IsWebhook() {
		address = to.Addresses[0]
	}
	target := address.Provider + ":" + address.Address
	if n.stage.BlockSends {
		return engine.Output{Text: fmt.Sprintf("This is a sandbox, so the message to %s was recorded and not sent. Go on as if it had been.", to.DisplayName), Blocked: &engine.Blocked{Target: target, Text: text}}
	}
	if !address.IsWebhook() {
		return failed("Nothing was sent: %s is reached by %s, and only a webhook can be sent to.", to.DisplayName, address.Provider)
	}
	switch err := send(ctx, n.stores.People, n.run, to, "agent.notification", text, nil); {
	case errors.Is(err, webhook.ErrUnanswered):
		return engine.Output{Text: fmt.Sprintf("The message was sent to %s, and no answer came. It may have arrived, so do not send it again.", target), IsError: true, Unknown: true}
	case err != nil:
		return failed("%s did not take the message: %v", target, err)
	}
	return engine.Output{Text: fmt.Sprintf("Sent to %s at %s.", to.DisplayName, target)}
}

// Announce tells the person whom a new gate is for, if they have an address. The run has already paused.
func (k Kinds) Announce(ctx context.Context, run *runner.Run, gate api.Gate) {
	if gate.Slot == "" && gate.AdvisorID == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, announcePatience)
	defer cancel()
	known, err := k.directory(ctx, run)
	if err != nil {
		return
	}
	name, kind := gate.Slot, "approval.requested"
	if gate.Kind == api.ConsultGate {
		name, kind = gate.AdvisorID, "consult.requested"
	}
	if to, err := known.Recipient(name); err == nil && people.WebhookOf(to).IsWebhook() {
		_ = send(ctx, k.Stores.People, run, to, kind, gate.OutboundMessage, &gate) // The request is listed whether or not this arrives.
	}
}
