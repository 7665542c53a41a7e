package sandbox

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/api/trigger"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/mappings"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store"
	"fruxon/internal/server/store/db"
)

// SendTurn gives the agent a participant's message.
func (s Service) SendTurn(ctx context.Context, who api.Principal, request api.SandboxPayload[api.SandboxTurn]) (api.TurnStarted, error) {
	session, err := s.sessions().Get(ctx, who, request.Session)
	if err != nil {
		return api.TurnStarted{}, err
	}
	run, err := s.messageTurn(ctx, who, session, request.Body)
	if err != nil {
		return api.TurnStarted{}, err
	}
	return s.runTurn(ctx, who, run, request.Body.Detach)
}

// messageTurn is the request for the run that answers a participant's message.
func (s Service) messageTurn(ctx context.Context, who api.Principal, session sandbox, turn api.SandboxTurn) (runner.Request, error) {
	if strings.TrimSpace(turn.Text) == "" && turn.Parameters == nil {
		return runner.Request{}, exitcode.New(exitcode.Validation, "invalid_request", "The turn is empty.").
			WithHint("Give it --text.")
	}
	run, err := s.nextTurn(ctx, who, session, turn.TurnOptions)
	if err != nil {
		return run, err
	}
	settings := session.Settings
	from := settings.Speaker
	if turn.ParticipantID != "" && turn.ParticipantID != cmp.Or(from.ID, api.Tester) {
		if from, err = s.Directory.Speaker(ctx, who, session.Agent, turn.ParticipantID); err != nil {
			return run, err
		}
	}
	// Each participant has a conversation of their own.
	run.Session = session.ID + "." + cmp.Or(from.ID, api.Tester)
	if from.ID == settings.Speaker.ID {
		run.Session, run.Input.History, run.Input.Parameters = session.ID, settings.History, settings.Parameters
		run.Input.CallerHistory = settings.CallerHistory
		run.EndUser, run.Input.Inherited = settings.EndUser, settings.Secrets
	}
	run.History = turn.History
	if turn.Parameters != nil {
		run.Input.Parameters = turn.Parameters
	}
	if turn.ConvertText {
		body, _ := api.ParseBody(run.Body) // start reports a body that does not parse.
		lint.ConvertAll(turn.Parameters, body.ParametersMetadata)
	}
	run.Input.Message, run.Input.Speaker = turn.Text, from
	err = addFiles(&run, turn.Files)
	return run, err
}

// addFiles refuses a file for a parameter of another type, whose value would reach the model as text.
func addFiles(run *runner.Request, files map[string]api.Attachment) error {
	if len(files) == 0 {
		return nil
	}
	body, err := api.ParseBody(run.Body)
	if err != nil {
		return err
	}
	values := api.Values{}
	maps.Copy(values, run.Input.Parameters)
	for name, file := range files {
		if !slices.ContainsFunc(body.ParametersMetadata, func(p api.Parameter) bool { return p.Name == name && p.Kind() == api.Asset }) {
			return exitcode.New(exitcode.Validation, "invalid_parameters",
				"The agent has no ASSET parameter %q for the file %s.", name, file.Name).
				WithHint("Declare it with the type ASSET, or attach the file.")
		}
		values[name] = jsontext.Of(file)
	}
	run.Input.Parameters = values
	return nil
}

// FireInSandbox runs the agent as a trigger would.
func (s Service) FireInSandbox(
	ctx context.Context, who api.Principal, request api.SandboxPayload[api.SandboxFire],
) (api.TurnStarted, error) {
	fire := request.Body
	session, err := s.sessions().Get(ctx, who, request.Session)
	if err != nil {
		return api.TurnStarted{}, err
	}
	run, err := s.nextTurn(ctx, who, session, fire.TurnOptions)
	if err != nil {
		return api.TurnStarted{}, err
	}
	body, _ := api.ParseBody(run.Body) // start reports a body that does not parse.
	rehearsal, err := s.Firing.Rehearse(ctx, who, fire.TriggerID, session.Agent, fire.SamplePayload)
	if err != nil {
		return api.TurnStarted{}, err
	}
	run.Trigger = rehearsal.Trigger
	run.Input.Parameters = trigger.Map(rehearsal.Mappings, body.ParametersMetadata, rehearsal.Event)
	maps.Copy(run.Input.Parameters, lint.ConvertAll(fire.ParameterOverrides, body.ParametersMetadata))
	binding := api.TriggerBinding{AgentID: session.Agent, ParameterMappings: rehearsal.Mappings}
	shown, secrets, err := mappings.Guard{Stores: s.Stores}.Show(ctx, who, binding)
	if err != nil {
		return api.TurnStarted{}, err
	}
	run.Input.Inherited = secrets // They stay secret whatever a draft says of its parameters.
	turn, err := s.runTurn(ctx, who, run, fire.Detach)
	turn.Mappings = shown
	return turn, err
}

// nextTurn begins the request for a sandbox's next run.
func (s Service) nextTurn(ctx context.Context, who api.Principal, session sandbox, options api.TurnOptions) (run runner.Request, err error) {
	if err := s.checkIdle(ctx, who, session); err != nil {
		return run, err
	}
	switch policy := cmp.Or(options.RevisionPolicy, api.PublishedPolicy); {
	case options.Body != nil:
		run.Version, err = s.givenVersion(ctx, who, session.Agent, options)
	case policy == api.PublishedPolicy:
		run.Version, err = s.Stores.Deployed(ctx, who, session.Agent)
	case policy == api.DraftPolicy:
		run.Version, err = s.draftVersion(ctx, who, session.Agent, options.BaseRevision)
	default:
		err = exitcode.New(exitcode.Validation, lint.Unsupported,
			"Our engine does not have the revision policy %s.", options.RevisionPolicy).
			WithHint("Use PUBLISHED or DRAFT.")
	}
	run.Origin, run.Attachments, run.NewSession = api.Test, options.Attachments, session.Run == ""
	run.Input = saved.Input{
		Limits: options.Limits, Overrides: options.Overrides,
		Sandbox: &saved.Containment{ID: session.ID, KeepMemory: session.Settings.KeepMemory, ConfirmWrites: options.ConfirmToolCalls},
	}
	run.Also = func(tx db.Querier, started api.Record) error {
		return session.Advance(ctx, tx, who.Workspace, started.ID)
	}
	return run, err
}

// givenVersion is a body that came with the request. As it is no revision, the door lends it nobody's grants.
func (s Service) givenVersion(ctx context.Context, who api.Principal, agent string, options api.TurnOptions) (store.Version, error) {
	base := api.RevisionRef{Agent: agent}
	if options.BaseRevision != nil {
		base.Revision = *options.BaseRevision
	}
	version, err := s.Stores.Revision(ctx, who, base)
	version.Body, version.Source = options.Body, api.FromFile
	return version, err
}

func (s Service) draftVersion(ctx context.Context, who api.Principal, agent string, base *int) (store.Version, error) {
	draft, _, err := s.Stores.LatestDraft(ctx, who, agent, base)
	if err != nil {
		return store.Version{}, err
	}
	if draft == nil {
		return store.Version{}, exitcode.New(exitcode.Validation, "no_draft", "You have no draft of %s.", agent).
			WithHint("Push one with fruxon agents draft push %s, or leave out --draft.", agent)
	}
	return store.OfDraft(agent, draft), nil
}

func (s Service) checkIdle(ctx context.Context, who api.Principal, session sandbox) error {
	if session.Closed {
		return exitcode.New(exitcode.Conflict, "sandbox_closed", "The sandbox is closed.").
			WithHint("Open another with fruxon agents sandbox open %s.", session.Agent)
	}
	if !session.TurnOpen {
		return nil
	}
	// Only Get finds out that a run's process has died.
	last, err := s.Stores.Runs.Get(ctx, who, api.RecordRef{Agent: session.Agent, Record: session.Run})
	if err == nil && (last.Status == api.InProgress || last.Status == api.Waiting) {
		return exitcode.New(exitcode.Conflict, "turn_open", "The sandbox's last turn is %s.", last.Status).
			WithHint("fruxon agents sandbox stream %s shows what it waits for.", session.ID)
	}
	return err
}

func (s Service) runTurn(ctx context.Context, who api.Principal, run runner.Request, detach bool) (api.TurnStarted, error) {
	started, err := s.Runner.Start(ctx, who, run)
	if err != nil {
		return api.TurnStarted{}, err
	}
	turn := api.TurnStarted{ExecutionRecordID: started.Record().ID, AgentRevision: run.Ref.Revision}
	// The caller compares these with its recording. A run whose tools do not open reports that itself.
	if replay := run.Input.Overrides.Replay; replay != nil {
		turn.Behaviour, turn.ChangedSkills = api.Behaviour(run.Body), s.Tools.ChangedSkills(*replay)
		turn.ChangedAssets = s.Tools.ChangedAssets(ctx, who, *replay)
		if tools, err := started.Tools(ctx); err == nil {
			turn.Roster = tools.Prompt.Roster
		}
	}
	return turn, started.Carry(ctx, detach)
}
