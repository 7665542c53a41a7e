// Package directory answers what needs both the store of people and an agent: who may speak to it, its slots, and whom it remembers.
package directory

import (
	"context"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store"
	"fruxon/internal/server/store/people"
)

// Directory serves every workspace.
type Directory struct{ Stores *store.All }

// Speaker finds a participant who may talk to an agent, by id or name. For "" and api.Tester it is the zero speaker.
func (d Directory) Speaker(ctx context.Context, who api.Principal, agent, name string) (saved.Speaker, error) {
	if name == "" || strings.EqualFold(name, api.Tester) {
		return saved.Speaker{}, nil
	}
	found, err := d.Stores.People.Get(ctx, who, api.ParticipantRef{Participant: name})
	switch {
	case err != nil:
		return saved.Speaker{}, err
	case !found.Enabled:
		return saved.Speaker{}, exitcode.New(exitcode.Validation, "participant_disabled", "%s is disabled.", found.DisplayName).
			WithHint("fruxon participants enable %s", found.ID)
	case !slices.Contains(found.AgentIDs, agent):
		return saved.Speaker{}, people.NotBound(exitcode.Validation, found, agent)
	}
	return saved.Speaker{ID: found.ID, Name: found.DisplayName}, nil
}
