package toolset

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
	"fruxon/internal/server/runner"
	"fruxon/internal/server/store"
	"fruxon/internal/server/store/people"
)

// network is the tool with which a run reaches its advisors and contacts.
type network struct {
	stores    *store.All
	run       *runner.Run
	stage     Stage
	directory people.Directory
	listed    string          // The roster and contacts, for the system prompt.
	roster    json.RawMessage // The part of that which is the same on every machine, for a recording.
}

func (k Kinds) directory(ctx context.Context, run *runner.Run) (people.Directory, error) {
	return k.Stores.People.Directory(ctx, run.Who, run.Record().AgentID, run.Body.Slots)
}

func (k Kinds) openNetwork(ctx context.Context, run *runner.Run, stage Stage) (Tool, error) {
	known, err := k.directory(ctx, run)
	if err != nil {
		return nil, err
	}
	listed, roster, err := k.describeNetwork(ctx, run.Who, known)
	return &network{stores: k.Stores, run: run, stage: stage, directory: known, listed: listed, roster: roster}, err
}

func (n *network) Functions() (functions []Function) {
	if n.directory.CanNotify() {
		functions = append(functions, n.notifyFunction())
	}
	// A question that is already asked gets its answer, even if the roster has been emptied since.
	asked := slices.ContainsFunc(n.run.Journal, func(entry engine.Entry) bool { return entry.Gate != nil && entry.Gate.Wait != nil })
	if asked || n.directory.CanAsk() {
		functions = append(functions, n.askFunction())
	}
	return functions
}

func (n *network) Instruct(to *engine.Prompt) {
	instruct(to, n.listed)
	to.Roster = n.roster
}

func (*network) Close() {}

// listing is one line of what the model is told. As JSON, no description can pass for another line.
type listing struct {
	Name          string   `json:"name"`
	Kind          string   `json:"kind,omitempty"`
	Description   string   `json:"description,omitempty"`
	Roles         []string `json:"roles,omitempty"`
	Expertise     []string `json:"expertise,omitempty"`
	ResolvedTools []string `json:"resolvedTools,omitzero"`
}

func (k Kinds) describeNetwork(ctx context.Context, who api.Principal, known people.Directory) (listed string, roster json.RawMessage, err error) {
	type recorded struct {
		listing
		Agent string `json:"relatedAgentId,omitempty"`
	}
	var advisors, contacts, capabilities []listing
	var members []recorded
	for _, member := range known.Members {
		line := listing{
			Name: known.NameOf(member), Kind: string(member.Kind), Description: member.Description, Roles: member.Entry.Roles,
			Expertise: member.Expertise,
		}
		if member.Entry.Advises() {
			if err := k.describeAgent(ctx, who, member.RelatedAgentID, &line); err != nil {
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
func (k Kinds) describeAgent(ctx context.Context, who api.Principal, id string, line *listing) error {
	if id == "" {
		return nil
	}
	agent, err := k.Stores.Agents.Get(ctx, who, api.AgentRef{Agent: id})
	line.Description, line.ResolvedTools = cmp.Or(line.Description, agent.Description), []string{}
	if err == nil && agent.CurrentRevision != 0 {
		line.ResolvedTools, err = k.ResolvedTools(ctx, who, api.RevisionRef{Agent: id, Revision: agent.CurrentRevision})
	}
	if err != nil && exitcode.From(err).Code != exitcode.Generic {
		return nil // What is wrong with an advisor shows when it is asked.
	}
	return err
}
