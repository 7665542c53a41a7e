package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/api/client"
	"fruxon/internal/base/stats"
	"fruxon/internal/project/eval"
)

// Eval is the report of an eval.
func Eval(ctx context.Context, workspace *client.Client, found eval.Report) *Page {
	page := &Page{Kind: "eval", Eval: &found.Result, longestText: longestOfMany}
	page.Tone, page.Headline = judge(found.Result)
	for _, warning := range found.Result.Warnings {
		page.Notes = append(page.Notes, "Warning: "+warning.Message+" "+warning.Hint)
	}
	if unrun := found.Result.Unrun(); unrun > 0 {
		page.Notes = append(page.Notes, fmt.Sprintf("The rates and comparisons rest on only %d of %d trials, and may be far off.",
			found.Result.Planned-unrun, found.Result.Planned))
	}
	for _, variant := range found.Result.Variants {
		page.Columns = append(page.Columns, variant.Name)
	}
	for at := range found.Cases {
		page.addCase(found, at)
	}
	page.fetch(ctx, workspace)
	return page
}

// judge says first whatever stops a merge.
func judge(result eval.Result) (tone, headline string) {
	named := map[stats.Verdict][]string{}
	for _, comparison := range result.Comparisons {
		verdict := stats.Verdict(comparison.Verdict)
		named[verdict] = append(named[verdict], comparison.Variant)
	}
	var low []string
	unrun := 0
	for _, variant := range result.Variants {
		if unrun += variant.Errors; stats.Below(variant.PassRate, result.MinPassRate) {
			low = append(low, variant.Name)
		}
	}
	baseline := result.Variants[0]
	switch {
	case named[stats.Worse] != nil:
		return "bad", are(named[stats.Worse]) + " worse than " + baseline.Name
	case unrun > 0:
		return "bad", fmt.Sprintf("%d of %d trials could not run", unrun, result.Planned)
	case low != nil:
		return "bad", fmt.Sprintf("%s below a pass rate of %.4g%%", are(low), 100*result.MinPassRate)
	case named[stats.Better] != nil:
		return "good", are(named[stats.Better]) + " better than " + baseline.Name
	case len(result.Comparisons) > 0:
		return "warn", "No clear difference from " + baseline.Name
	}
	headline = fmt.Sprintf("%d of %d trials passed", baseline.Passes, result.Planned)
	if baseline.Failures > 0 {
		return "warn", headline
	}
	return "good", headline
}

func are(names []string) string {
	last := len(names) - 1
	if last == 0 {
		return names[0] + " is"
	}
	return strings.Join(names[:last], ", ") + " and " + names[last] + " are"
}

func (p *Page) addCase(found eval.Report, at int) {
	added := row{Name: found.Cases[at].Name, File: found.Cases[at].File}
	places := map[*eval.Trial]int{}
	show := func(trial *eval.Trial) int {
		if _, known := places[trial]; !known {
			places[trial] = p.add(p.conversationOf(*trial))
		}
		return places[trial]
	}
	baseline := found.TrialsOf(0, at)
	base := tally(baseline)
	for variant := range found.Result.Variants {
		trials := found.TrialsOf(variant, at)
		one := tally(trials)
		one.Move = cmp.Compare(one.Passes*base.Ran, base.Passes*one.Ran)
		switch {
		case one.Move > 0:
			one.Shown = []int{show(pick(baseline, eval.Failed)), show(pick(trials, eval.Passed))}
		case one.Move < 0 || variant == 0 && one.Status == "mixed":
			one.Shown = []int{show(pick(baseline, eval.Passed)), show(pick(trials, eval.Failed))}
		case variant == 0:
			one.Shown = []int{show(pick(trials, eval.Errored, eval.Failed))}
		default:
			one.Shown = []int{show(pick(baseline, eval.Failed, eval.Passed)), show(pick(trials, eval.Errored, eval.Failed))}
		}
		added.Cells = append(added.Cells, one)
		added.Moved, added.Regressed = added.Moved || one.Move != 0, added.Regressed || one.Move < 0
		added.Failing = added.Failing || one.Status != eval.Passed
	}
	p.Rows = append(p.Rows, added)
}

func tally(trials []eval.Trial) (one cell) {
	for _, trial := range trials {
		switch trial.Status {
		case eval.Passed:
			one.Passes++
		case eval.Errored:
			one.Errors++
		}
	}
	one.Ran = len(trials) - one.Errors
	switch {
	case one.Passes == len(trials):
		one.Status = eval.Passed
	case one.Passes == one.Ran:
		one.Status = eval.Errored
	case one.Passes == 0:
		one.Status = eval.Failed
	default:
		one.Status = "mixed"
	}
	return one
}

// pick returns a trial with the first of the statuses that any has, or else the first trial.
func pick(trials []eval.Trial, statuses ...string) *eval.Trial {
	for _, status := range statuses {
		if at := slices.IndexFunc(trials, func(trial eval.Trial) bool { return trial.Status == status }); at >= 0 {
			return &trials[at]
		}
	}
	return &trials[0]
}

func (p *Page) conversationOf(trial eval.Trial) *conversation {
	why := trial.Failures
	if trial.StateWithoutWrite != "" {
		why = append(slices.Clone(why), "Warning: "+trial.StateWithoutWrite+".")
	}
	if trial.Error != nil {
		why = explain(trial.Error)
	}
	return &conversation{
		Label: fmt.Sprintf("%s · trial %d", trial.Variant, trial.Number), Status: trial.Status, Why: p.texts(why),
		Agent: trial.Agent, Records: trial.Records,
	}
}
