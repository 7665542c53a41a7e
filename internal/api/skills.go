package api

import (
	"encoding/json"
	"strings"
)

// ActivateSkill is the built-in function with which a model loads a skill.
const ActivateSkill = "activate_skill"

// SkillRef is one entry of definition.skills. Its Name is empty if the entry has no shape that we know.
type SkillRef struct {
	Name   string
	Source string // Where its author says that it can be imported from.
	Hosted bool   // It is written as the hosted service takes it.
}

// SkillRefs reads definition.skills, whose entries are name, name=source or {"skillId": name}.
func (d Definition) SkillRefs() []SkillRef {
	var entries []json.RawMessage
	_ = json.Unmarshal(d.Skills, &entries) // What is no list assigns nothing, and the lint says so.
	refs := make([]SkillRef, len(entries))
	for i, entry := range entries {
		var text string
		var hosted struct {
			SkillID string `json:"skillId"`
		}
		if json.Unmarshal(entry, &text) == nil {
			name, source, _ := strings.Cut(text, "=")
			refs[i] = SkillRef{Name: strings.TrimSpace(name), Source: strings.TrimSpace(source)}
		} else if json.Unmarshal(entry, &hosted) == nil {
			refs[i] = SkillRef{Name: hosted.SkillID, Hosted: true}
		}
	}
	return refs
}

// SkillSummary is what a model is told of a skill before it loads it.
type SkillSummary struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// SkillState says whether the machine that runs agents has a skill.
type SkillState struct {
	Name    string `json:"name"`
	Status  string `json:"status"` // ready, no_skill, or why it cannot be read.
	Message string `json:"message,omitempty"`
	Hint    string `json:"hint,omitempty"`
}

// SkillQuery names the skills to look at, each as name or name=source.
type SkillQuery struct {
	Names []string `query:"name"`
}

var InspectSkills = Op[SkillQuery, []SkillState]{Method: "GET", Path: "/machineSkills", Scope: ReadAgents, Feature: "skills that are installed on a machine"}

// Skill is one of a server's skills, as the official client reads it.
type Skill struct {
	ID           string `json:"id"` // Its name.
	DisplayName  string `json:"displayName"`
	Description  string `json:"description"`
	Type         string `json:"type"`                   // CUSTOM, as our engine has no skills of its own.
	Instructions string `json:"instructions,omitempty"` // A list leaves them out.
}

// SkillSearch asks for a page of skills.
type SkillSearch struct {
	Query string `query:"query"`
	Type  string `query:"type"`
	Paging
}

// SkillID names a skill.
type SkillID struct {
	Skill string `path:"skill"`
}

// These need the scope that can read a skill anyway, by giving it to an agent.
var (
	ListSkills = Op[SkillSearch, Page[Skill]]{Method: "GET", Path: "/skills", Scope: WriteAgents}
	GetSkill   = Op[SkillID, Skill]{Method: "GET", Path: "/skills/{skill}", Scope: WriteAgents}
)
