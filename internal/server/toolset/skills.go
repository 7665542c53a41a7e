package toolset

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner"
	"fruxon/internal/tool/skills"
	origin "fruxon/internal/tool/source"
)

const (
	// skillPage is how much text one call gives, as for any tool.
	skillPage = 64 << 10
	// skillFilesListed is how many of a skill's files the model is told of.
	skillFilesListed = 200
)

const skillsPreamble = "You have the skills below, one JSON object a line. When a task fits a skill's description, " +
	"call " + api.BuiltInTools + "__" + api.ActivateSkill + " with its name before you begin, and follow the instructions that it returns."

const activateSkillSchema = `{"type":"object","required":["name"],"properties":{
"name":{"type":"string","description":"The skill's name."},
"file":{"type":"string","description":"One of the skill's other files, to load in place of its instructions."},
"offset":{"type":"integer","minimum":0,"description":"Where to go on, if the last answer was cut."}}}`

// openSkills finds the assigned skills. They are offered as any tool is, so that a recording holds them and a replay needs none.
func openSkills(definition api.Definition, find func(api.SkillRef) (skills.Skill, *exitcode.Error)) (found skillSet, missing []runner.MissingTool) {
	seen := map[string]bool{}
	for _, ref := range definition.SkillRefs() {
		if seen[ref.Name] {
			continue
		}
		seen[ref.Name] = true
		if skill, cause := find(ref); cause != nil {
			missing = append(missing, runner.MissingTool{Name: "skill:" + ref.Name, Cause: cause})
		} else {
			found = append(found, skill)
		}
	}
	return found, missing
}

func (s skillSet) Functions() []Function {
	if len(s) == 0 {
		return nil
	}
	function := builtInFunction(api.ActivateSkill, "Load a skill", "Loads a skill's instructions, or one of its other files.", activateSkillSchema)
	function.Call, function.Recorded = s.activate, true
	for _, skill := range s {
		function.Skills = append(function.Skills, api.RecordedSkill{SkillSummary: summarise(skill), Digest: skill.Digest})
	}
	return []Function{function}
}

func (s skillSet) Instruct(to *engine.Prompt) {
	if len(s) == 0 {
		return
	}
	lines := []string{skillsPreamble}
	for _, skill := range s {
		lines = append(lines, string(jsontext.Of(summarise(skill))))
	}
	instruct(to, strings.Join(lines, "\n"))
}

func (skillSet) Close() {}

func summarise(skill skills.Skill) api.SkillSummary {
	return api.SkillSummary{Name: skill.Name, Description: skill.Description}
}

// ChangedSkills names those of a recording whose files differ here. It passes over one that this machine lacks, as a replay needs none.
func (k Kinds) ChangedSkills(replay api.Replay) (names []string) {
	for _, recorded := range replay.Skills() {
		if skill, err := k.Skills.Get(recorded.Name); err == nil && skill.Digest != recorded.Digest {
			names = append(names, recorded.Name)
		}
	}
	return names
}

// findSkill points to the import that a declared source still needs. That source is someone else's text.
func (k Kinds) findSkill(ref api.SkillRef) (skills.Skill, *exitcode.Error) {
	skill, err := k.Skills.Get(ref.Name)
	if err == nil {
		return skill, nil
	}
	missing, from := exitcode.From(err), ""
	if link, err := origin.ParseLink(ref.Source); err == nil {
		from = link.String()
	} else if spec, err := origin.Parse(ref.Source); err == nil && spec.Scheme == origin.NPM {
		from = spec.String()
	}
	if from != "" && missing.Reason == skills.ReasonNoSkill {
		missing.Hint = "To review its declared source, run: fruxon tools import " + shellescape.Quote(from)
	}
	return skill, missing
}

// InspectSkills says which of the named skills a run on this machine would get.
func (k Kinds) InspectSkills(_ context.Context, _ api.Principal, query api.SkillQuery) ([]api.SkillState, error) {
	states := []api.SkillState{}
	for _, ref := range (api.Definition{Skills: jsontext.Of(query.Names)}).SkillRefs() {
		state := api.SkillState{Name: ref.Name, Status: api.ToolReady}
		if _, missing := k.findSkill(ref); missing != nil {
			state.Status, state.Message, state.Hint = missing.Reason, missing.Message, missing.Hint
		}
		states = append(states, state)
	}
	return states, nil
}

// skillSet is all that one run may load.
type skillSet []skills.Skill

func (s skillSet) activate(_ context.Context, arguments json.RawMessage) engine.Output {
	var asked struct {
		Name   string  `json:"name"`
		File   string  `json:"file"`
		Offset float64 `json:"offset"` // The schema takes 1.0 for an integer.
	}
	if err := json.Unmarshal(arguments, &asked); err != nil {
		return engine.Output{Text: "The arguments do not fit: " + err.Error(), IsError: true}
	}
	var names []string
	for _, skill := range s {
		if names = append(names, skill.Name); skill.Name != asked.Name {
			continue
		}
		text, err := loadSkill(skill, asked.File)
		if err != nil {
			fault := exitcode.From(err)
			return engine.Output{Text: fault.Message + " " + fault.Hint, IsError: true}
		}
		if asked.Offset < 0 || asked.Offset > float64(len(text)) {
			return engine.Output{Text: fmt.Sprintf("The text ends at offset %d.", len(text)), IsError: true}
		}
		return engine.Output{Text: pageOf(text, int(asked.Offset))}
	}
	return engine.Output{Text: fmt.Sprintf("You have no skill named %q. Yours are: %s.", asked.Name, strings.Join(names, ", ")), IsError: true}
}

func loadSkill(skill skills.Skill, file string) (string, error) {
	if file != "" {
		return skill.Text(file)
	}
	body, err := skill.Body()
	if err != nil {
		return "", err
	}
	others, err := skill.OtherFiles()
	if len(others) == 0 {
		return body, err
	}
	if more := len(others) - skillFilesListed; more > 0 {
		others = append(others[:skillFilesListed], fmt.Sprintf("(and %d more)", more))
	}
	return body + "\n\nThis skill's other files, which you can read by giving one as file:\n" + strings.Join(others, "\n"), err
}

// pageOf cuts between characters.
func pageOf(text string, from int) string {
	from = characterAt(text, from)
	end := characterAt(text, min(from+skillPage, len(text)))
	if end == len(text) {
		return text[from:]
	}
	return fmt.Sprintf("%s\n\n[Cut here. For the rest, call again with offset %d.]", text[from:end], end)
}
