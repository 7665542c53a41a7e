package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/api/trigger"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/db"
)

// SendTurn gives the agent a participant's message.
func (r *Runner) SendTurn(ctx context.Context, who api.Principal, request api.SandboxPayload[api.SandboxTurn]) (api.TurnStarted, error) {
	turn := request.Body
	if strings.TrimSpace(turn.Text) == "" && turn.Parameters == nil {
		return api.TurnStarted{}, exitcode.New(exitcode.Validation, "invalid_request", "The turn is empty.").WithHint("Give it --text.")
	}
	session, wanted, err := r.nextTurn(ctx, who, request.Session, turn.TurnOptions)
	if err != nil {
		return api.TurnStarted{}, err
	}
	seed := session.Settings
	from := seed.Speaker
	if turn.ParticipantID != "" && turn.ParticipantID != cmp.Or(from.ID, api.Tester) {
		if from, err = r.speakerOf(ctx, who, session.Agent, turn.ParticipantID); err != nil {
			return api.TurnStarted{}, err
		}
	}
	// Each participant has a conversation of their own.
	if wanted.session = session.ID + "." + cmp.Or(from.ID, api.Tester); from.ID == seed.Speaker.ID {
		wanted.session, wanted.input.History, wanted.input.Parameters = session.ID, seed.History, seed.Parameters
	}
	if turn.Parameters != nil {
		wanted.input.Parameters = turn.Parameters
	}
	wanted.input.Message, wanted.input.Speaker = turn.Text, from
	return r.runTurn(ctx, who, wanted, turn.Detach)
}

// FireInSandbox runs the agent as a trigger would.
func (r *Runner) FireInSandbox(ctx context.Context, who api.Principal, request api.SandboxPayload[api.SandboxFire]) (api.TurnStarted, error) {
	fire := request.Body
	session, wanted, err := r.nextTurn(ctx, who, request.Session, fire.TurnOptions)
	if err != nil {
		return api.TurnStarted{}, err
	}
	body, _ := api.ParseBody(wanted.body) // start reports a body that does not parse.
	fired, mappings, err := r.rehearseFiring(ctx, who, fire.TriggerID, session.Agent, fire.SamplePayload)
	if err != nil {
		return api.TurnStarted{}, err
	}
	wanted.trigger = &api.RecordTrigger{Type: fired.trigger.Kind, ID: fired.trigger.ID}
	wanted.input.Parameters = trigger.Map(mappings, body.ParametersMetadata, fired.seen())
	maps.Copy(wanted.input.Parameters, convertOverrides(fire.ParameterOverrides, body))
	turn, err := r.runTurn(ctx, who, wanted, fire.Detach)
	turn.Mappings = mappings
	return turn, err
}

// convertOverrides reads text as the declared type, as -p does.
func convertOverrides(overrides api.Values, body api.Body) api.Values {
	for _, parameter := range body.ParametersMetadata {
		var text string
		if json.Unmarshal(overrides[parameter.Name], &text) == nil {
			overrides[parameter.Name] = lint.Convert(parameter.Kind(), text)
		}
	}
	return overrides
}

// nextTurn begins the order of a sandbox's next run.
func (r *Runner) nextTurn(ctx context.Context, who api.Principal, id string, options api.TurnOptions) (session sandbox, wanted order, err error) {
	if session, err = r.sandboxes.Get(ctx, who, id); err != nil {
		return session, wanted, err
	}
	if err := r.checkIdle(ctx, who, session); err != nil {
		return session, wanted, err
	}
	switch cmp.Or(options.RevisionPolicy, api.PublishedPolicy) {
	case api.PublishedPolicy:
		wanted, err = r.deployed(ctx, who, session.Agent)
	case api.DraftPolicy:
		var draft *api.Draft
		if draft, _, err = r.latestDraft(ctx, who, session.Agent, options.BaseRevision); draft != nil {
			wanted = order{ref: api.RevisionRef{Agent: session.Agent, Revision: draft.BaseRevision}, body: draft.HeadData, source: api.FromDraft}
		} else if err == nil {
			err = exitcode.New(exitcode.Validation, "no_draft", "You have no draft of %s.", session.Agent).WithHint("Push one with fruxon agents draft push %s, or leave out --draft.", session.Agent)
		}
	default:
		err = exitcode.New(exitcode.Validation, lint.Unsupported, "Our engine does not have the revision policy %s.", options.RevisionPolicy).WithHint("Use PUBLISHED or DRAFT.")
	}
	wanted.origin = api.Test
	wanted.input = input{Limits: options.Limits, Overrides: options.Overrides, Sandbox: &containment{KeepMemory: session.Settings.KeepMemory, ConfirmWrites: options.ConfirmToolCalls}}
	wanted.also = func(tx db.Querier, started api.Record) error {
		return session.Advance(ctx, tx, who.Workspace, started.ID)
	}
	return session, wanted, err
}

func (r *Runner) checkIdle(ctx context.Context, who api.Principal, session sandbox) error {
	if session.Closed {
		return exitcode.New(exitcode.Conflict, "sandbox_closed", "The sandbox is closed.").WithHint("Open another with fruxon agents sandbox open %s.", session.Agent)
	}
	if session.Run == "" {
		return nil
	}
	last, err := r.Runs.Get(ctx, who, api.RecordRef{Agent: session.Agent, Record: session.Run})
	if err == nil && (last.Status == api.InProgress || last.Status == api.Waiting) {
		return exitcode.New(exitcode.Conflict, "turn_open", "The sandbox's last turn is %s.", last.Status).WithHint("fruxon agents sandbox stream %s shows what it waits for.", session.ID)
	}
	return err
}

func (r *Runner) runTurn(ctx context.Context, who api.Principal, wanted order, detach bool) (api.TurnStarted, error) {
	started, err := r.start(ctx, who, wanted)
	if err != nil {
		return api.TurnStarted{}, err
	}
	turn := api.TurnStarted{ExecutionRecordID: started.lease.Record.ID, AgentRevision: wanted.ref.Revision}
	if wanted.input.Overrides.Replay != nil {
		var reach network
		reach, started.refusal = started.openNetwork(ctx)
		turn.Behaviour, turn.Roster, turn.ChangedSkills = api.Behaviour(wanted.body), reach.roster, started.changedSkills()
	}
	return turn, started.carry(ctx, detach)
}
