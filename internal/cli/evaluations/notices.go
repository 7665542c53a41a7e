package evaluations

import (
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
)

// noteDoubts gives the reasons to doubt an evaluation.
func noteDoubts(c *command.Call, e api.Evaluation) {
	notePartial(c, e)
	noteChance(c, e)
}

// notePartial passes over an evaluation that has no score to doubt.
func notePartial(c *command.Call, e api.Evaluation) {
	unrun := couldNotRun(e)
	if unrun == 0 || e.Score == nil {
		return
	}
	c.Notice(command.Notice{
		Reason: "partial_result",
		Message: fmt.Sprintf("%d of %d trials could not run, so the result may be far off. "+
			"Each counts as 0 in its score, and for nothing in the verdict.", unrun, e.Summary.Candidate.Runs+e.Summary.Base.Runs),
		Hint: fmt.Sprintf("fruxon agents evaluations samples %s %s shows why.", e.AgentID, e.ID),
	})
}

// noteChance keeps the samples that scored lower from being read as regressions.
func noteChance(c *command.Call, e api.Evaluation) {
	if !e.WorseMayBeChance() {
		return
	}
	why := "the draft as a whole is not shown to be worse"
	if e.Trials <= 1 {
		why = "each sample ran only once"
	}
	c.Notice(command.Notice{
		Reason:  "worse_may_be_chance",
		Message: fmt.Sprintf("The draft scored lower on %s, which may be chance, as %s.", render.Count(len(e.Summary.WorseSamples), "sample"), why),
		Hint:    "Go by comparison.verdict. To learn more, evaluate with more samples or more --trials.",
	})
}
