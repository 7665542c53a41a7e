package scenario

import (
	"cmp"
	"context"
	"sync"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/exitcode"
)

// Options say how a suite is run.
type Options struct {
	Record      bool // Run live, and write each recording.
	Live        bool // Recordings were set aside.
	LiveModel   bool // Keep a recording's tool results, and ask the real model.
	AllowStale  bool
	Keep        bool // Leave what setup made.
	Transcripts bool // Keep those of scenarios that passed.
	// WholeSets makes a case stale, and does not run it, if it lacks the recording that its scenario's other cases have.
	WholeSets bool
	Parallel  int
	// Guarded lets a responder approve no call that would really be made, and setup give no address.
	Guarded  bool
	Trial    *Trial       // Set if this is one trial of an eval.
	Progress func(Result) // Called as each scenario ends, one at a time.
}

// RunAll runs the scenarios. The results are in their order, however they were interleaved.
func RunAll(ctx context.Context, workspace *client.Client, scenarios []*Scenario, options Options) Verdict {
	verdict := Verdict{Total: len(scenarios), Results: make([]Result, len(scenarios))}
	var reporting sync.Mutex
	// Setup changes rosters, which every scenario of that agent would see.
	var world sync.RWMutex
	runOne := func(i int) {
		lock := world.RLocker()
		if len(scenarios[i].Setup) > 0 {
			lock = &world
		}
		lock.Lock()
		result := scenarios[i].run(ctx, workspace, options)
		lock.Unlock()
		reporting.Lock()
		defer reporting.Unlock()
		if result.Passed {
			verdict.PassedCount++
		}
		if result.Passed && !options.Transcripts {
			result.Transcript = nil
		}
		if verdict.Results[i] = result; options.Progress != nil {
			options.Progress(result)
		}
	}
	var running sync.WaitGroup
	queue := indexes(len(scenarios))
	for range min(max(options.Parallel, 1), len(scenarios)) {
		running.Go(func() {
			for i := range queue {
				runOne(i)
			}
		})
	}
	running.Wait()
	verdict.Passed = verdict.PassedCount == verdict.Total
	return verdict
}

func (s *Scenario) run(ctx context.Context, workspace *client.Client, options Options) Result {
	if options.WholeSets && s.row != nil && s.row.unrecorded {
		return s.unrecordedResult()
	}
	started := time.Now()
	made, ready, err := s.setUp(ctx, workspace, options.Guarded)
	result := s.newResult()
	if err == nil {
		result = ready.repeat(ctx, workspace, options, s)
	} else {
		result.conclude(err, options)
	}
	if result.SetupRefs = made.refs; !options.Keep {
		result.TeardownErrors = append(result.TeardownErrors, made.remove(context.WithoutCancel(ctx))...)
	}
	result.DurationMs = time.Since(started).Milliseconds()
	return result
}

func (s *Scenario) newResult() Result {
	return Result{
		Name: s.Name, Case: s.Case, Agent: s.Agent, File: s.File, RevisionPolicy: cmp.Or(policyOf(s.Revision), api.PublishedPolicy),
		Earlier: s.Recording, Assertions: []Checked{}, Failures: []string{}, Turns: []TurnResult{}, TeardownErrors: []string{},
	}
}

// repeat runs a scenario as often as it asks. written is the scenario as its file has it.
func (s *Scenario) repeat(ctx context.Context, workspace *client.Client, options Options, written *Scenario) Result {
	once := func() Result {
		a := &attempt{Scenario: s, written: written, workspace: workspace, options: options, result: s.newResult(), answered: make([]int, len(s.Responders))}
		err := a.run(ctx)
		a.accountRest(context.WithoutCancel(ctx))
		a.result.Stale = a.staleness()
		a.result.conclude(a.suggestRecording(err), options)
		return a.result
	}
	// A replay would give the same every time, and only one run can be recorded.
	if s.Repeat <= 1 || options.Trial != nil || options.Record || s.Recording != nil && !options.LiveModel {
		return once()
	}
	repeats := &Repeats{Runs: s.Repeat, MinPass: cmp.Or(s.MinPass, s.Repeat)}
	var shown Result
	var writes []string
	var unwritten string
	for i := range s.Repeat {
		result := once()
		if writes = append(writes, result.LiveWrites...); result.Status == Errored {
			result.LiveWrites = writes
			return result
		}
		if unwritten = cmp.Or(unwritten, result.StateWithoutWrite); result.Passed {
			repeats.Passes++
		}
		if i == 0 || shown.Passed && !result.Passed {
			shown = result
		}
	}
	shown.StateWithoutWrite = unwritten
	repeats.PassRate = float64(repeats.Passes) / float64(repeats.Runs)
	if shown.Repeats, shown.LiveWrites = repeats, writes; repeats.Passes >= repeats.MinPass {
		shown.Passed, shown.Status, shown.Failures = true, Passed, []string{}
	} else {
		shown.fail("min_pass", 0, "expected at least %d of %d runs to pass, got %d", repeats.MinPass, repeats.Runs, repeats.Passes)
	}
	return shown
}

// conclude sets the status. A stale replay proves nothing, whatever else became of it.
func (r *Result) conclude(err error, options Options) {
	switch {
	case r.Stale != "" && !options.AllowStale:
		r.Status, r.Failures = Stale, []string{"the recording is stale: record it again with --record, or try the change on it with --live-model"}
	case err != nil:
		r.Status, r.Error = Errored, exitcode.From(err)
		r.Failures = append(r.Failures, r.Error.Message)
	case len(r.Failures) > 0:
		r.Status = Failed
	default:
		r.Status, r.Passed = Passed, true
	}
}
