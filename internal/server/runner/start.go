package runner

import (
	"cmp"
	"context"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/tracecontext"
	"fruxon/internal/server/prompt"
	"fruxon/internal/server/runner/frames"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/store"
	"fruxon/internal/server/store/attachments"
	"fruxon/internal/server/store/chats"
	"fruxon/internal/server/store/db"
	"fruxon/internal/server/store/runs"
	"fruxon/internal/server/store/topics"
)

// Request is a run that someone has asked for.
type Request struct {
	store.Version
	Origin      api.Origin
	Session     string
	EndUser     string      // The application's own id for whom the run serves.
	Input       saved.Input // Without its body, and with only a fork's part of its history.
	Trigger     *api.RecordTrigger
	Attachments []api.Attachment
	History     []api.HistoryMessage // The conversation so far, if the caller keeps it.
	NewSession  bool                 // Session is an id that no run has yet.
	// Patient is set for a part of work that is under way, which a full queue does not refuse.
	Patient bool
	// Also, if set, makes other changes in the transaction that records the run.
	Also func(tx db.Querier, started api.Record) error
	// Witness, if set, gets each step once it is stored, until the run pauses or is handed over.
	Witness func(started api.Record, step runs.Step)

	id     string
	parent *api.RecordKey
}

// Start makes a run's record. A request that is wrong in itself gets none. The caller then launches or carries the run.
func (r *Runner) Start(ctx context.Context, who api.Principal, request Request) (*Run, error) {
	body, err := lint.Runnable(request.Body)
	if err != nil {
		return nil, err
	}
	run := &Run{Who: who, Run: saved.Run{Input: request.Input, Body: body}, runner: r, world: r.WorldOf(request.Input), admitted: true}
	run.Input.Body, run.witness = request.Body, request.Witness
	caller := tracecontext.From(ctx)
	run.Input.Traceparent, run.Input.Tracestate = caller.String(), caller.State
	r.Spans.On() // A detached run has nobody to tell of a faulty setting.
	if run.Input.Folder == "" {
		run.Input.Folder, run.Input.Project = r.Folder, r.Project
	}
	run.Input.Rights, err = r.Door.Admit(ctx, Claim{
		Act: Starting, Caller: who, StartedBy: who.User, Ref: request.Ref, Source: request.Source, Origin: request.Origin,
		Run: run.Run, ReachesTools: run.world.Traits().ReachesTools,
	})
	if err != nil {
		return nil, err
	}
	if err := run.settleParameters(request.Ref.Agent); err != nil {
		return nil, err
	}
	contents, err := run.takeFiles(request.Attachments)
	if err != nil {
		return nil, err
	}
	if err := prompt.CheckSize(body, run.Input.Parameters); err != nil {
		return nil, err
	}
	if err := run.joinSession(ctx, request); err != nil {
		return nil, err
	}
	if contents, err = run.takeHistory(request.History, contents); err != nil {
		return nil, err
	}
	if !request.Patient {
		if run.arrived, err = r.queue.expect(); err != nil {
			return nil, err
		}
	}
	run.lease, err = r.Runs.Start(ctx, who, runs.New{
		ID: request.id, Agent: request.Ref.Agent, Revision: request.Ref.Revision, Origin: request.Origin, SessionID: request.Session,
		EndUser: request.EndUser, Input: run.Input,
		Tally: api.Tally{
			ModelSource: run.modelSource(), Model: frames.OwnModel(body).String(),
			BodySource: request.Source, Parent: request.parent, Trigger: request.Trigger,
		},
		Also: func(tx db.Querier, started api.Record) error {
			if err := attachments.Keep(ctx, tx, who.Workspace, started.ID, contents); err != nil {
				return err
			}
			if err := run.noteOpening(ctx, tx, started); err != nil || request.Also == nil {
				return err
			}
			return request.Also(tx, started)
		},
	})
	if db.DoubtOf(err) != nil {
		err = inDoubt(run.Record(), err)
	}
	if err != nil {
		run.arrive()
		return nil, err
	}
	return run, nil
}

// settleParameters checks them, unless a message takes the place of the prompt that they fill, and adds their defaults.
func (r *Run) settleParameters(agent string) error {
	declared := r.Body.ParametersMetadata
	if r.Input.Message == "" {
		findings := lint.Parameters(r.Input.Parameters, declared)
		if r.world.Traits().TakesLabels {
			findings = slices.DeleteFunc(findings, func(finding lint.ParameterFinding) bool {
				return prompt.IsLabel(finding.Parameter, r.Input.Parameters)
			})
		} else {
			// An older recording may hold text for an ASSET parameter.
			findings = append(findings, lint.Assets(r.Input.Parameters, declared)...)
		}
		if err := lint.ParameterError(agent, findings); err != nil {
			return err
		}
	}
	r.Input.Parameters = prompt.WithDefaults(r.Input.Parameters, declared)
	return nil
}

// joinSession fixes which earlier runs this one sees, and takes on their secrets.
func (r *Run) joinSession(ctx context.Context, request Request) error {
	if err := cmp.Or(lint.SessionID(request.Session), lint.UserID(request.EndUser)); err != nil {
		return err
	}
	if config := r.Body.Definition.SessionConfig; config != nil && !config.Enabled {
		r.Input.History = nil
		return nil
	}
	if request.Session == "" || request.NewSession {
		return nil
	}
	span, unfinished, err := r.runner.Runs.SessionSoFar(ctx, r.Who, request.Ref.Agent, request.EndUser, request.Session, request.Origin)
	if err != nil {
		return err
	}
	if span.LastRun == "" {
		r.Input.UnknownSession = !r.world.Traits().Sandboxed
		return nil
	}
	r.Input.Session = &saved.Session{Span: span, Unfinished: unfinished}
	last, err := r.runner.reader(r.Who.Workspace).Run(ctx, span.LastRun)
	r.Input.Inherited, r.Input.CallerHistory = last.Secrets(), last.Input.CallerHistory
	return err
}

func (r *Run) modelSource() string {
	switch {
	case r.world.Traits().Free:
		return api.ReplayedModel
	case r.Body.Definition.Provider.ProviderID == api.ScriptedProvider:
		return api.ScriptedModel
	}
	return api.LiveModel
}

// noteOpening keeps a run's prompt in its topic and, for a draft run, in its test chat.
func (r *Run) noteOpening(ctx context.Context, tx db.Querier, started api.Record) error {
	said := r.ShownPrompt()
	topic := api.Topic{ParticipantID: r.Input.Speaker.ID, Goal: chats.Name(said), IsSandbox: r.world.Traits().Sandboxed}
	if started.Origin == api.Test {
		topic.ParticipantID = cmp.Or(topic.ParticipantID, api.Tester)
	}
	if err := topics.Begin(ctx, tx, r.Who, started, topic, said); err != nil {
		return err
	}
	if started.Origin != api.Test || topic.IsSandbox || started.Parent != nil || started.UserID != "" {
		return nil
	}
	return chats.Begin(ctx, tx, r.Who, started.AgentID, started.SessionID, topic.Goal)
}
