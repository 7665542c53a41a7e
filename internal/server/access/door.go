// Package access is the one door for who may: run a body, control or read a run, change an agent, reach an address.
package access

import (
	"context"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store"
)

// Door decides from what is stored at the moment when it is asked.
type Door struct{ Stores *store.All }

// Admit decides whether a body may run for a caller, and under which gates and budgets. Every way to make one run asks it.
func (d Door) Admit(ctx context.Context, claim runner.Claim) (saved.Rights, error) {
	caller, rights := claim.Caller, claim.Input.Rights
	if claim.Act == runner.Starting {
		rights = saved.Rights{Admin: caller.Admin, RunsOnly: !caller.Can(api.WriteAgents)}
	}
	if err := d.MayRun(ctx, caller, claim.Ref.Agent); err != nil {
		return rights, err
	}
	if err := maySpeakAs(caller, claim.Input.Speaker); err != nil {
		return rights, err
	}
	var tools, assets []string
	if claim.ReachesTools {
		tools, assets = claim.Body.Definition.ToolNames(), claim.Body.Definition.AssetIDs()
	}
	if caller.Admin && len(tools) == 0 {
		return rights, nil
	}
	author, err := d.authorOf(ctx, claim)
	if err != nil {
		return rights, err
	}
	rights.Author = &author
	if err := d.mayAttach(ctx, api.Principal{Workspace: caller.Workspace, User: author.User, Admin: author.Admin}, assets); err != nil {
		return rights, err
	}
	// What the starter's own grants demand holds too, whoever wrote the body or resumes the run.
	users := []saved.Author{{User: caller.User, Admin: caller.Admin}, {User: claim.StartedBy, Admin: rights.Admin}}
	approvals, missing, err := d.grantsOf(ctx, caller, tools, author, users...)
	if rights.Approvals = approvals; err != nil || missing == nil {
		return rights, err
	}
	// To take an agent over helps only where its deployed revision lends the grants.
	if lends, _ := d.lends(ctx, claim); lends {
		return rights, api.AuthorNotGranted(claim.Ref, author.User, missing[0])
	}
	return rights, api.NotGranted(author.User, author.User, missing[0])
}

// authorOf says whose grants a run uses. Only the deployed revision lends its author's: any other body is the caller's own.
func (d Door) authorOf(ctx context.Context, claim runner.Claim) (saved.Author, error) {
	caller := claim.Caller
	if earlier := claim.Input.Rights.Author; claim.Act == runner.GoingOn && earlier != nil {
		return *earlier, nil
	}
	lends, err := d.lends(ctx, claim)
	if err != nil {
		return saved.Author{}, err
	}
	if lends {
		author, err := d.Stores.Agents.Author(ctx, caller, claim.Ref)
		return saved.Author{User: author.User, Admin: author.Admin}, err
	}
	// Without tools, there is no harm in finishing a run of a revision that has been replaced since.
	toolless := !claim.ReachesTools || len(claim.Body.Definition.ToolNames())+len(claim.Body.Definition.AssetIDs()) == 0
	harmless := toolless && claim.Act == runner.Resuming && claim.Source == api.FromRevision
	if !caller.Can(api.WriteAgents) && !harmless {
		return saved.Author{}, exitcode.New(exitcode.Auth, api.ReasonMissingScope,
			"Running any body but the deployed revision needs the scope %s.", api.WriteAgents).
			WithHint("Run the deployed revision, or ask an admin for a builder key.")
	}
	// A draft stays its starter's, so whoever resumes it lends it nothing.
	if claim.Source != api.FromRevision && claim.StartedBy != caller.User {
		return saved.Author{User: claim.StartedBy, Admin: claim.Input.Rights.Admin}, nil
	}
	return saved.Author{User: caller.User, Admin: caller.Admin}, nil
}

func (d Door) lends(ctx context.Context, claim runner.Claim) (bool, error) {
	switch {
	case claim.Source != api.FromRevision:
		return false, nil
	// A deployment strands no run that is under way, or whose request has just read the revision before it.
	case claim.Act == runner.GoingOn, claim.Act == runner.Starting && claim.Origin == api.Production:
		return true, nil
	}
	agent, err := d.Stores.Agents.Get(ctx, claim.Caller, api.AgentRef{Agent: claim.Ref.Agent})
	return agent.CurrentRevision == claim.Ref.Revision, err
}

// grantsOf returns the approvals that the author's grants, and the users', demand, and the tools that the author has no grant for.
func (d Door) grantsOf(
	ctx context.Context, caller api.Principal, tools []string, author saved.Author, users ...saved.Author,
) (approvals map[string][]string, missing []string, err error) {
	if len(tools) == 0 {
		return nil, nil, nil
	}
	all, err := d.Stores.Grants.List(ctx, caller, api.None{})
	if err != nil {
		return nil, nil, err
	}
	approvals = map[string][]string{}
	for _, tool := range tools {
		granted := author.Admin
		for _, grant := range all {
			if grant.Kind != api.ToolGrant || grant.Subject != tool {
				continue
			}
			binds := func(user saved.Author) bool {
				return grant.User == api.Everyone || grant.User == user.User && !user.Admin
			}
			granted = granted || binds(author)
			if binds(author) || slices.ContainsFunc(users, binds) {
				approvals[tool] = append(approvals[tool], grant.Approval...)
			}
		}
		if !granted {
			missing = append(missing, tool)
		}
	}
	return approvals, missing, nil
}

// MayUse fails unless the caller may name these tools in a body of their own.
func (d Door) MayUse(ctx context.Context, who api.Principal, tools ...string) error {
	if who.Admin {
		return nil
	}
	_, missing, err := d.grantsOf(ctx, who, tools, saved.Author{User: who.User})
	if missing != nil {
		return api.NotGranted(who.User, who.User, missing[0])
	}
	return err
}

// MayRun fails unless the agent's respondTo admits the caller.
func (d Door) MayRun(ctx context.Context, who api.Principal, id string) error {
	if who.Admin {
		return nil
	}
	agent, err := d.Stores.Agents.Get(ctx, who, api.AgentRef{Agent: id})
	if err != nil || agent.Admits(who.User) {
		return err
	}
	allowed := strings.Join(append(agent.Allowlist(), who.User), ",")
	return exitcode.New(exitcode.Auth, "not_allowed_to_run", "The agent %s does not respond to %s.", id, who.User).
		WithHint("Its owner, %s, can change that: fruxon agents update %s --respond-to allowlist:%s", agent.Owner, id, allowed)
}

// MayControl lets a key that can only execute stop or resume no run but its user's own.
func (d Door) MayControl(ctx context.Context, who api.Principal, agent, startedBy string) error {
	if startedBy != who.User && !who.Can(api.WriteAgents) {
		return notYourRun()
	}
	return d.MayRun(ctx, who, agent)
}

// MayFork gives a conversation only to someone who may both read it and run its agent.
func (d Door) MayFork(ctx context.Context, who api.Principal, agent, startedBy string) error {
	if startedBy != who.User && !who.Can(api.ReadTraces) {
		return notYourRun().WithHint("To fork it, you must be able to read it. Ask an admin for a builder key.")
	}
	return d.MayRun(ctx, who, agent)
}

// MayReadOutcome tells how a run went to its starter, and to those who may read any run.
func (d Door) MayReadOutcome(who api.Principal, startedBy string) error {
	if startedBy != who.User && !who.Can(api.ReadTraces) {
		return notYourRun()
	}
	return nil
}

func notYourRun() *exitcode.Error {
	return exitcode.New(exitcode.Auth, "not_your_run", "Someone else started this run.").WithHint("Ask them, or an admin.")
}
