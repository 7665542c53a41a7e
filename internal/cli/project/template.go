package project

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fruxon/examples"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
)

func (in initInput) checkTemplate() error {
	switch {
	case in.Template == "":
	case in.Dir == "":
		return exitcode.New(exitcode.Usage, "missing_argument", "--template writes a project, which needs a folder.").
			WithHint("Did you mean fruxon init DIR --template %s?", in.Template)
	case in.Model != "":
		return exitcode.New(exitcode.Usage, "conflicting_flags", "A template's tests were recorded with its script, so it takes no --model.").
			WithHint("Leave out --model. Then name a model in the agent's file, apply it, and test with --record.")
	}
	return nil
}

// startFromTemplate writes an example and loads it, unless that would change what the workspace has.
func startFromTemplate(c *command.Call, in initInput, result Initialized, held turn) (Initialized, error) {
	paths, written, err := writeTemplate(in.Template, in.Dir)
	if err != nil {
		return result, err
	}
	result.Files = written
	sources, err := find(in.Dir)
	if err != nil {
		return result, err
	}
	// The folder may hold the user's own agents too.
	sources = slices.DeleteFunc(sources, func(found source) bool { return !slices.Contains(paths, filepath.Clean(found.path)) })
	steps, err := plan(c, sources, applyOptions{})
	if err != nil {
		return result, err
	}
	target := asArgument(in.Dir)
	if !result.Default {
		target += " --workspace local"
	}
	if at := slices.IndexFunc(steps, func(s step) bool { return s.Action == Updated }); at >= 0 {
		result.Next = "fruxon apply " + target + " --dry-run"
		c.Notice(command.Notice{
			Reason:  "project_exists",
			Message: "The workspace has another version of the " + steps[at].Kind + " " + steps[at].ID + ", so nothing was loaded.",
			Hint:    "To replace it, run fruxon apply " + target + ".",
		})
		return result, nil
	}
	result.Next = "fruxon agents sandbox test " + target
	result.Applied, err = carryOut(c, steps, held)
	return result, err
}

// writeTemplate returns the path of each of the template's files, and of those that were not there yet.
func writeTemplate(name, dir string) (paths, written []string, err error) {
	written = []string{}
	err = fs.WalkDir(examples.Templates, name, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := examples.Templates.ReadFile(file)
		if err != nil {
			return err
		}
		path := filepath.Join(dir, strings.TrimPrefix(file, name+"/"))
		paths = append(paths, path)
		wrote, err := writeIfMissing(path, content)
		if wrote {
			written = append(written, path)
		}
		return err
	})
	return paths, written, err
}

// asArgument spells a folder so that a shell passes it whole, and it is not taken for an option.
func asArgument(dir string) string {
	if strings.HasPrefix(dir, "-") {
		dir = "./" + dir
	}
	return shellescape.Quote(dir)
}
