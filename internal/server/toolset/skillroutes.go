package toolset

import (
	"context"

	"fruxon/internal/api"
	"fruxon/internal/tool/skills"
)

// ListSkills gives this machine's skills that a run could load.
func (k Kinds) ListSkills(_ context.Context, _ api.Principal, query api.SkillSearch) (api.Page[api.Skill], error) {
	names, err := k.Skills.Names()
	listed := []api.Skill{}
	for _, name := range names {
		skill, unreadable := k.Skills.Get(name)
		if unreadable == nil && name > query.PageToken && skill.Matches(query.Query, query.Type) {
			listed = append(listed, hostedSkill(skill))
		}
	}
	return api.NewPage(listed, query.Paging, func(skill api.Skill) string { return skill.ID }), err
}

// GetSkill gives one of this machine's skills, with its instructions.
func (k Kinds) GetSkill(_ context.Context, _ api.Principal, ref api.SkillID) (api.Skill, error) {
	skill, err := k.Skills.Get(ref.Skill)
	if err != nil {
		return api.Skill{}, err
	}
	shown := hostedSkill(skill)
	shown.Instructions, err = skill.Body()
	return shown, err
}

func hostedSkill(skill skills.Skill) api.Skill {
	return api.Skill{ID: skill.Name, DisplayName: skill.Name, Description: skill.Description, Type: skills.Custom}
}
