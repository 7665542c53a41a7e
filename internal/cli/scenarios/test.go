// Package scenarios holds the commands that run scenario files, and make them from runs.
package scenarios

import (
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"fruxon/internal/base/document"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/report"
	"fruxon/internal/project/scenario"
)

// Commands returns agents sandbox test and agents executions capture.
func Commands() []command.Command { return []command.Command{testCommand(), captureCommand()} }

type testInput struct {
	Paths       []string `arg:"path" help:"A scenario file, or a folder to search for *.test.yaml, *.test.yml and *.test.json."`
	Filter      string   `flag:"filter" help:"Only the scenarios whose name, case or file holds this text, in any letter case."`
	Parallel    int      `flag:"parallel" default:"1" min:"1" help:"How many to run at once."`
	JUnit       string   `flag:"junit" value:"FILE" help:"Also write a JUnit report."`
	Summary     string   `flag:"summary" value:"FILE" help:"Also write Markdown for a pull request."`
	HTML        string   `flag:"html" value:"FILE" help:"Also write a report for a browser, as one file."`
	Transcripts bool     `flag:"transcripts" help:"Give the frames of scenarios that passed, too."`
	Keep        bool     `flag:"keep" help:"Do not remove what setup made."`
	Record      bool     `flag:"record" help:"Run live, and write a recording beside each scenario."`
	Live        bool     `flag:"live" help:"Ignore recordings."`
	LiveModel   bool     `flag:"live-model" help:"Ask the real model, and answer its calls from the recording. No tool runs."`
	AllowStale  bool     `flag:"allow-stale" help:"Replay a recording although the agent has changed since."`
	Strict      bool     `flag:"strict" help:"Exit 13 if an agent's file under this folder differs from the deployed revision, which is what is tested; exit 12 if one in the scenarios' project cannot be read, or a recording has no scenario."`
}

func testCommand() command.Command {
	return command.Spec[testInput, scenario.Verdict]{
		Path: "agents sandbox test", Summary: "Run scenario files.", Effect: command.Spends, Body: scenario.Scenario{},
		Help: "Exit 0: all passed. 1: an assertion failed, or a recording is stale. 12: a file is malformed, or there is nothing to test. 10 to 15: one could not run. " +
			"A scenario with a recording is replayed, with no key, network or tool server. Any other runs live, and so do its tools unless they are stubbed.",
		Examples: []command.Example{
			{Command: "fruxon agents sandbox test . --junit report.xml", Description: "Gate a pull request"},
			{Command: "fruxon agents sandbox test . --record", Description: "Refresh the recordings after a change"},
		},
		Run: test, Text: printVerdict,
	}
}

func test(c *command.Call, in testInput) (scenario.Verdict, error) {
	// A suite keeps little and discards much, so the default would collect every few scenarios.
	defer debug.SetGCPercent(debug.SetGCPercent(200))
	scenarios, err := in.choose(c)
	if err != nil {
		return scenario.Verdict{}, in.reportUnrun(err)
	}
	workspace, err := c.Client()
	if err != nil {
		return scenario.Verdict{}, in.reportUnrun(err)
	}
	if err := checkApplied(c, scenarios, in.Strict); err != nil {
		return scenario.Verdict{}, in.reportUnrun(err)
	}
	if err := readProject(c, scenarios); err != nil {
		return scenario.Verdict{}, in.reportUnrun(err)
	}
	verdict := scenario.RunAll(c.Ctx, workspace, scenarios, scenario.Options{
		Record: in.Record, Live: in.Live, LiveModel: in.LiveModel, AllowStale: in.AllowStale, Keep: in.Keep, Parallel: in.Parallel, Transcripts: in.Transcripts || !c.AgentMode(),
		Guarded: c.IsGuest(), WholeSets: true,
		Progress: func(result scenario.Result) { c.Progress(func(p *render.Printer) { printLine(p, result) }) },
	})
	for _, result := range verdict.Results {
		if result.Recorded != "" {
			noteLargeRecording(c, result.Recorded)
		} else if in.Record {
			c.Notice(command.Notice{
				Reason:  "not_recorded",
				Message: scenario.Titled(result.File, result.Case) + " did not pass, so it was not recorded. An earlier recording is kept.",
				Hint:    "Mend the failure, and record it again.",
			})
		}
	}
	noteUnwritten(c, verdict)
	if err := in.writeReports(verdict); err != nil {
		return verdict, command.Verdict(err)
	}
	if in.HTML != "" {
		if err := report.Suite(c.Ctx, workspace, verdict).Write(in.HTML); err != nil {
			return verdict, command.Verdict(err)
		}
	}
	return verdict, command.Verdict(verdict.Err())
}

// noteUnwritten warns once, however many scenarios passed a state check with no write.
func noteUnwritten(c *command.Call, verdict scenario.Verdict) {
	found := slices.DeleteFunc(slices.Clone(verdict.Results), func(result scenario.Result) bool { return result.StateWithoutWrite == "" })
	if len(found) > 0 {
		c.Notice(command.Notice{
			Reason: "state_without_write", Hint: scenario.HeldAlreadyHint,
			Message: fmt.Sprintf("A state check passed with no write in %s, such as %s: %s.",
				render.Count(len(found), "scenario"), found[0].Title(), found[0].StateWithoutWrite),
		})
	}
}

func (in testInput) choose(c *command.Call) ([]*scenario.Scenario, error) {
	if in.LiveModel && (in.Live || in.Record) {
		return nil, exitcode.New(exitcode.Usage, "conflicting_flags", "--live-model needs the recordings that --live and --record set aside.").WithHint("Pass only one.")
	}
	scenarios, err := scenario.Load(in.Paths, !in.Live && !in.Record)
	if err == nil {
		err = checkOrphans(c, in.Paths, scenarios, in.Strict)
	}
	scenarios = slices.DeleteFunc(scenarios, func(s *scenario.Scenario) bool {
		return !strings.Contains(strings.ToLower(s.Title()+"\n"+s.File), strings.ToLower(in.Filter))
	})
	if err == nil && len(scenarios) == 0 {
		return nil, exitcode.New(exitcode.Validation, "no_scenarios", "No scenario's name or file holds %q.", in.Filter).WithHint("Change --filter.")
	}
	return scenarios, err
}

// reportUnrun keeps an earlier run's green report from standing for a suite that never started.
func (in testInput) reportUnrun(cause error) error {
	failure := exitcode.From(cause)
	unrun := scenario.Result{Name: "the suite", Status: scenario.Errored, Error: failure, Failures: []string{failure.Message}}
	_ = in.writeReports(scenario.Verdict{Total: 1, Results: []scenario.Result{unrun}}) // The cause matters more.
	if in.HTML != "" {
		_ = report.Unrun("suite", failure).Write(in.HTML)
	}
	return failure
}

func (in testInput) writeReports(verdict scenario.Verdict) error {
	if in.Summary != "" {
		if err := document.WriteFile(in.Summary, verdict.Summary()); err != nil {
			return err
		}
	}
	if in.JUnit == "" {
		return nil
	}
	encoded, err := verdict.JUnit()
	if err != nil {
		return err
	}
	return document.WriteFile(in.JUnit, encoded)
}

func printLine(p *render.Printer, result scenario.Result) {
	mark := p.Bad("✗ " + result.Status)
	if result.Passed {
		mark = p.Good("✓")
	}
	p.Line("%s %s %s", mark, result.Title(), p.Dim(strings.TrimSpace(result.ModelSource+" "+render.Duration(result.DurationMs))))
}

func printVerdict(p *render.Printer, verdict scenario.Verdict) {
	for _, result := range verdict.Results {
		details := append(slices.Clone(result.Failures), result.FirstDifference, result.Stale)
		if len(result.LiveWrites) > 0 {
			details = append(details, "live writes: "+strings.Join(result.LiveWrites, ", "))
		}
		if details = slices.DeleteFunc(details, func(detail string) bool { return detail == "" }); len(details) > 0 {
			p.Line("%s %s\n  %s", p.Bold(result.Title()), p.Dim(result.File), strings.ReplaceAll(strings.TrimSpace(strings.Join(details, "\n")), "\n", "\n  "))
		}
	}
	p.Line("%d of %s passed.", verdict.PassedCount, render.Count(verdict.Total, "scenario"))
}
