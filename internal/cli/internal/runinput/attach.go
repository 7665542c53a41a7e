package runinput

import (
	"path/filepath"

	"fruxon/internal/api"
	"fruxon/internal/api/attached"
	"fruxon/internal/api/lint"
	"fruxon/internal/cli/command"
)

// Attaching is embedded in the input of a command that starts a run.
type Attaching struct {
	Attach []string `flag:"attach" value:"FILE" help:"An image, a PDF or a text file for the model; - for standard input. Repeat it for more."`
}

// Attachments reads the files.
func (a Attaching) Attachments(c *command.Call) (all []api.Attachment, err error) {
	for _, path := range a.Attach {
		file, err := readAttachment(c, path)
		if err != nil {
			return nil, err
		}
		all = append(all, file)
		if err := attached.CheckSizes(all); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func readAttachment(c *command.Call, path string) (api.Attachment, error) {
	workspace, err := c.Client()
	if err != nil {
		return api.Attachment{}, err
	}
	if err := workspace.RequireEngine(c.Ctx, "attachments (--attach, or a file for an ASSET parameter)"); err != nil {
		return api.Attachment{}, err
	}
	_, data, err := c.ReadFile(path)
	if err != nil {
		return api.Attachment{}, err
	}
	name := filepath.Base(path)
	if path == "-" {
		name = "stdin"
	}
	file, err := attached.New(name, data)
	return file.Encoded(), err
}

// NotFiles finds the ASSET parameters that the workspace would refuse in a run.
func NotFiles(c *command.Call, values api.Values, declared []api.Parameter) ([]lint.ParameterFinding, error) {
	notFiles := lint.Assets(values, declared)
	if len(notFiles) == 0 {
		return nil, nil
	}
	workspace, err := c.Client()
	if err != nil {
		return nil, err
	}
	if hosted, err := workspace.Hosted(c.Ctx); err != nil || hosted {
		return nil, err
	}
	return notFiles, nil
}
