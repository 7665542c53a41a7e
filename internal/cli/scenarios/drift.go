package scenarios

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/agentfile"
	"fruxon/internal/project/lockfile"
	"fruxon/internal/project/scenario"
	"fruxon/internal/tool/bundle"
	"fruxon/internal/tool/skills"
)

// noteDrift compares recordings with what the project's files say of tools and skills, as CI may have neither installed.
func noteDrift(c *command.Call, scenarios []*scenario.Scenario) error {
	locks := lockFinder{}
	bySkill := map[api.RecordedSkill][]*scenario.Scenario{}
	for _, s := range scenarios {
		if s.Recording == nil {
			continue
		}
		locked, err := locks.above(filepath.Dir(s.File))
		if err != nil {
			return err
		}
		s.Drift = lockDrift(s.Recording, locked)
		for _, tool := range s.Recording.Tools {
			for _, skill := range tool.Skills {
				bySkill[skill] = append(bySkill[skill], s)
			}
		}
	}
	if len(bySkill) == 0 {
		return nil
	}
	digests := projectSkills(c)
	var absent []string
	for skill, users := range bySkill {
		if here := digests[skill.Name]; here == nil {
			absent = append(absent, skill.Name)
		} else if !slices.Contains(here, skill.Digest) {
			for _, s := range users {
				s.Drift = append(s.Drift, "The project's skill "+skill.Name+" has other files than when it was recorded. Import it again before you record.\n")
				slices.Sort(s.Drift)
			}
		}
	}
	noteUncompared(c, slices.Compact(slices.Sorted(slices.Values(absent))))
	return nil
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

// told is what a recording and a lock both hold of a function.
type told struct {
	Description string          `json:"description,omitempty"`
	MayWrite    bool            `json:"mayWrite"`
	InputSchema json.RawMessage `json:"inputSchema"`
}

func lockDrift(recording *api.Recording, locked lockfile.Tools) (diffs []string) {
	if len(locked) == 0 || len(recording.Runs) == 0 {
		return nil
	}
	var definition api.Definition
	_ = json.Unmarshal(recording.Runs[0].Behaviour, &definition) // The replay reports one that is not the agent's.
	recorded := map[string]map[string]told{}
	for _, function := range recording.Tools {
		if recorded[function.Tool] == nil {
			recorded[function.Tool] = map[string]told{}
		}
		recorded[function.Tool][function.Name] = told{function.Description, function.MayWrite, lockfile.Canonical(function.InputSchema)}
	}
	for _, tool := range slices.Sorted(maps.Keys(recorded)) {
		offered := map[string]told{}
		for name, function := range locked[tool].Functions {
			if _, wanted := definition.Binding(api.ToolKey{IntegrationID: tool, ID: name}); wanted || recorded[tool][name].InputSchema != nil {
				offered[name] = told{function.Description, !function.ReadOnly, lockfile.Canonical(function.InputSchema)}
			}
		}
		then, now := jsontext.Of(recorded[tool]), jsontext.Of(offered)
		if _, isLocked := locked[tool]; isLocked && !jsontext.Equal(then, now) {
			diffs = append(diffs, document.UnifiedDiff("the tool "+tool+" as recorded", lockfile.Name, then, now)+"If it is the lock file that is behind, run fruxon tools lock.\n")
		}
	}
	return diffs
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
