package executions

import (
	"cmp"
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

// Deletion is a run that has been deleted.
type Deletion struct {
	command.Deleted
	DeletedCount int `json:"deletedCount"` // With the runs of its advisors.
}

func deleteCommand() command.Command {
	return command.Spec[recordInput, Deletion]{
		Path: "agents executions delete", Summary: "Delete a run.", Effect: command.Destructive,
		Help:     "Its messages, attachments and advisors' runs go with it. Spending, notes and the audit log stay. An open run is exit 13.",
		Examples: []command.Example{{Command: `fruxon agents executions delete assistant "$RECORD" --yes`, Description: "Delete one run"}},
		Confirm: func(in recordInput) string {
			return fmt.Sprintf("This deletes the run %s of %s, and its advisors' runs, for good.", in.Record, in.Agent)
		},
		Run: func(c *command.Call, in recordInput) (Deletion, error) {
			ref, err := in.resolve(c)
			if err != nil {
				return Deletion{}, err
			}
			removal, err := command.Do(c, api.DeleteRecord, ref)
			return Deletion{command.Deleted{ID: ref.Record, Deleted: true}, removal.DeletedCount}, err
		},
		IDs:  Deletion.IDs,
		Text: func(p *render.Printer, deletion Deletion) { command.PrintDeleted(p, deletion.Deleted) },
	}
}

type pruneInput struct {
	Agent     string `arg:"agent" optional:"true" help:"The agent's id. Left out, every agent, which needs an admin."`
	OlderThan string `flag:"older-than" value:"AGE" required:"true" help:"Only runs that ended longer ago than this, such as 30d or 12h."`
	Origin    string `flag:"origin,O" choices:"PRODUCTION,TEST" help:"Only runs of this origin. Left out, both."`
	DryRun    bool   `flag:"dry-run" help:"Count the runs, and delete nothing."`
}

func pruneCommand() command.Command {
	return command.Spec[pruneInput, api.Pruned]{
		Path: "agents executions prune", Summary: "Delete old runs.", Effect: command.Destructive,
		Help:  "Open runs, spending, notes and the audit log stay. It works in batches, so it can be stopped and run again.",
		Guard: &command.Guard{When: "--dry-run is not given", Bypass: "--yes"},
		Examples: []command.Example{
			{Command: "fruxon agents executions prune --older-than 30d --dry-run", Description: "Count them first"},
			{Command: "fruxon agents executions prune assistant --older-than 30d --yes", Description: "Keep a month of one agent's runs"},
		},
		Run: prune,
		Text: func(p *render.Printer, pruned api.Pruned) {
			verb := "Deleted"
			if pruned.DryRun {
				verb = "Would delete"
			}
			p.Line("%s %s. Kept because they are open: %d.", verb, render.Count(pruned.DeletedCount, "run"), pruned.KeptOpen)
		},
	}
}

func prune(c *command.Call, in pruneInput) (api.Pruned, error) {
	total := api.Pruned{DryRun: in.DryRun}
	age, err := command.ParseAge("--older-than", in.OlderThan)
	if err == nil && !in.DryRun {
		consequence := fmt.Sprintf("This deletes the runs of %s that ended over %s ago, for good.", cmp.Or(in.Agent, "every agent"), in.OlderThan)
		err = c.ConfirmOr(consequence, "Pass --yes to go ahead, or --dry-run to count them.", nil)
	}
	asked := api.Pruning{AgentID: in.Agent, Origin: api.Origin(in.Origin), OlderThanMs: age.Milliseconds(), DryRun: in.DryRun}
	for more := err == nil; more; more = err == nil && asked.PageToken != "" {
		var page api.Pruned
		page, err = command.Do(c, api.PruneRecords, api.Payload[api.Pruning]{Body: asked})
		total.DeletedCount, total.KeptOpen, asked.PageToken = total.DeletedCount+page.DeletedCount, total.KeptOpen+page.KeptOpen, page.NextPageToken
	}
	return total, err
}

type eraseInput struct {
	UserID    string `arg:"user-id" help:"Your application's own id for the end user."`
	StartedBy string `flag:"started-by" value:"USER" help:"The user of the application's key, if it is not you. It needs an admin."`
}

func eraseCommand() command.Command {
	return command.Spec[eraseInput, api.Erasure]{
		Path: "agents executions erase-user", Summary: "Erase an end user's runs and notes.", Effect: command.Destructive,
		Help:     "It covers every agent, and says what stays. If a run of theirs is open, the rest is erased and it exits 13.",
		Examples: []command.Example{{Command: "fruxon agents executions erase-user customer-42 --yes", Description: "Forget a customer"}},
		Confirm: func(in eraseInput) string {
			return fmt.Sprintf("This erases the runs, attachments and notes of the end user %s, for good.", in.UserID)
		},
		Run: func(c *command.Call, in eraseInput) (api.Erasure, error) {
			erasure, err := command.Do(c, api.EraseEndUser, api.Payload[api.EndUser]{Body: api.EndUser(in)})
			// A misspelt id must not pass for an erasure.
			if err == nil && erasure.DeletedRuns == 0 && erasure.DeletedMemories == 0 {
				err = exitcode.New(exitcode.NotFound, "end_user_not_found", "%s has no runs or notes of an end user %q.", erasure.StartedBy, in.UserID).
					WithHint("Check the id, and pass the user of the application's key as --started-by.")
			}
			return erasure, err
		},
		Text: func(p *render.Printer, erasure api.Erasure) {
			p.Line("Erased %s and %s. Their text may remain in:", render.Count(erasure.DeletedRuns, "run"), render.Count(int(erasure.DeletedMemories), "note"))
			for _, place := range erasure.Remains {
				p.Line("- %s", place)
			}
		},
	}
}
