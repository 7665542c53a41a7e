package scenario

import (
	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/exitcode"
)

// checksDraft reports whether a step runs a draft that may be behind. An eval chooses its bodies itself.
func (a *attempt) checksDraft(step Step) bool {
	return !a.hosted && a.options.Trial == nil && policyOf(step.revision(a.Revision)) == api.DraftPolicy
}

// checkDraftIsCurrent refuses a draft that a later deployment has left behind, as its verdict would be about neither.
func (a *attempt) checkDraftIsCurrent() error {
	draft, err := client.Do(a.ctx, a.workspace, api.GetSandboxDraft, api.SandboxDraftQuery{Session: a.sandbox.id})
	if err != nil || !draft.HasDraft || draft.OnCurrentRevision {
		return err
	}
	agent, err := client.Do(a.ctx, a.workspace, api.GetAgent, api.AgentRef{Agent: a.Agent})
	if err != nil || draft.BaseRevision > agent.CurrentRevision {
		return err
	}
	return exitcode.New(exitcode.Conflict, "draft_behind", "The scenario tests your draft, which forks from revision %d, and revision %d has been deployed since.", draft.BaseRevision, agent.CurrentRevision).
		WithHint("To test what is deployed, take revision: draft out of the scenario. Otherwise run fruxon agents draft pull %s, and push your changes again.", a.Agent)
}
