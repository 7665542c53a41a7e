package scenario

import (
	"maps"
	"path/filepath"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/api/attached"
)

// stepFiles is a step's files, as a request and a recording hold them.
type stepFiles struct {
	attachments []api.Attachment
	parameters  map[string]api.Attachment
	refs        []api.AttachmentRef
}

// readFiles reads a step's files, by their paths from the scenario's folder.
func (a *attempt) readFiles(step Step) (stepFiles, error) {
	paths, parameters := slices.Clone(step.Attach), make([]string, len(step.Attach))
	if step.Run != nil {
		for _, name := range slices.Sorted(maps.Keys(step.Run.Files)) {
			paths, parameters = append(paths, step.Run.Files[name]), append(parameters, name)
		}
	}
	files := stepFiles{parameters: map[string]api.Attachment{}}
	var all []api.Attachment
	for i, path := range paths {
		if err := a.workspace.RequireEngine(a.ctx, "attachments"); err != nil {
			return files, err
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(a.written.File), path)
		}
		file, err := attached.Load(path)
		if err != nil {
			return files, err
		}
		all = append(all, file.Encoded())
		if err := attached.CheckSizes(all); err != nil {
			return files, err
		}
		if file.Parameter = parameters[i]; file.Parameter == "" {
			files.attachments = append(files.attachments, all[i])
		} else {
			files.parameters[file.Parameter] = all[i]
		}
		files.refs = append(files.refs, file.AttachmentRef)
	}
	return files, nil
}

// CapturedPath is where a captured scenario keeps a file, from its own folder. Two files may have one name.
func CapturedPath(scenario string, file api.AttachmentRef) string {
	return filepath.Base(stem(scenario)) + ".files/" + file.Digest[:min(len(file.Digest), 12)] + "/" + file.Name
}

func (step *Step) addFiles(scenario string, files []api.AttachmentRef) {
	for _, file := range files {
		path := CapturedPath(scenario, file)
		if file.Parameter == "" || step.Run == nil {
			step.Attach = append(step.Attach, path)
			continue
		}
		if step.Run.Files == nil {
			step.Run.Files = map[string]string{}
		}
		step.Run.Files[file.Parameter] = path
	}
}
