package evaluations

import (
	"cmp"
	"fmt"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/cli/internal/runview"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/dataset"
)

func datasetCommands() []command.Command {
	return []command.Command{
		command.Group{Path: "datasets", Summary: "Keep samples to evaluate on."},
		createDatasetCommand(), listDatasetsCommand(), getDatasetCommand(), addSampleCommand(), deleteDatasetCommand(),
	}
}

type datasetArgument struct {
	Dataset string `arg:"dataset" help:"The dataset's id or name."`
}

func printDatasets(p *render.Printer, datasets []api.Dataset) {
	p.Table([]string{"id", "name", "samples", "created"}, command.Each(func(d api.Dataset) render.Row {
		return render.Row{d.ID, d.Name, d.SampleCount, render.Time(d.CreatedAt)}
	})(datasets))
}

func printDatasetSamples(p *render.Printer, samples ...api.Sample) {
	p.Table([]string{"sample", "input", "expected"}, command.Each(func(s api.Sample) render.Row {
		return render.Row{s.ID, cmp.Or(s.Text, string(jsontext.Of(s.Parameters))), jsontext.Text(s.Expected)}
	})(samples))
}

type newDatasetInput struct {
	Name    string `arg:"name" help:"A name for it."`
	File    string `flag:"file,f" value:"FILE" help:"JSONL or CSV, or - for standard input. Without it the dataset starts empty."`
	Replace bool   `flag:"replace" help:"If it exists, put the file's samples in place of all that it has."`
}

func createDatasetCommand() command.Command {
	return command.Spec[newDatasetInput, api.Dataset]{
		Path: "datasets create", Summary: "Create one from JSONL or CSV.", Effect: command.Write,
		Help: fmt.Sprintf(`A JSONL line is {"parameters": {...}, "expected": ...}, or has "text" for a message. `+
			`In CSV, the column "expected" holds the answer and the others are parameters; an empty cell is left out. A dataset holds at most %d samples.`, api.MaxSamples),
		Examples: []command.Example{{Command: "fruxon datasets create greetings --file greetings.csv", Description: "Load a spreadsheet's rows"}},
		Text:     func(p *render.Printer, d api.Dataset) { printDatasets(p, []api.Dataset{d}) },
		IDs:      func(d api.Dataset) []string { return []string{d.ID} },
		Run: func(c *command.Call, in newDatasetInput) (api.Dataset, error) {
			if in.Replace && in.File == "" {
				return api.Dataset{}, exitcode.New(exitcode.Validation, "invalid_request", "--replace with no file would empty the dataset.").
					WithHint("Give --file.")
			}
			body := api.NewDataset{Name: in.Name}
			if in.File != "" {
				name, data, err := c.ReadFile(in.File)
				if err == nil {
					body.Samples, err = dataset.Read(name, data)
				}
				if err != nil {
					return api.Dataset{}, err
				}
			}
			op := api.CreateDataset
			if in.Replace {
				op = api.ReplaceDataset
			}
			created, err := command.Do(c, op, api.Payload[api.NewDataset]{Body: body})
			if err == nil {
				noticeUnanswered(c, body.Samples)
			}
			return created, err
		},
	}
}

func noticeUnanswered(c *command.Call, samples []api.Sample) {
	count := 0
	for _, sample := range samples {
		if sample.Expected == nil {
			count++
		}
	}
	if count > 0 {
		c.Notice(command.Notice{Reason: "expected_missing", Message: fmt.Sprintf("Samples with no expected value: %d of %d.", count, len(samples)), Hint: "Only a judge can score them."})
	}
}

func listDatasetsCommand() command.Command {
	return command.Spec[struct{}, []api.Dataset]{
		Path: "datasets list", Summary: "List datasets.", Effect: command.Read, Text: printDatasets,
		Examples: []command.Example{{Command: "fruxon datasets list", Description: "See their names and sizes"}},
		IDs:      command.Each(func(d api.Dataset) string { return d.ID }),
		Run: func(c *command.Call, _ struct{}) ([]api.Dataset, error) {
			return command.Do(c, api.ListDatasets, api.None{})
		},
	}
}

type getDatasetInput struct {
	datasetArgument
	paging.Options
}

type datasetWithSamples struct {
	api.Dataset
	Samples []api.Sample `json:"samples"`
}

func getDatasetCommand() command.Command {
	return command.Spec[getDatasetInput, datasetWithSamples]{
		Path: "datasets get", Summary: "Show one, with its samples.", Effect: command.Read,
		Examples: []command.Example{{Command: "fruxon datasets get greetings", Description: "Check how a file was read"}},
		Text: func(p *render.Printer, d datasetWithSamples) {
			p.Fields("id", d.ID, "name", d.Name, "samples", d.SampleCount)
			printDatasetSamples(p, d.Samples...)
		},
		Run: func(c *command.Call, in getDatasetInput) (datasetWithSamples, error) {
			found, err := command.Do(c, api.GetDataset, api.DatasetRef(in.datasetArgument))
			if err != nil {
				return datasetWithSamples{}, err
			}
			samples, err := paging.List(c, in.Options, api.ListDatasetSamples, func(page api.Paging) api.SampleQuery {
				return api.SampleQuery{DatasetRef: api.DatasetRef{Dataset: found.ID}, Paging: page}
			})
			return datasetWithSamples{found, append([]api.Sample{}, samples...)}, err
		},
	}
}

type addSampleInput struct {
	datasetArgument
	Agent    string `arg:"agent" help:"The agent's id."`
	Record   string `arg:"record-id" help:"The run's record_id, a unique prefix of it, or last."`
	Expected string `flag:"expected" help:"The right answer, in place of the execution's reply."`
}

func addSampleCommand() command.Command {
	return command.Spec[addSampleInput, api.Sample]{
		Path: "datasets add", Summary: "Add an execution as a sample.", Effect: command.Write,
		Help:     "Its reply becomes the expected value, and secret parameters are masked. Earlier turns of its conversation are not kept.",
		Examples: []command.Example{{Command: `fruxon datasets add greetings assistant "$RECORD"`, Description: "Keep a good answer"}},
		Text:     func(p *render.Printer, s api.Sample) { printDatasetSamples(p, s) },
		Run: func(c *command.Call, in addSampleInput) (api.Sample, error) {
			ref, err := runview.Resolve(c, in.Agent, in.Record)
			if err != nil {
				return api.Sample{}, err
			}
			sample, err := sampleOfExecution(c, ref, in.Expected)
			if err != nil {
				return sample, err
			}
			return command.Do(c, api.AddSample, api.SamplePayload{DatasetRef: api.DatasetRef(in.datasetArgument), Body: sample})
		},
	}
}

// sampleOfExecution reads the run's recording, in which secrets are already masked.
func sampleOfExecution(c *command.Call, ref api.RecordRef, expected string) (api.Sample, error) {
	record, err := command.Do(c, api.GetRecord, ref)
	if err != nil {
		return api.Sample{}, err
	}
	recording, err := command.Do(c, api.GetRecording, api.RecordingQuery{RecordRef: ref})
	if err != nil {
		return api.Sample{}, err
	}
	run := recording.Runs[len(recording.Runs)-1]
	if files := run.Input.Attachments; len(files) > 0 {
		return api.Sample{}, exitcode.New(exitcode.Validation, "unsupported_capability",
			"The run was given %s, and a sample holds no attachments.", files[0].Name).
			WithHint("fruxon agents executions capture keeps it as a scenario, with its files.")
	}
	if expected == "" && record.Status == api.Completed && len(run.Turns) > 0 {
		expected = run.Turns[len(run.Turns)-1].Text
	}
	if strings.TrimSpace(expected) == "" {
		return api.Sample{}, exitcode.New(exitcode.Validation, "no_reply", "The execution is %s, and has no reply to expect.", record.Status).WithHint("Pass the right answer with --expected.")
	}
	return api.Sample{Parameters: run.Input.Parameters, Text: run.Input.Text, Expected: jsontext.Of(expected), RecordID: record.ID}, nil
}

func deleteDatasetCommand() command.Command {
	return command.Spec[datasetArgument, command.Deleted]{
		Path: "datasets delete", Summary: "Delete one.", Effect: command.Destructive, Text: command.PrintDeleted,
		Examples: []command.Example{{Command: "fruxon datasets delete greetings --yes", Description: "Delete it and its samples"}},
		Confirm: func(in datasetArgument) string {
			return fmt.Sprintf("This deletes the dataset %s and its samples.", in.Dataset)
		},
		Run: func(c *command.Call, in datasetArgument) (command.Deleted, error) {
			deleted, err := command.Do(c, api.DeleteDataset, api.DatasetRef(in))
			return command.Deleted{ID: deleted.ID, Deleted: true}, err
		},
	}
}
