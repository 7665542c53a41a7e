package scenario

import (
	"context"
	"encoding/json"
	"math"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/exitcode"
)

// Trial is how an eval runs a scenario once. Its recording, if it has one, answers only the calls that it knows.
type Trial struct {
	// Version gives what runs in place of the revision or draft that a step names.
	Version    func(ctx context.Context, agent string, draft bool) (Version, error)
	HoldWrites bool
	MaxCost    float64 // USD, for the agent, judges and simulated users together. 0 is no cap.
}

// Version is a body, and the revision that it is or forks from.
type Version struct {
	Body     json.RawMessage
	Revision int
	Deployed bool // It runs as the deployed revision, and so with its author's grants.
}

// Usage is what a trial used. Costs are in USD.
type Usage struct {
	Records     []string
	Agent       string // With any reference filled in.
	AgentCost   float64
	JudgeCost   float64
	UserCost    float64
	CostUnknown bool
	LatencyMs   int64
	HeldWrites  int
	LiveWrites  int
}

// Total is all that was spent.
func (u Usage) Total() float64 { return u.AgentCost + u.JudgeCost + u.UserCost }

func (u *Usage) addJudge(paid api.PaidScore, err error) {
	var unscored []api.PaidScore
	if err != nil && json.Unmarshal(exitcode.From(err).Details, &unscored) == nil && len(unscored) == 1 {
		paid = unscored[0]
	}
	u.JudgeCost, u.CostUnknown = u.JudgeCost+paid.Cost, u.CostUnknown || paid.CostUnknown
}

// Try runs the scenario once, on a live model. Where Setup is not empty, nothing else may run meanwhile.
func (s *Scenario) Try(ctx context.Context, workspace *client.Client, trial Trial) Result {
	return s.run(ctx, workspace, Options{Live: true, LiveModel: true, Trial: &trial})
}

// Policies says whether some step names the deployed revision, and whether some names the draft.
func (s *Scenario) Policies() (deployed, draft bool) {
	for _, step := range s.Steps {
		isDraft := policyOf(step.revision(s.Revision)) == api.DraftPolicy
		deployed, draft = deployed || !isDraft, draft || isDraft
	}
	return deployed, draft
}

// allowance is what a trial may still spend, or 0 if it has no cap. Ask it before anything that costs.
func (a *attempt) allowance() (float64, error) {
	trial, used := a.options.Trial, a.result.Usage
	switch {
	case trial == nil || trial.MaxCost == 0:
		return 0, nil
	case used.CostUnknown:
		return 0, UnknownPrice()
	case used.Total() >= trial.MaxCost:
		return 0, capReached()
	}
	return trial.MaxCost - used.Total(), nil
}

// UnknownPrice is the failure of a cap that cannot be kept.
func UnknownPrice() *exitcode.Error {
	return exitcode.New(exitcode.Validation, api.ReasonPriceUnknown, "A model's price is not known, so --max-cost cannot be kept.").
		WithHint("Give its config a price, with fruxon llm-providers configs create --price, or leave out --max-cost.")
}

func capReached() *exitcode.Error {
	return exitcode.New(exitcode.Validation, api.ReasonBudgetExceeded, "The trial was stopped by --max-cost.").
		WithHint("Run the command again with a higher --max-cost to go on. The trials that have ended are kept.")
}

// fitToTrial makes a step run the variant's body, within the trial's cap.
func (a *attempt) fitToTrial(options *api.TurnOptions) (err error) {
	trial := a.options.Trial
	if trial == nil {
		return nil
	}
	if a.version, err = trial.Version(a.ctx, a.Agent, options.RevisionPolicy == api.DraftPolicy); err != nil {
		return err
	}
	if options.RevisionPolicy = ""; !a.version.Deployed {
		options.Body, options.BaseRevision = a.version.Body, &a.version.Revision
	}
	overrides := &options.Overrides
	overrides.Recall, overrides.Replay = overrides.Replay, nil
	overrides.HoldWrites, overrides.KeepGates = trial.HoldWrites, true
	options.MaxCost, err = a.allowance()
	return err
}

// accountTrial counts a step's run, and fails if it says nothing about the variant.
func (a *attempt) accountTrial(ctx context.Context, record api.Record) error {
	if a.options.Trial == nil {
		return nil
	}
	a.result.Usage.Agent = a.Agent
	a.result.Usage.Records = append(a.result.Usage.Records, record.ID)
	if record.DurationMs != nil {
		a.result.Usage.LatencyMs += *record.DurationMs
	}
	if err := a.addRun(ctx, record); err != nil {
		return err
	}
	unanswered := slices.IndexFunc(record.Effects, func(effect api.Effect) bool { return effect.Kind == api.UnrecordedCall })
	switch {
	case !a.version.Deployed && record.BodySource != api.FromFile:
		return exitcode.New(exitcode.Validation, "server_too_old", "The server ran its own body in place of the variant's.").
			WithHint("Upgrade fruxon on the server.")
	case record.AgentRevision != a.version.Revision:
		return exitcode.New(exitcode.Conflict, "deployed_meanwhile", "Revision %d was deployed during the eval.", record.AgentRevision).
			WithHint("Run it again, or name the revision with --variant NAME=revision:%d.", a.version.Revision)
	case unanswered >= 0:
		return exitcode.New(exitcode.NotFound, "tool_missing", "No stub or recording answers a call of %s, and its tool is not here.",
			record.Effects[unanswered].Function).WithHint("Install the tool, with fruxon tools install, or stub the function.")
	case record.Reason == api.ReasonBudgetExceeded || record.Reason == api.ReasonPriceUnknown:
		_, err := a.allowance() // If ours is not the cap that stopped it, the run's own failure is reported.
		return err
	}
	return nil
}

// addRun counts the cost and the writes of a run, and of the advisors that it started.
func (a *attempt) addRun(ctx context.Context, record api.Record) error {
	used := &a.result.Usage
	used.AgentCost, used.CostUnknown = used.AgentCost+record.TotalCost, used.CostUnknown || record.CostUnknown
	for _, effect := range record.Effects {
		switch effect.Kind {
		case api.HeldWrite:
			used.HeldWrites++
		case api.LiveWrite:
			used.LiveWrites++
		}
	}
	if len(record.AdvisorRuns) == 0 {
		return nil
	}
	advisors, err := Roster(ctx, a.workspace, record.AgentID)
	if err != nil {
		return err
	}
	for _, id := range record.AdvisorRuns {
		for _, advisor := range advisors {
			if advisor.RelatedAgentID == "" {
				continue
			}
			asked, err := client.Do(ctx, a.workspace, api.GetRecord, api.RecordRef{Agent: advisor.RelatedAgentID, Record: id})
			if exitcode.Is(err, exitcode.NotFound) {
				continue // Another advisor was asked, or a responder answered.
			}
			if err == nil {
				err = a.addRun(ctx, asked)
			}
			if err != nil {
				return err
			}
			break
		}
	}
	return nil
}

// Roster lists whom an agent knows.
func Roster(ctx context.Context, workspace *client.Client, agent string) ([]api.RosterEntry, error) {
	entries, _, err := client.Collect(math.MaxInt32, func(paging api.Paging) (api.Page[api.RosterEntry], error) {
		return client.Do(ctx, workspace, api.ListRoster, api.RosterQuery{Agent: agent, Paging: paging})
	})
	return entries, err
}

// accountRest counts the run of a step that was cut short, which has been paid for too.
func (a *attempt) accountRest(ctx context.Context) {
	if a.options.Trial == nil || len(a.started) == 0 {
		return
	}
	last := a.started[len(a.started)-1].ExecutionRecordID
	if slices.Contains(a.result.Usage.Records, last) {
		return
	}
	record, err := client.Do(ctx, a.workspace, api.GetRecord, api.RecordRef{Agent: a.Agent, Record: last})
	if err != nil {
		a.result.Usage.CostUnknown = true
		return
	}
	_ = a.accountTrial(ctx, record) // The trial has its error already.
}

// Inert makes text that Markdown shows as it is.
func Inert(text string) string { return inert(text) }
