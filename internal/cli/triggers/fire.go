package triggers

import (
	"cmp"
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/runinput"
	"fruxon/internal/cli/internal/runview"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/ndjson"
)

type fireInput struct {
	triggerInput
	Payload string `flag:"payload" value:"FILE" help:"The event, as JSON or YAML; - for standard input."`
	Sample  string `flag:"sample-payload" value:"FILE" help:"The same as --payload."`
	File    string `flag:"file,f" value:"FILE" help:"The same as --payload."`
	Detach  bool   `flag:"detach" help:"Start the runs, and do not wait for them."`
	Strict  bool   `flag:"strict" help:"Exit 1 if a tool failed or was missing, or a reply was cut short or flawed; exit 16 if a run paused for a person."`
	runinput.Attaching
}

// Fired is what a firing did.
type Fired struct {
	TriggerID  string     `json:"trigger_id"`
	Outcome    string     `json:"outcome"`                               // FIRED or FILTERED.
	FilteredBy *int       `json:"filtered_by_condition_index,omitempty"` // The first condition of ALL that did not hold.
	Runs       []FiredRun `json:"runs"`
	// The stored event, under the names that triggers events and the official client use.
	EventID        string   `json:"id,omitempty"`
	EventTriggerID string   `json:"triggerId"`
	Source         string   `json:"source,omitempty"`
	FiredAgentIDs  []string `json:"firedAgentIds"`
	CreatedAt      int64    `json:"createdAt,omitempty"`
}

// FiredRun is what became of one agent's run.
type FiredRun struct {
	Agent    string          `json:"agent"`
	RecordID string          `json:"record_id"`
	Status   string          `json:"status" jsonschema:"enum=completed,enum=failed,enum=waiting_for_human,enum=detached"`
	Done     *ndjson.Done    `json:"done,omitempty"` // The run's closing frame.
	Error    *exitcode.Error `json:"error,omitempty"`
	// The same ids, under the stored event's names.
	EventAgentID  string `json:"agentId"`
	EventRecordID string `json:"recordId"`
}

func fireCommand() command.Command {
	return command.Spec[fireInput, Fired]{
		Path: "triggers fire", Summary: "Run a trigger's agents now.", Effect: command.Spends, Run: fire, Text: printFired,
		Help:     "Each bound agent's deployed revision runs as PRODUCTION. If one lacks an input, none runs. If a run fails, the exit code is that failure's, and the result is still printed. agents sandbox fire is the rehearsal.",
		Examples: []command.Example{{Command: `echo '{"text": "Hello"}' | fruxon triggers fire tickets --payload - --yes`, Description: "Fire it with an event"}},
		Confirm: func(in fireInput) string {
			return fmt.Sprintf("This runs the agents of the trigger %s in production, with their costs and side effects.", in.Trigger)
		},
		IDs: func(fired Fired) []string {
			return command.Each(func(run FiredRun) string { return run.RecordID })(fired.Runs)
		},
	}
}

func (in fireInput) request(c *command.Call) (request api.TriggerFire, err error) {
	path := cmp.Or(in.Payload, in.Sample, in.File)
	if path != in.Payload+in.Sample+in.File {
		return request, exitcode.New(exitcode.Validation, "conflicting_flags", "--payload, --sample-payload and --file are one option.").WithHint("Pass only one of them.")
	}
	if in.Strict && in.Detach {
		return request, runview.StrictAndDetached()
	}
	if request.Attachments, err = in.Attachments(c); err != nil {
		return request, err
	}
	if request.Detach = in.Detach; path == "" {
		return request, nil
	}
	file, err := c.ReadDocument(path)
	if err == nil {
		request.SamplePayload = file.JSON
	}
	return request, err
}

func fire(c *command.Call, in fireInput) (Fired, error) {
	request, err := in.request(c)
	if err != nil {
		return Fired{}, err
	}
	found, err := in.find(c)
	if err == nil && in.Strict {
		workspace, _ := c.Client() // find has reached it.
		err = workspace.RequireEngine(c.Ctx, "--strict for a firing")
	}
	if err != nil {
		return Fired{}, err
	}
	firing, err := command.Do(c, api.FireTrigger, api.TriggerPayload[api.TriggerFire]{Trigger: found.ID, Body: request})
	if err != nil {
		return Fired{}, err
	}
	fired := Fired{
		EventID: firing.ID, EventTriggerID: found.ID, Source: firing.Source, FiredAgentIDs: append([]string{}, firing.FiredAgentIDs...), CreatedAt: firing.CreatedAt,
		TriggerID: found.ID, Outcome: cmp.Or(firing.Outcome, api.EventFired), FilteredBy: firing.FilteredByConditionIndex, Runs: []FiredRun{},
	}
	if fired.Outcome == api.EventFiltered {
		c.Notice(command.Notice{Reason: "payload_filtered", Message: "The trigger's filter did not let this payload through, so nothing ran.", Hint: "fruxon triggers get " + found.ID + " shows the filter."})
	} else if len(firing.Runs) == 0 {
		c.Notice(command.Notice{Reason: "runs_unknown", Message: "The server fired the trigger, and named no runs.", Hint: "Find them with fruxon agents executions list AGENT."})
	}
	for _, started := range firing.Runs {
		run := follow(c, started, in.Detach)
		if fired.Runs = append(fired.Runs, run); run.Error != nil && err == nil {
			failure := *run.Error
			failure.Message = run.Agent + ": " + failure.Message
			// Firing again would also repeat the runs that succeeded.
			failure.Retryable = failure.Retryable && len(firing.Runs) == 1
			err = &failure
		}
	}
	for _, run := range fired.Runs {
		if err == nil && run.Done != nil {
			err = runview.Showing{Strict: in.Strict}.Judge(*run.Done)
		}
	}
	return fired, command.Verdict(err)
}

func follow(c *command.Call, started api.TriggerRun, detach bool) FiredRun {
	run := FiredRun{Agent: started.AgentID, RecordID: started.RecordID, Status: "detached", Error: started.Error, EventAgentID: started.AgentID, EventRecordID: started.RecordID}
	if run.Error == nil && !detach {
		var err error
		if run.Done, err = runview.Await(c, api.RecordRef{Agent: run.Agent, Record: run.RecordID}); err != nil {
			run.Error = exitcode.From(err)
		} else {
			run.Status = cmp.Or(run.Done.Status, "completed")
		}
	}
	if run.Error != nil {
		run.Status = "failed"
	}
	return run
}

func printFired(p *render.Printer, fired Fired) {
	p.Line("%s", fired.Outcome)
	for _, run := range fired.Runs {
		p.Line("%s: %s, record %s", run.Agent, run.Status, run.RecordID)
		if run.Done != nil {
			runview.PrintDone(p, *run.Done)
		} else if run.Error != nil {
			p.Line("  %s", p.Bad(run.Error.Message))
		}
	}
}
