// Package evals holds fruxon eval, which compares variants of an agent on scenarios.
package evals

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/stats"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/working"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/eval"
	"fruxon/internal/project/scenario"
)

type input struct {
	Paths         []string `arg:"path" help:"A scenario file, or a folder to search for *.test.yaml, *.test.yml and *.test.json."`
	Variants      []string `flag:"variant" value:"NAME=SPEC" help:"A version to run: deployed, draft, revision:N, git:REF or an agent file. The first is the baseline."`
	Models        []string `flag:"model" value:"PROVIDER/MODEL" help:"Run each variant on this model, in place of its own."`
	Trials        int      `flag:"trials" default:"1" min:"1" help:"How often to run each case under each variant."`
	Filter        string   `flag:"filter" help:"Only the scenarios whose name, case or file holds this text, in any letter case."`
	Parallel      int      `flag:"parallel" default:"4" min:"1" help:"How many trials run at once."`
	MinPassRate   float64  `flag:"min-pass-rate" min:"0" help:"Exit 1 if a variant's pass rate, from 0 to 1, is lower."`
	MaxCost       float64  `flag:"max-cost" min:"0.000000001" help:"Make no model call once agents, judges and simulated users have cost this many dollars. A resumed eval counts what it spent before."`
	Live          bool     `flag:"live" help:"Ignore recordings, and let tools really write, in every trial."`
	DryRun        bool     `flag:"dry-run" help:"Check the variants and count the trials, and run nothing."`
	ReuseBaseline bool     `flag:"reuse-baseline" help:"Take the baseline's trials from an earlier eval, where nothing that they depend on has changed."`
	Fresh         bool     `flag:"fresh" help:"Begin anew, in place of resuming an unfinished eval."`
	JUnit         string   `flag:"junit" value:"FILE" help:"Also write a JUnit report."`
	Summary       string   `flag:"summary" value:"FILE" help:"Also write Markdown for a pull request."`
	HTML          string   `flag:"html" value:"FILE" help:"Also write a report for a browser, as one file."`
}

// Commands returns eval.
func Commands(version string) []command.Command {
	return []command.Command{command.Spec[input, any]{
		Path: "eval", Summary: "Compare versions of an agent on live models.", Effect: command.Spends,
		Help: "Runs each scenario under each variant, and compares them with the first, case by case. No draft or deployment is changed. " +
			"Tools answer from stubs and recordings; other reads run, and other writes are held. " +
			"Exit 1: a variant is worse, or below --min-pass-rate. 10 to 15: some trials could not run, and the same command resumes.",
		Guard:  &command.Guard{When: "--dry-run is not given", Bypass: "--yes"},
		Shapes: []any{eval.Result{}, eval.Size{}},
		Examples: []command.Example{
			{Command: "fruxon eval . --trials 3 --dry-run", Description: "Count the trials first"},
			{Command: "fruxon eval . --variant old=deployed --variant new=assistant.agent.yaml --yes", Description: "Is the edited file better?"},
		},
		Run: func(c *command.Call, in input) (any, error) { return in.run(c, version) }, Text: printResult,
	}}
}

func (in input) run(c *command.Call, version string) (any, error) {
	planned, err := in.plan(c, version)
	if err != nil {
		return nil, in.reportUnrun(c, err)
	}
	defer planned.Close()
	size := planned.Size()
	warn(c, size.Warnings)
	if in.DryRun {
		return size, nil
	}
	if err := c.ConfirmOr(in.consequence(size), "Pass --yes to go ahead, or --dry-run to count the trials.", size); err != nil {
		return nil, in.reportUnrun(c, err)
	}
	// If this command is killed, an earlier one's green report must not stand for it.
	unfinished := exitcode.New(exitcode.Generic, "eval_unfinished", "It has not ended.").WithHint("Run the same command again to go on.")
	if err := in.writeReports(c, unrun(unfinished)); err != nil {
		return nil, err
	}
	report, err := planned.Run(c.Ctx)
	c.ClearMeter()
	if err != nil {
		return nil, in.reportUnrun(c, err)
	}
	warn(c, report.Result.Unwritten())
	if err := in.writeReports(c, report); err != nil {
		return report.Result, command.Verdict(err)
	}
	if err := planned.Finish(); err != nil {
		return report.Result, command.Verdict(err)
	}
	return report.Result, command.Verdict(report.Result.Err())
}

func warn(c *command.Call, warnings []eval.Warning) {
	for _, warning := range warnings {
		c.Notice(command.Notice(warning))
	}
}

func (in input) consequence(size eval.Size) string {
	if in.Live {
		return describe(size) + " That can cost money, and tools will really write in each."
	}
	return describe(size) + " That can cost money."
}

func (in input) plan(c *command.Call, version string) (*eval.Eval, error) {
	variants, err := in.variants()
	if err != nil {
		return nil, err
	}
	scenarios, err := in.scenarios()
	if err != nil {
		return nil, err
	}
	workspace, err := c.Client()
	if err != nil {
		return nil, err
	}
	home, err := c.Home()
	if err != nil {
		return nil, err
	}
	return eval.Plan(c.Ctx, eval.Options{
		Workspace: workspace, Scenarios: scenarios, Filter: in.Filter, Variants: variants, Trials: in.Trials, Parallel: in.Parallel,
		Live: in.Live, MaxCost: in.MaxCost, MinPassRate: in.MinPassRate,
		Folder: filepath.Join(home, "evals"), Fresh: in.Fresh, ReuseBaseline: in.ReuseBaseline, DryRun: in.DryRun,
		Surroundings: version + " " + workspace.Address(), Getenv: c.Getenv,
		MayWriteOutside: func(tool string) bool { return mayWriteOutside(home, tool) },
		Installed:       func(definition api.Definition) string { return installed(home, definition) },
		Draft:           func(agent string) (scenario.Version, error) { return draftOf(c, agent) },
		Skipped:         func(documents []string) { working.NoteSkipped(c, documents) },
		Progress:        func(done, total int, spent float64) { c.Meter(done, total, "trials, "+render.Cost(spent, false)) },
	})
}

func invalid(format string, args ...any) *exitcode.Error {
	return exitcode.New(exitcode.Validation, "invalid_flag_value", format, args...)
}

func (in input) variants() ([]eval.Choice, error) {
	if in.MinPassRate > 1 {
		return nil, invalid("No pass rate can reach %g.", in.MinPassRate).WithHint("Give --min-pass-rate from 0 to 1.")
	}
	if in.Trials > stats.MaxTrials {
		return nil, invalid("--trials is at most %d.", stats.MaxTrials).WithHint("More cases tell more than more trials do.")
	}
	var models []api.Provider
	for _, written := range in.Models {
		if written == "" {
			return nil, invalid("--model is empty.").WithHint("Write PROVIDER/MODEL.")
		}
		chosen, err := working.ParseModel(written)
		if err != nil {
			return nil, err
		}
		models = append(models, chosen)
	}
	return eval.Matrix(in.Variants, models)
}

func (in input) scenarios() ([]*scenario.Scenario, error) {
	scenarios, err := scenario.Load(in.Paths, !in.Live)
	if err != nil {
		return nil, err
	}
	scenarios = slices.DeleteFunc(scenarios, func(s *scenario.Scenario) bool {
		return !strings.Contains(strings.ToLower(s.Title()+"\n"+s.File), strings.ToLower(in.Filter))
	})
	if len(scenarios) == 0 {
		return nil, exitcode.New(exitcode.Validation, "no_scenarios", "No scenario's name or file holds %q.", in.Filter).
			WithHint("Change --filter.")
	}
	return scenarios, nil
}

func draftOf(c *command.Call, agent string) (scenario.Version, error) {
	draft, err := working.Open(c, agent, nil)
	if err != nil {
		return scenario.Version{}, err
	}
	if draft.Saved == nil {
		return scenario.Version{}, exitcode.New(exitcode.Validation, "no_draft", "You have no draft of %s.", agent).
			WithHint("Push one with fruxon agents draft push %s, or name its file: --variant NAME=FILE", agent)
	}
	draft.NoteIfBehind()
	return scenario.Version{Body: draft.Saved.HeadData, Revision: draft.Base}, nil
}

func describe(size eval.Size) string {
	counted := fmt.Sprintf("This runs %s: %d of each of %s, under %s", render.Count(size.ToRun, "trial"), size.Trials,
		render.Count(size.Cases, "case"), render.Count(len(size.Variants), "variant"))
	if size.Reused > 0 {
		counted += fmt.Sprintf(", less %d that an earlier command ran", size.Reused)
	}
	if size.SpentEarlier > 0 {
		counted += ". The eval has spent " + render.Cost(size.SpentEarlier, false) + " so far"
	}
	return counted + "."
}
