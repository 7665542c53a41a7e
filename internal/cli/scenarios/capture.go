package scenarios

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/api"
	"fruxon/internal/api/attached"
	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/userfile"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/runview"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/scenario"
)

type captureInput struct {
	Agent  string `arg:"agent" help:"The agent's id."`
	Record string `arg:"record-id" help:"The run's record_id, a unique prefix of it, or last."`
	Out    string `flag:"out" required:"true" value:"FILE" help:"The scenario to write, named NAME.test.yaml. Its recording goes beside it."`
}

// Captured names the files that a run became.
type Captured struct {
	Scenario   string   `json:"scenario"`
	Recording  string   `json:"recording"`
	Files      []string `json:"files,omitempty"` // The attachments, which the scenario needs too.
	Steps      int      `json:"steps"`           // The run, after each earlier one of its session.
	Assertions int      `json:"assertions"`
	Next       string   `json:"next"`
}

func captureCommand() command.Command {
	return command.Spec[captureInput, Captured]{
		Path: "agents executions capture", Summary: "Turn a run into an offline test.", Effect: command.Write,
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
	ref, err := runview.Resolve(c, in.Agent, in.Record)
	if err != nil {
		return captured, err
	}
	recording, err := command.Do(c, api.GetRecording, api.RecordingQuery{RecordRef: ref, History: true})
	if err != nil {
		return captured, err
	}
	if err := scenario.CheckOrder(recording); err != nil {
		return captured, err
	}
	record, reply, err := outcomeOf(c, ref, recording)
	if err != nil {
		return captured, err
	}
	if captured.Files, err = saveFiles(c, ref, recording, in.Out); err != nil {
		return captured, err
	}
	written := scenario.FromRecording(in.Out, recording, record, reply)
	recording.Answers = written.Answers()
	captured.Steps, captured.Assertions = len(written.Steps), len(written.Expect)
	encoded, err := document.Encode(in.Out, jsontext.Of(written))
	if err == nil {
		err = scenario.SaveRecording(captured.Recording, recording)
	}
	if err != nil {
		return captured, err
	}
	noteLargeRecording(c, captured.Recording)
	return captured, document.WriteFile(in.Out, encoded)
}

// noteLargeRecording speaks up before a large file is committed, as git keeps every version of it.
func noteLargeRecording(c *command.Call, path string) {
	const megabyte = 1_000_000
	info, err := userfile.Stat(path)
	if err != nil || info.Size() <= megabyte {
		return
	}
	c.Notice(command.Notice{
		Reason: "recording_large", Message: fmt.Sprintf("%s is %.1f MB.", path, float64(info.Size())/megabyte),
		Hint: "It holds every result whole. Before you commit it, stub the tools that return the most, and record it again.",
	})
}

// saveFiles writes the runs' attachments beside the scenario, and gives the recording the digests of what it wrote.
func saveFiles(c *command.Call, ref api.RecordRef, recording api.Recording, out string) (paths []string, err error) {
	for _, run := range recording.Runs {
		for _, wanted := range run.Input.Files() {
			stored, err := command.Do(c, api.GetAttachment, api.AttachmentQuery{RecordRef: ref, Digest: wanted.Digest})
			if err != nil {
				return nil, err
			}
			stored.Name = wanted.Name
			file, err := attached.Decode(stored) // It refuses a name that would leave the folder.
			if err != nil {
				return nil, err
			}
			wanted.Digest = file.Digest // A secret may have been masked.
			path := filepath.Join(filepath.Dir(out), scenario.CapturedPath(out, file.AttachmentRef))
			if err := document.WriteFile(path, file.Data); err != nil {
				return nil, err
			}
			paths = append(paths, path)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths))), nil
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
