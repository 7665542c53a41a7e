package runner

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/suggest"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/grants"
)

// access is what was settled about a run's rights when it started. Its JSON is a storage format.
type access struct {
	Admin bool `json:"admin,omitempty"` // Whoever started it was one.
	// Approvals lists, by tool, the functions that a grant makes wait for a person.
	Approvals map[string][]string `json:"approvals,omitempty"`
}

func (a access) demandsApproval(function engine.Function) bool {
	return slices.Contains(a.Approvals[function.Tool], function.Name) || slices.Contains(a.Approvals[function.Tool], api.Everyone)
}

// checkDemands refuses a demand on a function that the tool lacks, as the one that was meant would go unguarded.
func (a access) checkDemands(tool string, offered []string) error {
	for _, name := range a.Approvals[tool] {
		if name != api.Everyone && !slices.Contains(offered, name) {
			return exitcode.New(exitcode.Validation, "policy_unmatched", "A grant demands approval for %s.%s, which that tool does not have. Nothing was run.", tool, name).
				WithHint("%sAsk an admin to correct it with fruxon grants add.", suggest.Sentence(name, offered))
		}
	}
	return nil
}

// Grants is the store of what admins have allowed.
func (r *Runner) Grants() grants.Store { return grants.Store{DB: r.Runs.DB} }

// MayRun fails unless the agent's respondTo admits the caller.
func (r *Runner) MayRun(ctx context.Context, who api.Principal, id string) error {
	if who.Admin {
		return nil
	}
	agent, err := r.Agents.Get(ctx, who, api.AgentRef{Agent: id})
	if err != nil || agent.Admits(who.User) {
		return err
	}
	return exitcode.New(exitcode.Auth, "not_allowed_to_run", "The agent %s does not respond to %s.", id, who.User).
		WithHint("Its owner, %s, can change that: fruxon agents update %s --respond-to allowlist:%s", agent.Owner, id, strings.Join(append(agent.Allowlist(), who.User), ","))
}

// mayControl lets a key that can only execute stop or resume no run but its user's own.
func (r *Runner) mayControl(ctx context.Context, who api.Principal, record api.Record) error {
	if !who.Admin && !slices.Contains(who.Scopes, api.WriteAgents) {
		run, err := r.Runs.Read(ctx, r.Runs.DB, who.Workspace, record.ID)
		if err != nil {
			return err
		}
		if run.StartedBy != who.User {
			return exitcode.New(exitcode.Auth, "not_your_run", "Someone else started this run.").WithHint("Ask them, or an admin.")
		}
	}
	return r.MayRun(ctx, who, record.AgentID)
}

// UpdateAgent lets only an agent's owner, or an admin, say who may run it.
func (r *Runner) UpdateAgent(ctx context.Context, who api.Principal, request api.AgentPayload[api.AgentChanges]) (api.Agent, error) {
	if wanted := request.Body.RespondTo; wanted != nil && !who.Admin {
		agent, err := r.Agents.Get(ctx, who, api.AgentRef{Agent: request.Agent})
		if err != nil {
			return agent, err
		}
		if spelt, _ := api.ParseRespondTo(*wanted); agent.Owner != who.User && spelt != agent.RespondTo {
			return agent, exitcode.New(exitcode.Auth, "not_owner", "Only %s or an admin can change whom %s responds to.", agent.Owner, agent.ID).WithHint("Ask one of them.")
		}
	}
	return r.Agents.Update(ctx, who, request)
}

// CreateRevision stores a body whose tools its author has been granted.
func (r *Runner) CreateRevision(ctx context.Context, who api.Principal, request api.AgentPayload[json.RawMessage]) (api.Revision, error) {
	if body, unfit := api.ParseBody(request.Body); unfit == nil && !who.Admin { // The store says more of one that does not parse.
		if _, err := r.grantsFor(ctx, who, who, body); err != nil {
			return api.Revision{}, err
		}
	}
	return r.Agents.CreateRevision(ctx, who, request)
}

// admit decides whether the caller may start a run, on every path that starts one.
func (r *Runner) admit(ctx context.Context, who api.Principal, wanted order, body api.Body) (access, error) {
	if err := r.MayRun(ctx, who, wanted.ref.Agent); err != nil {
		return access{}, err
	}
	if wanted.source != api.FromRevision && !who.Admin && !slices.Contains(who.Scopes, api.WriteAgents) {
		return access{}, exitcode.New(exitcode.Auth, "missing_scope", "Running a body of your own needs the scope %s.", api.WriteAgents).WithHint("Run the deployed revision, or ask an admin for a builder key.")
	}
	// A replay reaches no tool.
	if len(body.Definition.ToolNames()) == 0 || wanted.input.Overrides.Replay != nil {
		return access{Admin: who.Admin}, nil
	}
	author := who
	if wanted.source == api.FromRevision {
		var err error
		if author, err = r.Agents.Author(ctx, who, wanted.ref); err != nil {
			return access{}, err
		}
	}
	return r.grantsFor(ctx, who, author, body)
}

// grantsFor holds a body's tools to its author's grants. What the caller's own
// grants demand holds too, or an older revision would be a way around a gate.
func (r *Runner) grantsFor(ctx context.Context, who, author api.Principal, body api.Body) (access, error) {
	allowed := access{Admin: who.Admin, Approvals: map[string][]string{}}
	all, err := r.Grants().List(ctx, who, api.None{})
	if err != nil {
		return allowed, err
	}
	for _, tool := range body.Definition.ToolNames() {
		granted := author.Admin
		for _, grant := range all {
			ofAuthor := grant.User == api.Everyone || grant.User == author.User && !author.Admin
			if grant.Kind == api.ToolGrant && grant.Subject == tool && (ofAuthor || grant.User == who.User && !who.Admin) {
				granted, allowed.Approvals[tool] = granted || ofAuthor, append(allowed.Approvals[tool], grant.Approval...)
			}
		}
		if !granted {
			return allowed, api.NotGranted(author.User, author.User, tool)
		}
	}
	return allowed, nil
}
