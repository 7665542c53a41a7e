package scenarios

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/api"
	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/userfile"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/scenario"
)

type captureInput struct {
	Agent  string `arg:"agent" help:"The agent's id."`
	Record string `arg:"record-id" help:"The run's record_id."`
	Out    string `flag:"out" required:"true" value:"FILE" help:"The scenario to write, named NAME.test.yaml. Its recording goes beside it."`
}

// Captured names the files that a run became.
type Captured struct {
	Scenario   string `json:"scenario"`
	Recording  string `json:"recording"`
	Steps      int    `json:"steps"` // The run, after each earlier one of its session.
	Assertions int    `json:"assertions"`
	Next       string `json:"next"`
}

func captureCommand() command.Command {
	return command.Spec[captureInput, Captured]{
		Path: "agents executions capture", Summary: "Turn a run into a test that replays offline.", Effect: command.Write,
		Help:     "The recording holds the prompts, and what the model and the tools said. Known secrets are masked; read it before you commit it.",
		Guard:    &command.Guard{When: "either file exists", Bypass: "--yes"},
		Examples: []command.Example{{Command: `fruxon agents executions capture assistant "$RECORD" --out greeting.test.yaml`, Description: "Keep a run as a test"}},
		Run:      capture,
		Text: func(p *render.Printer, c Captured) {
			p.Fields("Scenario", c.Scenario, "Recording", c.Recording, "Next", c.Next)
		},
	}
}

func capture(c *command.Call, in captureInput) (Captured, error) {
	captured := Captured{Scenario: in.Out, Recording: scenario.RecordingPath(in.Out), Next: "fruxon agents sandbox test " + shellescape.Quote(in.Out)}
	if !scenario.IsFile(in.Out) {
		return captured, exitcode.New(exitcode.Validation, "invalid_flag_value", "A search for scenarios would not find %s.", in.Out).WithHint("End its name in .test.yaml or .test.json.")
	}
	if present := slices.DeleteFunc([]string{captured.Scenario, captured.Recording}, func(path string) bool { return !userfile.Exists(path) }); len(present) > 0 {
		if err := c.Confirm("This overwrites "+strings.Join(present, " and ")+".", nil); err != nil {
			return captured, err
		}
	}
	ref := api.RecordRef{Agent: in.Agent, Record: in.Record}
	recording, err := command.Do(c, api.GetRecording, api.RecordingQuery{RecordRef: ref, History: true})
	if err != nil {
		return captured, err
	}
	record, reply, err := outcomeOf(c, ref, recording)
	if err != nil {
		return captured, err
	}
	name, _, _ := strings.Cut(filepath.Base(in.Out), ".")
	written := scenario.FromRecording(name, recording, record, reply)
	recording.Answers = written.Answers()
	captured.Steps, captured.Assertions = len(written.Steps), len(written.Expect)
	encoded, err := document.Encode(in.Out, jsontext.Of(written))
	if err == nil {
		err = scenario.SaveRecording(captured.Recording, recording)
	}
	if err != nil {
		return captured, err
	}
	return captured, document.WriteFile(in.Out, encoded)
}

// outcomeOf refuses a run that a replay could not bring to the same end.
func outcomeOf(c *command.Call, ref api.RecordRef, recording api.Recording) (api.Record, string, error) {
	record, err := command.Do(c, api.GetRecord, ref)
	if err != nil {
		return record, "", err
	}
	if record.Error != nil && !scenario.Reproducible(record.Reason) {
		return record, "", exitcode.New(exitcode.Validation, "not_capturable", "The run ended with %s, which is no doing of the agent or its model.", record.Reason).WithHint("Resume it, or capture another run.")
	}
	if len(record.MissingTools) > 0 {
		return record, "", exitcode.New(exitcode.Validation, "not_capturable", "The run went without %s, which fails any scenario.", strings.Join(record.MissingTools, ", ")).
			WithHint("See fruxon tools status %s, then run it again.", ref.Agent)
	}
	if record.ToolErrors > 0 {
		c.Notice(command.Notice{
			Reason: "tool_errors", Message: fmt.Sprintf("%d of the run's tool calls failed, and the test will pass with those failures.", record.ToolErrors),
			Hint: "Unless the failures are what you want to test, capture another run.",
		})
	}
	agent, err := command.Do(c, api.GetAgent, api.AgentRef{Agent: ref.Agent})
	if err != nil {
		return record, "", err
	}
	if agent.CurrentRevision > 0 {
		deployed, err := command.Do(c, api.GetRevision, api.RevisionRef{Agent: ref.Agent, Revision: agent.CurrentRevision})
		if err != nil {
			return record, "", err
		}
		if jsontext.Equal(api.Behaviour(deployed.Body), recording.Runs[len(recording.Runs)-1].Behaviour) {
			record.BodySource = api.FromRevision
		} else {
			c.Notice(command.Notice{Reason: "not_deployed_body", Message: "The run's body is not the deployed one.", Hint: "In CI, deploy that body, and take any revision: draft out of the scenario."})
		}
	}
	if record.Status != api.Completed {
		return record, "", nil
	}
	result, err := command.Do(c, api.GetResult, ref)
	return record, result.Result.StrValue, err
}
