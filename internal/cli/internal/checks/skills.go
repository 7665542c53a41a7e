package checks

import (
	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
)

// checkSkills leaves the hosted service's skills to it.
func (l *lookup) checkSkills() {
	var query api.SkillQuery
	pointers := map[string]string{}
	for i, skill := range l.body.Definition.SkillRefs() {
		if skill.Name != "" && pointers[skill.Name] == "" {
			query.Names, pointers[skill.Name] = append(query.Names, skill.Name+"="+skill.Source), jsontext.Pointer("/definition/skills", i)
		}
	}
	if query.Names == nil || l.hosted {
		return
	}
	states, err := command.Do(l.call, api.InspectSkills, query)
	if !l.fetched("The skills", err) {
		return
	}
	for _, state := range states {
		if state.Status != api.ToolReady {
			l.report.Fail("unknown_skill", pointers[state.Name], state.Message, state.Hint)
		}
	}
}
