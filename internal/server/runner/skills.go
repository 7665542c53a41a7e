package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/skills"
	origin "fruxon/internal/tool/source"
	"fruxon/internal/tool/toolbox"
)

const (
	// skillPage is how much text one call gives, as for any tool.
	skillPage = 64 << 10
	// skillFilesListed is how many of a skill's files the model is told of.
	skillFilesListed = 200
)

const skillsPreamble = "You have the skills below, one JSON object a line. When a task fits a skill's description, " +
	"call " + builtIn + "__" + api.ActivateSkill + " with its name before you begin, and follow the instructions that it returns."

const activateSkillSchema = `{"type":"object","required":["name"],"properties":{
"name":{"type":"string","description":"The skill's name."},
"file":{"type":"string","description":"One of the skill's other files, to load in place of its instructions."},
"offset":{"type":"integer","minimum":0,"description":"Where to go on, if the last answer was cut."}}}`

// addSkills offers the assigned skills as any tool is offered, so that a recording holds them and a replay needs none.
func (r *run) addSkills(kit *toolkit, frozen []engine.Tool) {
	var found skillSet
	var described []api.RecordedSkill
	recorded := r.recordedSkills()
	var seen []string
	for _, ref := range r.body.Definition.SkillRefs() {
		if slices.Contains(seen, ref.Name) {
			continue
		}
		seen = append(seen, ref.Name)
		var skill skills.Skill
		var missing *exitcode.Error
		if r.input.Overrides.Replay == nil {
			skill, missing = r.runner.findSkill(ref)
		} else if at := slices.IndexFunc(recorded, func(known api.RecordedSkill) bool { return known.Name == ref.Name }); at >= 0 {
			skill = skills.Skill{Name: ref.Name, Description: recorded[at].Description, Digest: recorded[at].Digest}
		} else {
			missing = exitcode.New(exitcode.NotFound, "not_recorded", "The recording does not know the skill %q.", ref.Name).WithHint("Record it again, with --record.")
		}
		if missing != nil {
			kit.missing = append(kit.missing, toolbox.Missing{Tool: "skill:" + ref.Name, Err: missing})
			continue
		}
		summary := api.SkillSummary{Name: skill.Name, Description: skill.Description}
		found, kit.skills = append(found, skill), append(kit.skills, summary)
		described = append(described, api.RecordedSkill{SkillSummary: summary, Digest: skill.Digest})
	}
	if found == nil {
		return
	}
	tool := engine.Tool{
		Function:    engine.Function{Tool: builtIn, Name: api.ActivateSkill, DisplayName: "Load a skill", Type: builtInType},
		Description: "Loads a skill's instructions, or one of its other files.", InputSchema: json.RawMessage(activateSkillSchema), Call: found.activate,
	}
	if at := slices.IndexFunc(frozen, func(function engine.Tool) bool { return function.Name == tool.Name }); at >= 0 && recorded != nil {
		tool.Call = frozen[at].Call
	}
	binding, _ := r.body.Definition.Binding(api.ToolKey{IntegrationID: builtIn, ID: tool.Name})
	kit.tools = append(kit.tools, r.applyPolicy(r.override(tool), binding))
	kit.described = append(kit.described, api.RecordedTool{Tool: builtIn, Name: tool.Name, Description: tool.Description, InputSchema: tool.InputSchema, Skills: described})
}

// changedSkills passes over a skill that this machine lacks, as a replay needs none.
func (r *run) changedSkills() (names []string) {
	for _, recorded := range r.recordedSkills() {
		if skill, err := r.runner.Skills.Get(recorded.Name); err == nil && skill.Digest != recorded.Digest {
			names = append(names, recorded.Name)
		}
	}
	return names
}

func (r *run) recordedSkills() []api.RecordedSkill {
	if replay := r.input.Overrides.Replay; replay != nil {
		for _, tool := range replay.Tools {
			if tool.Tool == builtIn && tool.Name == api.ActivateSkill {
				return tool.Skills
			}
		}
	}
	return nil
}

// withSkills is a system prompt that also lists the skills.
func withSkills(system string, summaries []api.SkillSummary) string {
	if summaries == nil {
		return system
	}
	lines := []string{skillsPreamble}
	for _, summary := range summaries {
		lines = append(lines, string(jsontext.Of(summary)))
	}
	return strings.TrimLeft(system+"\n\n", "\n") + strings.Join(lines, "\n")
}

// findSkill points to the import that a declared source still needs. That source is someone else's text.
func (r *Runner) findSkill(ref api.SkillRef) (skills.Skill, *exitcode.Error) {
	skill, err := r.Skills.Get(ref.Name)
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
func (r *Runner) InspectSkills(_ context.Context, _ api.Principal, query api.SkillQuery) ([]api.SkillState, error) {
	states := []api.SkillState{}
	for _, ref := range (api.Definition{Skills: jsontext.Of(query.Names)}).SkillRefs() {
		state := api.SkillState{Name: ref.Name, Status: api.ToolReady}
		if _, missing := r.findSkill(ref); missing != nil {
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
	whole := func(at int) int {
		for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
			at--
		}
		return at
	}
	from = whole(from)
	end := whole(min(from+skillPage, len(text)))
	if end == len(text) {
		return text[from:]
	}
	return fmt.Sprintf("%s\n\n[Cut here. For the rest, call again with offset %d.]", text[from:end], end)
}
