package scenario

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/trigger"
	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/project/lockfile"
	"fruxon/internal/tool/toolfile"
)

// Current is all that a recording is held to.
type Current struct {
	Steps   int             // How many the scenario has.
	Answers json.RawMessage // Its stubs and responders.
	Started []StartedStep   // Those of its steps that the workspace took, in order.
	Project Project
}

// StartedStep is what a step gave the agent, and what the workspace ran it on.
type StartedStep struct {
	Input api.RunInput
	api.TurnStarted
}

// Project is what the project's files say of tools and skills, as CI may have neither installed.
type Project struct {
	Locked  lockfile.Tools
	Scripts map[string]toolfile.Tool // The tool files that have functions, by name.
	Skills  map[string][]string      // The digests of those under the working folder, by name.
}

// Subject is what a Difference is about.
type Subject string

// The subjects of a Difference.
const (
	StepCount       Subject = "step count"
	StubsAndAnswers Subject = "stubs and responders"
	StepSetting     Subject = "step"
	InstalledSkills Subject = "installed skills"
	AttachedAssets  Subject = "attached assets"
	ProjectFile     Subject = "project file"
)

// Difference is one reason why a recording is stale.
type Difference struct {
	Subject Subject
	Text    string // Whole lines, for a person.
}

// Compare lists how the present differs from a recording, in the order in which a replay meets it. With no difference, it is fresh.
func Compare(recorded api.Recording, current Current) (differences []Difference) {
	note := func(subject Subject, texts []string) {
		for _, text := range texts {
			differences = append(differences, Difference{subject, text})
		}
	}
	if stepsOf(recorded) != current.Steps {
		note(StepCount, []string{fmt.Sprintf("%d steps were recorded, and the scenario has %d.\n", stepsOf(recorded), current.Steps)})
	}
	// If no step started, the error that stopped it is the news.
	if len(current.Started) == 0 {
		return differences
	}
	note(StubsAndAnswers, diff("stubs and responders", "now", recorded.Answers, current.Answers))
	for at, step := range current.Started {
		note(StepSetting, compareStep(stepOfRun(recorded, at), runAt(recorded, at), step))
		note(InstalledSkills, compareInstalledSkills(step))
		note(AttachedAssets, compareAssets(step))
		if at == 0 {
			note(ProjectFile, compareTools(recorded, current.Project))
			note(ProjectFile, compareProjectSkills(recorded, current.Project.Skills))
		}
	}
	return differences
}

// explain gives the first difference, as later ones often follow from it. Project files are each mended alone, so they come together.
func explain(differences []Difference) (text string) {
	for i, difference := range differences {
		if i == 0 || differences[0].Subject == ProjectFile && difference.Subject == ProjectFile {
			text += difference.Text
		}
	}
	return text
}

// runAt gives an empty run for a step that was added since.
func runAt(recorded api.Recording, step int) api.RecordedRun {
	if step >= len(recorded.Runs) {
		return api.RecordedRun{}
	}
	return recorded.Runs[step]
}

func diff(what, source string, then, now json.RawMessage) []string {
	if then == nil && now == nil || jsontext.Equal(then, now) {
		return nil
	}
	return []string{document.UnifiedDiff(what+" as recorded", source, then, now)}
}

func compareStep(at int, then api.RecordedRun, step StartedStep) []string {
	then.Turns = nil
	now := api.RecordedRun{Input: step.Input, Behaviour: step.Behaviour, Roster: step.Roster, Mappings: step.Mappings}
	then.Mappings = trigger.MaskLike(then.Mappings, now.Mappings) // A recording may hold a secret's value, or its label.
	texts := diff(fmt.Sprintf("step %d", at+1), "now", jsontext.Of(then), jsontext.Of(now))
	if texts != nil && then.Behaviour != nil && knowledgeVersion(then) != knowledgeVersion(now) {
		texts[0] = "The agent's documents (definition.knowledge) have changed since this was recorded.\n" + texts[0]
	}
	return texts
}

func knowledgeVersion(run api.RecordedRun) string {
	var documents api.Documents
	_ = json.Unmarshal(run.Behaviour, &documents) // What does not parse shows in the diff.
	return documents.KnowledgeVersion
}

func compareInstalledSkills(step StartedStep) []string {
	if len(step.ChangedSkills) == 0 {
		return nil
	}
	return []string{"These skills have other files than when they were recorded: " + strings.Join(step.ChangedSkills, ", ") + "\n"}
}

func compareAssets(step StartedStep) []string {
	if len(step.ChangedAssets) == 0 {
		return nil
	}
	return []string{"These assets have other documents than when they were recorded: " + strings.Join(step.ChangedAssets, ", ") + "\n"}
}

// compareProjectSkills passes over a skill that the project lacks.
func compareProjectSkills(recorded api.Recording, digests map[string][]string) (texts []string) {
	for _, skill := range (api.Replay{Tools: recorded.Tools}).Skills() {
		here := digests[skill.Name]
		if here != nil && !slices.Contains(here, skill.Digest) {
			texts = append(texts,
				"The project's skill "+skill.Name+" has other files than when it was recorded. Import it again before you record.\n")
		}
	}
	slices.Sort(texts)
	return texts
}

// told is what a recording and a lock both hold of a function.
type told struct {
	Description string          `json:"description,omitempty"`
	MayWrite    bool            `json:"mayWrite"`
	InputSchema json.RawMessage `json:"inputSchema"`
}

// functionsOf prefers a tool's own file to the lock file. source is "" if neither has the tool.
func (p Project) functionsOf(tool string) (functions map[string]lockfile.Function, source string) {
	if file, found := p.Scripts[tool]; found {
		functions = map[string]lockfile.Function{}
		for _, f := range file.Functions {
			functions[f.Name] = lockfile.Function{Description: f.Description, ReadOnly: f.ReadOnly, InputSchema: f.InputSchema()}
		}
		return functions, filepath.Base(file.Path)
	}
	if locked, found := p.Locked[tool]; found {
		return locked.Functions, lockfile.Name
	}
	return nil, ""
}

// compareTools passes over a tool that the project does not describe, and a function that the agent is not offered.
func compareTools(recorded api.Recording, project Project) (texts []string) {
	if len(project.Locked)+len(project.Scripts) == 0 || len(recorded.Runs) == 0 {
		return nil
	}
	var definition api.Definition
	_ = json.Unmarshal(recorded.Runs[0].Behaviour, &definition) // compareStep reports one that is not the agent's.
	then := map[string]map[string]told{}
	for _, function := range recorded.Tools {
		if then[function.Tool] == nil {
			then[function.Tool] = map[string]told{}
		}
		then[function.Tool][function.Name] = told{function.Description, function.MayWrite, lockfile.Canonical(function.InputSchema)}
	}
	for _, tool := range slices.Sorted(maps.Keys(then)) {
		functions, source := project.functionsOf(tool)
		if source == "" {
			continue
		}
		now := map[string]told{}
		for name, function := range functions {
			_, offered := definition.Binding(api.ToolKey{IntegrationID: tool, ID: name})
			if offered || then[tool][name].InputSchema != nil {
				now[name] = told{function.Description, !function.ReadOnly, lockfile.Canonical(function.InputSchema)}
			}
		}
		for _, text := range diff("the tool "+tool, source, jsontext.Of(then[tool]), jsontext.Of(now)) {
			if source == lockfile.Name {
				text += "If it is the lock file that is behind, run fruxon tools lock.\n"
			}
			texts = append(texts, text)
		}
	}
	return texts
}
