package access

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
)

// MayPrune holds an agent's runs to the rule of MayChange, and those of every agent at once to an admin.
func (d Door) MayPrune(ctx context.Context, who api.Principal, agent string) error {
	if agent != "" || who.Admin {
		return d.MayRun(ctx, who, agent)
	}
	return exitcode.New(exitcode.Auth, "admin_only", "Only an admin can prune the runs of every agent.").WithHint("Name one agent.")
}

// MayErase lets only an admin erase the end users of someone else's application.
func (d Door) MayErase(who api.Principal, startedBy string) error {
	if who.Admin || startedBy == who.User {
		return nil
	}
	return exitcode.New(exitcode.Auth, "admin_only", "Only %s or an admin can erase their end users.", startedBy).WithHint("Ask one of them.")
}
