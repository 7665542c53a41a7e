// Package runner is the life of a run: it starts, pauses, resumes and finishes it.
// Who may run is its Door's to say, and the run's World supplies its models and tools.
package runner

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/metrics"
	"fruxon/internal/server/runner/saved"
	"fruxon/internal/server/spans"
	"fruxon/internal/server/store/attachments"
	"fruxon/internal/server/store/budgets"
	"fruxon/internal/server/store/gates"
	"fruxon/internal/server/store/runs"
)

// Options is all that a Runner is made of.
type Options struct {
	Runs        runs.Store
	Gates       gates.Store
	Budgets     budgets.Store
	Attachments attachments.Store
	Door        Door
	WorldOf     func(saved.Input) World
	// Detach has a run adopted by something that outlives this request.
	Detach func(context.Context, *Runner, runs.Ticket) error
	// Background is set under a server, where no request waits for a run that it does not stream.
	Background bool
	// Folder is this process's working folder, and Project the root of its project, if it has one. A new run takes both.
	Folder, Project string
	Capacity        Capacity
	Spans           *spans.Tracer
	Metrics         *metrics.Registry // Nil where nothing could ask for them.
}

// Runner runs the agents of every workspace in one database.
type Runner struct {
	Options
	news  news
	queue queue
}

// New returns a runner. It reads nothing.
func New(options Options) *Runner {
	return &Runner{Options: options, queue: queue{most: options.Capacity}}
}

func (r *Runner) reader(workspace string) saved.Reader {
	return saved.Reader{Runs: r.Runs, Workspace: workspace}
}

// Door decides who may. A run asks it each time that it begins or goes on.
type Door interface {
	// Admit returns the gates and budgets under which a body may run, or why it may not.
	Admit(context.Context, Claim) (saved.Rights, error)
	// MayControl fails unless the caller may stop or resume a run that someone started.
	MayControl(ctx context.Context, who api.Principal, agent, startedBy string) error
}

// Claim is a wish to make a body run.
type Claim struct {
	Act       Act
	Caller    api.Principal
	StartedBy string
	Ref       api.RevisionRef
	Source    string
	Origin    api.Origin
	saved.Run
	ReachesTools bool
}

// Act is the way in which a body comes to run.
type Act int

const (
	Starting Act = iota
	Resuming     // A caller takes up a run that has ended.
	GoingOn      // A run that never ended goes on for its starter: after an answer, or in another process.
)

// World is what a run is played against: live, a sandbox or a replay. It is settled once, from the run's input.
type World interface {
	Traits() Traits
	// Models lists those that may answer, the agent's own first.
	Models(ctx context.Context, run *Run, warn func(api.StatusEvent)) ([]engine.Model, error)
	Tools(ctx context.Context, run *Run) (*Toolset, error)
	Context(ctx context.Context, run *Run, warn func(api.StatusEvent)) engine.Context
	// Announce tells the person whom a new gate is for. The run has already paused.
	Announce(ctx context.Context, run *Run, gate api.Gate)
}

// Traits is what a run's record and its keeping depend on.
type Traits struct {
	Sandboxed    bool
	ReachesTools bool // Its declared tools are real, and so need grants.
	Free         bool // Its model turns are recorded ones.
	Repeatable   bool // It can neither spend nor write outside its own record, so a lost step does no harm.
	TakesLabels  bool // A label may stand for a secret parameter of any type, as in a recording.
}

// Toolset is a run's tools, with every policy applied.
type Toolset struct {
	Functions []engine.Tool
	Missing   []MissingTool
	Prompt    engine.Prompt // The run's prompt, with what its tools tell the model.
	// Ready fails if a function could not be called now.
	Ready func(context.Context, engine.Function) error
	Close func()
}

// MissingTool is a declared tool, function or skill that a run goes without.
type MissingTool struct {
	Name  string
	Cause *exitcode.Error
}

// Emit passes an event to whoever is watching a run.
type Emit = func(api.Event) error

// Watcher is the caller of a run.
type Watcher struct {
	Emit Emit
	// Launched, if set, gets the run's ids before any event.
	Launched func(api.RunResult)
	// AwaitsEnd says that only the last event is urgent, so that the others may come late and together.
	AwaitsEnd bool
}

func ignore(api.Event) error { return nil }
