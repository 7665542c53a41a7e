package scenarios

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"fruxon/internal/api"
	"fruxon/internal/base/userfile"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/agentfile"
	"fruxon/internal/project/lockfile"
	"fruxon/internal/project/scenario"
	"fruxon/internal/tool/bundle"
	"fruxon/internal/tool/skills"
	"fruxon/internal/tool/toolfile"
)

// readProject gives each scenario that has a recording what the project's files say of tools and skills.
func readProject(c *command.Call, scenarios []*scenario.Scenario) error {
	locks := lockFinder{}
	// The search is slow, and most recordings have no skill.
	digests := sync.OnceValue(func() map[string][]string { return projectSkills(c) })
	toolFiles := sync.OnceValue(func() []string { return toolfile.Find(workingFolder()) })
	var absent []string
	for _, s := range scenarios {
		if s.Recording == nil {
			continue
		}
		locked, err := locks.above(filepath.Dir(s.File))
		if err != nil {
			return err
		}
		s.Project.Locked = locked
		if len(s.Recording.Tools) > 0 {
			if s.Project.Scripts, err = scriptsOf(s, toolFiles()); err != nil {
				return err
			}
		}
		for _, skill := range (api.Replay{Tools: s.Recording.Tools}).Skills() {
			s.Project.Skills = digests()
			if s.Project.Skills[skill.Name] == nil {
				absent = append(absent, skill.Name)
			}
		}
	}
	noteUncompared(c, slices.Compact(slices.Sorted(slices.Values(absent))))
	return nil
}

func workingFolder() string {
	folder, _ := userfile.Real(".") // The scenarios were found from it.
	return folder
}

// scriptsOf reads the files of the tools that a scenario recorded. Of two with one name, that beside the scenario counts.
func scriptsOf(s *scenario.Scenario, paths []string) (map[string]toolfile.Tool, error) {
	scripts := map[string]toolfile.Tool{}
	own, _ := userfile.Real(filepath.Dir(s.File)) // It has been read.
	for _, path := range paths {
		recorded := slices.ContainsFunc(s.Recording.Tools, func(f api.RecordedTool) bool { return strings.EqualFold(f.Tool, toolfile.NameOf(path)) })
		if !recorded || !userfile.Exists(path) {
			continue
		}
		file, err := toolfile.Load(path)
		if err != nil {
			return nil, err
		}
		if _, taken := scripts[file.ID]; file.Functions != nil && (!taken || file.Folder() == own) {
			scripts[file.ID] = file
		}
	}
	return scripts, nil
}

// lockFinder has the lock that applies in each folder.
type lockFinder map[string]lockfile.Tools

// above gives the nearest lock file on the way up to the working folder, or nil.
func (f lockFinder) above(folder string) (lockfile.Tools, error) {
	if locked, known := f[folder]; known {
		return locked, nil
	}
	locked, err := lockfile.Read(filepath.Join(folder, lockfile.Name))
	if exitcode.HasReason(err, "no_lock_file") {
		switch {
		case folder == ".":
			err = nil
		case filepath.IsLocal(folder):
			locked, err = f.above(filepath.Dir(folder))
		default:
			locked, err = f.above(".")
		}
	}
	f[folder] = locked
	return locked, err
}

// projectSkills gives the digests of the skills under the working folder, by name.
func projectSkills(c *command.Call) map[string][]string {
	digests := map[string][]string{}
	home, _ := c.Home() // The workspace is open, so there is one.
	paths, _ := agentfile.Find(".", func(path string) bool { return strings.EqualFold(filepath.Base(path), skills.MainFile) })
	for _, path := range paths {
		// One that cannot be imported counts as absent.
		if found, err := bundle.Open(c.Ctx, path, home); err == nil {
			for _, skill := range found.Skills {
				digests[skill.Name] = append(digests[skill.Name], skill.Files.Digest())
			}
		}
	}
	return digests
}

// noteUncompared names the skills that the workspace lacks too. A replay compares those that it has.
func noteUncompared(c *command.Call, names []string) {
	if len(names) == 0 {
		return
	}
	states, _ := command.Do(c, api.InspectSkills, api.SkillQuery{Names: names}) // It is only advice.
	for _, state := range states {
		if state.Status != api.ToolReady {
			c.Notice(command.Notice{
				Reason: "skill_not_compared", Message: "The skill " + state.Name + " is neither installed nor in this project, so a change to it would go unseen.",
				Hint: "Import it before the test, with fruxon tools import.",
			})
		}
	}
}
