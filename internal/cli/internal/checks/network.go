package checks

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/machine/workspace"
)

const (
	networkPointer = "/definition/network"
	// glancePatience is how long a lint that was not asked to go online waits for a workspace.
	glancePatience = 2 * time.Second
)

// ConsultWiring warns of a body that enables consults with nobody to ask, if a
// workspace is at hand. It never fails, and creates none.
func ConsultWiring(c *command.Call, agent string, raw json.RawMessage, report *lint.Report) {
	l := &lookup{call: c, agent: agent, report: report}
	_ = json.Unmarshal(raw, &l.body) // The offline lint has reported what does not fit.
	if agent == "" || !l.body.Definition.Network.Enabled || !hasWorkspace(c) {
		return
	}
	ctx, cancel := context.WithTimeout(c.Ctx, glancePatience)
	defer cancel()
	if roster, err := l.roster(ctx); err == nil {
		l.checkConsults(roster)
	}
}

func hasWorkspace(c *command.Call) bool {
	home, err := c.Home()
	if err != nil {
		return false
	}
	target, err := workspace.ResolveContext(c.Ctx, home, workspace.Choice{Name: c.Workspace, BaseURL: c.BaseURL}, c.Getenv)
	if err == nil && target.Name == workspace.Local {
		_, err = os.Stat(workspace.DatabasePath(home))
	}
	return err == nil
}

func (l *lookup) roster(ctx context.Context) ([]api.RosterEntry, error) {
	connected, err := l.call.Client()
	if err != nil {
		return nil, err
	}
	roster, _, err := client.Collect(0, func(page api.Paging) (api.Page[api.RosterEntry], error) {
		return client.Do(ctx, connected, api.ListRoster, api.RosterQuery{Agent: l.agent, Paging: page})
	})
	return roster, err
}

// checkNetwork warns of each contact or advisor that a run would not reach.
func (l *lookup) checkNetwork() {
	// The hosted service is asked only about a body that has a network.
	if l.agent == "" || l.hosted && !l.body.Definition.Network.Enabled && len(l.body.Slots) == 0 {
		return
	}
	roster, err := l.roster(l.call.Ctx)
	if exitcode.Is(err, exitcode.NotFound) || !l.fetched("The advisors and contacts", err) {
		return // An agent that is not there yet has no wiring.
	}
	l.checkConsults(roster)
	for _, entry := range roster {
		if entry.RelatedAgentID != "" && entry.Advises() {
			l.checkAdvisor(networkPointer, entry.DisplayName, entry.RelatedAgentID)
		}
	}
	if slots, err := command.Do(l.call, api.ListSlots, api.AgentRef{Agent: l.agent}); l.fetched("The contacts", err) {
		l.checkSlots(slots, roster)
	}
}

func (l *lookup) checkConsults(roster []api.RosterEntry) {
	if l.body.Definition.Network.Enabled && !slices.ContainsFunc(roster, api.RosterEntry.Advises) {
		l.report.Warn("consult_unwired", networkPointer+"/enabled", "The body enables consults, and its roster has nobody to ask.",
			fmt.Sprintf("Add an advisor with fruxon participants bind PARTICIPANT %s. A person also needs consultAllowed.", l.agent))
	}
}

func (l *lookup) checkAdvisor(at, name, id string) {
	agent, err := command.Do(l.call, api.GetAgent, api.AgentRef{Agent: id})
	if (exitcode.Is(err, exitcode.NotFound) || l.fetched("The advisors", err)) && agent.CurrentRevision == 0 {
		l.report.Warn("advisor_not_deployed", at, fmt.Sprintf("The advisor %s is the agent %s, which is not deployed.", name, id), "Deploy it with fruxon apply, or unbind the advisor.")
	} else if err == nil && !l.hosted && agent.RespondTo != api.Anyone {
		l.checkAudience(at, agent)
	}
}

// checkAudience warns of users whose consults would be refused, as a consult runs as whoever started the run.
func (l *lookup) checkAudience(at string, advisor api.Agent) {
	asking, err := command.Do(l.call, api.GetAgent, api.AgentRef{Agent: l.agent})
	if !l.fetched("The advisors", err) {
		return
	}
	left := slices.DeleteFunc(asking.Allowlist(), advisor.Admits)
	whom, wider := strings.Join(left, ", "), api.AllowlistPrefix+strings.Join(append(advisor.Allowlist(), left...), ",")
	if asking.RespondTo == api.Anyone {
		whom, wider = api.Anyone, api.Anyone
	}
	if whom != "" {
		l.report.Warn("advisor_not_shared", at, fmt.Sprintf("This agent responds to %s, and its advisor %s does not, so such a user's consult is refused.", whom, advisor.ID),
			fmt.Sprintf("fruxon agents update %s --respond-to %s", advisor.ID, wider))
	}
}

func (l *lookup) checkSlots(states []api.SlotState, roster []api.RosterEntry) {
	for i, slot := range l.body.Slots {
		var state api.SlotState
		if found := slices.IndexFunc(states, func(s api.SlotState) bool { return s.Name == slot.Name }); found >= 0 {
			state = states[found]
		}
		switch at := jsontext.Pointer("/slots", i); {
		case !state.Bound:
			l.report.Warn("slot_unbound", at, fmt.Sprintf("The contact %s reaches nobody.", slot.Name), fmt.Sprintf("fruxon agents slots bind %s %s --participant PARTICIPANT", l.agent, slot.Name))
		case state.ParticipantID != "":
			l.checkContact(at, state)
		case state.Role != "" && !slices.ContainsFunc(roster, func(e api.RosterEntry) bool { return !e.Disabled && api.HasName(e.Roles, state.Role) }):
			l.report.Warn("role_unheld", at, fmt.Sprintf("The contact %s reaches the role %q, which nobody has.", slot.Name, state.Role), "Give it to someone with fruxon participants roster.")
		}
	}
	for _, state := range states {
		if state.Bound && !slices.ContainsFunc(l.body.Slots, func(slot api.Slot) bool { return slot.Name == state.Name }) {
			l.report.Warn("slot_orphaned", "/slots", fmt.Sprintf("The contact %s is bound, and this body does not declare it.", state.Name), fmt.Sprintf("Declare it, or run fruxon agents slots unbind %s %s --yes.", l.agent, state.Name))
		}
	}
}

func (l *lookup) checkContact(at string, slot api.SlotState) {
	switch contact, err := command.Do(l.call, api.GetParticipant, api.ParticipantRef{Participant: slot.ParticipantID}); {
	case !l.fetched("The contacts", err):
	case contact.DisabledAt != nil:
		l.report.Warn("contact_disabled", at, fmt.Sprintf("The contact %s reaches %s, who is disabled.", slot.Name, contact.DisplayName), "fruxon participants enable "+contact.ID)
	case contact.RelatedAgentID != "":
		l.checkAdvisor(at, contact.DisplayName, contact.RelatedAgentID)
	}
}
