package evals

import (
	"fruxon/internal/base/document"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/eval"
	"fruxon/internal/project/report"
)

// unrun is the report of an eval that has no trials to show.
func unrun(cause *exitcode.Error) eval.Report {
	return eval.Report{Result: eval.Result{Problems: []eval.Problem{{Error: cause}}}}
}

// reportUnrun keeps an earlier eval's green report from standing for one that never started.
func (in input) reportUnrun(c *command.Call, cause error) error {
	if !in.DryRun {
		_ = in.writeReports(c, unrun(exitcode.From(cause))) // The cause matters more.
	}
	return cause
}

func (in input) writeReports(c *command.Call, found eval.Report) error {
	if err := in.writePage(c, found); err != nil {
		return err
	}
	if in.Summary != "" {
		if err := document.WriteFile(in.Summary, found.Result.Summary()); err != nil {
			return err
		}
	}
	if in.JUnit == "" {
		return nil
	}
	encoded, err := found.Result.JUnit()
	if err != nil {
		return err
	}
	return document.WriteFile(in.JUnit, encoded)
}

func (in input) writePage(c *command.Call, found eval.Report) error {
	if in.HTML == "" {
		return nil
	}
	if len(found.Result.Variants) == 0 {
		return report.Unrun("eval", found.Result.Problems[0].Error).Write(in.HTML)
	}
	workspace, err := c.Client()
	if err != nil {
		return err
	}
	return report.Eval(c.Ctx, workspace, found).Write(in.HTML)
}
