package tools

import (
	"fruxon/internal/cli/command"
	"fruxon/internal/tool/market"
	"fruxon/internal/tool/market/nostr"
)

// Receipt says whether the relays were told of an install.
type Receipt struct {
	Status string            `json:"status" jsonschema:"enum=sent,enum=already_sent,enum=declined,enum=failed"`
	Relays []market.Delivery `json:"relays,omitempty"`
}

// sendReceipt never fails the install, which is done.
func (job *listedInstall) sendReceipt(c *command.Call) *Receipt {
	if job.in.NoReceipt {
		return &Receipt{Status: "declined"}
	}
	const failed = "The tool is installed, but no relay is known to have its receipt."
	deliveries, err := job.deliverReceipt(c)
	receipt := &Receipt{Status: "failed", Relays: deliveries}
	switch faults := deliveries.Faults(); {
	case err != nil:
		noteFailure(c, "receipt_failed", failed, err)
	case len(faults) == len(deliveries):
		c.Notice(command.Notice{Reason: "receipt_failed", Message: failed + " " + market.Describe(faults)})
	case deliveries.Any(nostr.Accepted):
		receipt.Status = "sent"
	default:
		receipt.Status = "already_sent"
	}
	return receipt
}

func (job *listedInstall) deliverReceipt(c *command.Call) (market.Deliveries, error) {
	home, err := c.Home()
	if err != nil {
		return nil, err
	}
	key, err := market.SigningKey(c.Ctx, home)
	if err != nil {
		return nil, err
	}
	return market.SendReceipt(c.Ctx, job.relays, key, job.listing)
}
