package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/people"
)

// network is whom a run can reach.
type network struct {
	prompt string          // The roster and contacts, for the system prompt.
	roster json.RawMessage // The part of that which is the same on every machine, for a recording.
	tools  []engine.Tool   // notify, if there is a contact.
	// route picks a question's advisor, and is nil if the agent has none. Not
	// finding one is a not-found or validation error, which the model is shown.
	route func(context.Context, question) (api.Consult, error)
}

func (r *run) directory(ctx context.Context) (people.Directory, error) {
	return r.runner.People.Directory(ctx, r.who, r.lease.Record.AgentID, r.body.Slots)
}

func (r *run) openNetwork(ctx context.Context) (reach network, err error) {
	if r.reach != nil {
		return *r.reach, nil
	}
	known, err := r.directory(ctx)
	if err != nil {
		return reach, err
	}
	// A question that is already asked gets its answer, even if the roster has been emptied since.
	asked := slices.ContainsFunc(r.journal, func(entry engine.Entry) bool { return entry.Gate != nil && entry.Gate.Wait != nil })
	if asked || known.CanAsk() {
		reach.route = func(_ context.Context, q question) (api.Consult, error) {
			advisor, err := known.Advisor(q.To, q.Role, q.Capability)
			return api.Consult{Advisor: advisor.DisplayName, AdvisorID: advisor.ID, AdvisorAgent: advisor.RelatedAgentID}, err
		}
	}
	if known.CanNotify() {
		reach.tools = []engine.Tool{r.notifyTool(known)}
	}
	if reach.prompt, reach.roster, err = r.describeNetwork(ctx, known); err == nil {
		r.reach = &reach
	}
	return reach, err
}

// listing is one line of what the model is told. As JSON, no description can pass for another line.
type listing struct {
	Name          string   `json:"name"`
	Kind          string   `json:"kind,omitempty"`
	Description   string   `json:"description,omitempty"`
	Roles         []string `json:"roles,omitempty"`
	Expertise     []string `json:"expertise,omitempty"`
	ResolvedTools []string `json:"resolvedTools,omitzero"`
}

func (r *run) describeNetwork(ctx context.Context, known people.Directory) (prompt string, roster json.RawMessage, err error) {
	type recorded struct {
		listing
		Agent string `json:"relatedAgentId,omitempty"`
	}
	var advisors, contacts, capabilities []listing
	var members []recorded
	for _, member := range known.Members {
		line := listing{Name: known.NameOf(member), Kind: string(member.Kind), Description: member.Description, Roles: member.Entry.Roles, Expertise: member.Expertise}
		if member.Entry.Advises() {
			if err := r.describeAgent(ctx, member.RelatedAgentID, &line); err != nil {
				return "", nil, err
			}
			advisors = append(advisors, line)
		} else if member.IsContact() {
			contacts = append(contacts, line)
		} else {
			continue
		}
		// An id belongs to one workspace, and a tool to one machine.
		line.Name, line.ResolvedTools = member.DisplayName, nil
		members = append(members, recorded{line, member.RelatedAgentID})
	}
	if members != nil {
		roster = jsontext.Of(members)
	}
	for _, slot := range known.Slots {
		contacts = append(contacts, listing{Name: slot.Name, Description: cmp.Or(slot.Description, slot.DisplayName)})
	}
	for _, capability := range known.Capabilities {
		capabilities = append(capabilities, listing{Name: capability.Name, Description: capability.Description})
	}
	return strings.TrimSpace(section("Your advisors, whom you can ask by name, role or capability:", advisors) +
		section("The capabilities that they have:", capabilities) + section("Your contacts, whom you reach by name:", contacts)), roster, nil
}

func section(title string, lines []listing) string {
	if lines == nil {
		return ""
	}
	for _, line := range lines {
		title += "\n" + string(jsontext.Of(line))
	}
	return title + "\n\n"
}

// describeAgent adds what an advisor that is an agent can do. One that is gone or not deployed has no tools.
func (r *run) describeAgent(ctx context.Context, id string, line *listing) error {
	if id == "" {
		return nil
	}
	agent, err := r.runner.Agents.Get(ctx, r.who, api.AgentRef{Agent: id})
	line.Description, line.ResolvedTools = cmp.Or(line.Description, agent.Description), []string{}
	if err == nil && agent.CurrentRevision != 0 {
		line.ResolvedTools, err = r.runner.ResolvedTools(ctx, r.who, api.RevisionRef{Agent: id, Revision: agent.CurrentRevision})
	}
	if err != nil && exitcode.From(err).Code != exitcode.Generic {
		return nil // What is wrong with an advisor shows when it is asked.
	}
	return err
}

// speakerOf finds a participant who may talk to an agent, by id or name. For "" and api.Tester it is the zero speaker.
func (r *Runner) speakerOf(ctx context.Context, who api.Principal, agent, name string) (speaker, error) {
	if name == "" || strings.EqualFold(name, api.Tester) {
		return speaker{}, nil
	}
	p, err := r.People.Get(ctx, who, api.ParticipantRef{Participant: name})
	switch {
	case err != nil:
		return speaker{}, err
	case !p.Enabled:
		return speaker{}, exitcode.New(exitcode.Validation, "participant_disabled", "%s is disabled.", p.DisplayName).WithHint("fruxon participants enable %s", p.ID)
	case !slices.Contains(p.AgentIDs, agent):
		return speaker{}, people.NotBound(exitcode.Validation, p, agent)
	}
	return speaker{ID: p.ID, Name: p.DisplayName}, nil
}
