package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/cli/internal/checks"
	"fruxon/internal/machine/workspace"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/skills"
)

const stateTitle = "State folder"

func (e *exam) checkState() {
	e.checkFolder()
	if _, err := workspace.LoadConfig(e.home); err != nil {
		e.report("Settings", checks.Fail, err)
	} else {
		e.note("Settings", checks.OK, "No faults.")
	}
	var err error
	if e.tools, err = catalog.Open(e.home, e.secrets).In(".").List(); err != nil {
		e.report("Tool catalog", checks.Fail, err)
	} else {
		e.note("Tool catalog", checks.OK, "Tools defined: %d.", len(e.tools))
	}
	e.checkSkills()
}

// checkSkills only warns, as a run goes without a skill that it cannot load.
func (e *exam) checkSkills() {
	library := skills.Open(e.home)
	names, _ := library.Names() // checkFolder reports a folder that is out of reach.
	for _, name := range names {
		skill, err := library.Get(name)
		if err == nil {
			_, err = skill.Body()
		}
		if err != nil {
			e.report("Skill "+name, checks.Warn, err)
		}
	}
}

func (e *exam) checkFolder() {
	nearest, info, err := nearestExisting(e.home)
	if err == nil && !info.IsDir() {
		err = errors.New("it is not a folder")
	}
	if err == nil {
		err = writable(nearest)
	}
	switch {
	case err != nil:
		e.Add(checks.Check{
			Title: stateTitle, Status: checks.Fail, Code: "home_unwritable", Detail: fmt.Sprintf("Cannot write in %s: %v.", nearest, err),
			Hint: "Correct its owner and permissions, or set FRUXON_HOME to another folder.",
		})
	case nearest != e.home:
		e.note(stateTitle, checks.OK, "%s does not exist yet, and can be created.", e.home)
	case openToOthers(info.Mode()):
		e.Add(checks.Check{
			Title: stateTitle, Status: checks.Warn, Code: "home_not_private",
			Detail: fmt.Sprintf("%s has mode %04o, so other users have access to it.", e.home, info.Mode().Perm()),
			Hint:   "chmod 700 " + shellescape.Quote(e.home),
		})
	default:
		e.note(stateTitle, checks.OK, "%s is writable.", e.home)
	}
}

// nearestExisting returns path, or the folder above it in which it would be created.
func nearestExisting(path string) (string, fs.FileInfo, error) {
	for {
		info, err := os.Stat(path)
		if !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path) {
			return path, info, err
		}
		path = filepath.Dir(path)
	}
}
