package tools

import (
	"cmp"
	"time"

	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/workspace"
	"fruxon/internal/tool/market"
	"fruxon/internal/tool/market/nostr"
)

const (
	relayTimeoutVariable = "FRUXON_RELAY_TIMEOUT"
	reasonNoRelay        = "no_relay"
)

// RelayOption is embedded in the input of each command that may use the market.
type RelayOption struct {
	Relays []string `flag:"relay" value:"URL" help:"A wss:// relay (ws:// on loopback), or several with commas, instead of those in the config."`
}

func (o RelayOption) open(c *command.Call) (relays nostr.Relays, err error) {
	lists := o.Relays
	if lists == nil {
		home, err := c.Home()
		if err != nil {
			return relays, err
		}
		config, err := workspace.LoadConfig(home)
		if err != nil {
			return relays, err
		}
		lists = config.Relays
	}
	if relays.Addresses, err = nostr.ParseAddresses(lists...); err != nil {
		return relays, err
	}
	if len(relays.Addresses) == 0 {
		return relays, exitcode.New(exitcode.Usage, reasonNoRelay, "The market is on relays, none is named, and there is no default.").
			WithHint("Pass --relay wss://HOST, or store it: fruxon config set relays=wss://HOST")
	}
	setting := cmp.Or(c.Getenv(relayTimeoutVariable), "10s")
	if relays.Patience, err = time.ParseDuration(setting); err != nil || relays.Patience <= 0 {
		return relays, exitcode.New(exitcode.Validation, "invalid_environment", "%s is %q, which is not a positive duration.", relayTimeoutVariable, setting).
			WithHint("Write it like 30s, or unset it.")
	}
	return relays, nil
}

// searchMarket says on stderr whatever makes the result less than whole.
func searchMarket(c *command.Call, relays nostr.Relays, query market.Query) (market.Findings, error) {
	found, err := market.Search(c.Ctx, relays, query)
	if err != nil {
		return found, err
	}
	noteFaults(c, "relay_failed", "Some relays did not answer, so listings may be missing.", found.Failed)
	noteFaults(c, "result_cut", "Some relays were read only in part, so listings may be missing or out of date.", found.Cut)
	noteFaults(c, "installs_incomplete", "Some receipts were not read, so installs may be too low.", found.Uncounted)
	if found.Dropped > 0 {
		c.Notice(command.Notice{Reason: "events_dropped", Message: "Left out as forged, malformed, too long or not asked for: " + render.Count(found.Dropped, "event") + "."})
	}
	if found.Postdated > 0 {
		c.Notice(command.Notice{Reason: "listings_postdated", Message: "Left out as dated in the future: " + render.Count(found.Postdated, "listing") + ".", Hint: "If that is unexpected, check this machine's clock."})
	}
	return found, nil
}

func noteFaults(c *command.Call, reason, consequence string, faults []market.Fault) {
	if len(faults) > 0 {
		c.Notice(command.Notice{Reason: reason, Message: consequence + " " + market.Describe(faults), Hint: "Try again later. " + relayTimeoutVariable + " gives a slow relay more time."})
	}
}

func noteFailure(c *command.Call, reason, consequence string, err error) {
	failure := exitcode.From(err)
	c.Notice(command.Notice{Reason: reason, Message: consequence + " " + failure.Message, Hint: failure.Hint})
}
