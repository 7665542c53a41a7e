package lint

import (
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
)

func (r *Report) checkSkills(definition api.Definition) {
	const pointer, fix = "/definition/skills", "Write a list of names, as in skills: [pdf]. fruxon skills list shows this machine's."
	value, _ := jsontext.Decode(definition.Skills)
	if _, isList := value.([]any); !isList && switchedOn(value) {
		r.Fail(wrongType, pointer, "Expected an array, found "+withArticle(jsontext.Kind(value))+".", fix)
	}
	seen := map[string]bool{}
	for i, skill := range definition.SkillRefs() {
		switch at := jsontext.Pointer(pointer, i); {
		case skill.Name == "":
			r.Fail("invalid_skill_name", at, "This entry names no skill.", fix)
		case seen[skill.Name]:
			r.Warn("duplicate_skill", at, fmt.Sprintf("The skill %q is assigned twice.", skill.Name), "Remove one.")
		}
		seen[skill.Name] = true
	}
}
