package eval

import (
	"context"
	"fmt"
	"path/filepath"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/scenario"
)

const maxPlanned = 200_000

// Options say what an eval compares, and how.
type Options struct {
	Workspace   *client.Client
	Scenarios   []*scenario.Scenario
	Filter      string // What chose them among those of their files.
	Variants    []Choice
	Trials      int
	Parallel    int
	Live        bool    // Writes are made.
	MaxCost     float64 // USD; 0 is no cap.
	MinPassRate float64

	Folder        string // Where trials are kept.
	Fresh         bool   // Do not go on with an unfinished eval.
	ReuseBaseline bool
	DryRun        bool

	// Surroundings stands for the workspace and the release, and Installed for the tools and skills that a body names.
	// No trial is reused once either has changed.
	Surroundings string
	Installed    func(api.Definition) string
	Getenv       func(string) string

	MayWriteOutside func(tool string) bool // Of its scratch folder, as far as is known.

	Draft    func(agent string) (scenario.Version, error) // The caller's.
	Skipped  func(documents []string)
	Progress func(done, total int, spent float64) // Called one at a time.
}

// Eval is an eval that has been planned. Close it.
type Eval struct {
	Options
	report       Report
	bodies       []map[subject]body // For each variant.
	reusedFrom   []string           // For each variant.
	spentEarlier float64            // By the commands that left this eval unfinished.
	foreseen     []Warning
	commits      commits
	ledger       ledger
}

// Plan reads every variant and finds the trials that need not run again. It changes nothing in the workspace.
func Plan(ctx context.Context, options Options) (*Eval, error) {
	e := &Eval{Options: options, reusedFrom: make([]string, len(options.Variants))}
	if err := e.plan(ctx); err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

// Close removes what was read from git, and lets another command run this eval.
func (e *Eval) Close() {
	e.commits.remove()
	e.ledger.close()
}

func (e *Eval) plan(ctx context.Context) error {
	if planned := len(e.Variants) * len(e.Scenarios) * e.Trials; planned > maxPlanned {
		return exitcode.New(exitcode.Validation, "too_many_trials", "That makes %d trials, and an eval takes %d.", planned, maxPlanned).
			WithHint("Lower --trials, or split the scenarios.")
	}
	if err := e.Workspace.RequireEngine(ctx, "fruxon eval"); err != nil {
		return err
	}
	for _, choice := range e.Variants {
		bodies, err := e.readBodies(ctx, choice)
		if err != nil {
			failure := *exitcode.From(err)
			failure.Message = fmt.Sprintf("The variant %s: %s", choice.Name, failure.Message)
			return &failure
		}
		e.bodies = append(e.bodies, bodies)
	}
	e.report.Cases, e.report.Result.Trials = casesOf(e.Scenarios), e.Trials
	e.foreseen = e.foresee()
	e.layOut(ctx)
	if err := context.Cause(ctx); err != nil {
		return err
	}
	e.ledger = ledger{folder: e.Folder, name: e.name()}
	if !e.DryRun {
		if err := e.ledger.lock(ctx); err != nil {
			return err
		}
	}
	return e.reuse()
}

func (e *Eval) readBodies(ctx context.Context, choice Choice) (map[subject]body, error) {
	bodies := map[subject]body{}
	for _, s := range e.Scenarios {
		for _, of := range subjectsOf(s) {
			if _, known := bodies[of]; known {
				continue
			}
			found, err := e.readBody(ctx, choice, of, s.File)
			if err != nil {
				return nil, err
			}
			bodies[of] = found
		}
	}
	return bodies, nil
}

// casesOf names each case by its scenario and, where two would share a name, by its file too.
func casesOf(scenarios []*scenario.Scenario) []Case {
	cases, uses, taken := make([]Case, len(scenarios)), map[string]int{}, map[string]int{}
	for _, s := range scenarios {
		uses[s.Title()]++
	}
	for i, s := range scenarios {
		name := s.Title()
		if uses[name] > 1 {
			name = filepath.ToSlash(s.File) + ": " + name
		}
		if taken[name]++; taken[name] > 1 {
			name = fmt.Sprintf("%s (%d)", name, taken[name])
		}
		cases[i] = Case{Name: name, File: s.File}
	}
	return cases
}

// layOut lists every trial, each with no status yet.
func (e *Eval) layOut(ctx context.Context) {
	keys := keyer{Eval: e, ctx: ctx, known: map[string]string{}}
	e.report.Trials = make([]Trial, len(e.Variants)*len(e.Scenarios)*e.Trials)
	for at, s := range e.Scenarios {
		ofCase := keys.ofCase(s)
		for variant, choice := range e.Variants {
			key := digest(e.report.Cases[at].Name, ofCase, keys.ofVariant(variant, s))
			trials := e.report.TrialsOf(variant, at)
			for i := range trials {
				trials[i] = Trial{Variant: choice.Name, Case: e.report.Cases[at].Name, Number: i + 1, Agent: s.Agent, Key: key}
			}
		}
	}
}

// name is the same for commands that ask for the same trials, whatever their files hold by now.
func (e *Eval) name() string {
	var files []string
	for _, s := range e.Scenarios {
		file, _ := filepath.Abs(s.File) // With no working folder, it would not have been read.
		if len(files) == 0 || files[len(files)-1] != file {
			files = append(files, file)
		}
	}
	return digest(e.Surroundings, e.Live, e.Variants, e.Trials, e.Filter, files)
}

// reuse fills in the trials of an unfinished eval and then, if asked, the baseline's from the latest eval that has any.
func (e *Eval) reuse() error {
	variants, cases := map[string]int{}, map[string]int{}
	for i, choice := range e.Variants {
		variants[choice.Name] = i
	}
	for i, one := range e.report.Cases {
		cases[one.Name] = i
	}
	take := func(variant int, earlier Trial, from string) bool {
		at, known := cases[earlier.Case]
		if !known || earlier.Status != Passed && earlier.Status != Failed || earlier.Number < 1 || earlier.Number > e.Trials {
			return false
		}
		trial := &e.report.TrialsOf(variant, at)[earlier.Number-1]
		if trial.Status != "" || trial.Key != earlier.Key {
			return false
		}
		earlier.Variant, earlier.Reused = trial.Variant, true
		*trial, e.reusedFrom[variant] = earlier, from
		return true
	}
	// Two variants may be the same, and no trial may count for both.
	resumed := map[string]bool{}
	if !e.Fresh {
		err := readTrials(e.ledger.unfinished(), func(earlier Trial) {
			e.spentEarlier += earlier.spent()
			if variant, known := variants[earlier.Variant]; known && take(variant, earlier, unfinishedFolder) {
				resumed[digest(earlier.Records)] = true
			}
		})
		if err != nil {
			return err
		}
	}
	if !e.ReuseBaseline {
		return nil
	}
	for _, id := range e.ledger.ended() {
		found := false
		err := readTrials(e.ledger.pathOf(id), func(earlier Trial) {
			found = !resumed[digest(earlier.Records)] && take(0, earlier, id) || found
		})
		if err != nil || found {
			return err
		}
	}
	return nil
}

// Size counts the trials.
func (e *Eval) Size() Size {
	size := Size{DryRun: e.DryRun, Cases: len(e.Scenarios), Trials: e.Trials, Planned: len(e.report.Trials)}
	for _, choice := range e.Variants {
		size.Variants = append(size.Variants, choice.Name)
	}
	for _, trial := range e.report.Trials {
		if trial.Reused {
			size.Reused++
		}
	}
	size.ToRun = size.Planned - size.Reused
	size.SpentEarlier, size.Warnings = dollars(e.spentEarlier), e.foreseen
	return size
}

// Finish ends an eval whose every trial ran. Until then, the same command resumes it.
func (e *Eval) Finish() error {
	if len(e.report.Result.Problems) > 0 {
		return nil
	}
	return e.ledger.finish()
}
