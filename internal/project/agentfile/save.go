package agentfile

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
)

// IsAgentFile reports whether a name is one that fruxon apply looks for.
func IsAgentFile(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return slices.ContainsFunc([]string{".agent.yaml", ".agent.yml", ".agent.json", ".agent.md"}, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// IdentityOf gives the keys that stand beside an agent's body.
func IdentityOf(agent api.Agent) Identity {
	identity := Identity{ID: agent.ID, DisplayName: &agent.DisplayName, Description: &agent.Description, Tags: append([]string{}, agent.Tags...)}
	if agent.RespondTo != "" {
		identity.RespondTo = &agent.RespondTo
	}
	return identity
}

// Matches reports whether the agent has every value that the identity states.
func (i Identity) Matches(agent api.Agent) bool {
	return (i.DisplayName == nil || *i.DisplayName == agent.DisplayName) && (i.Description == nil || *i.Description == agent.Description) &&
		(i.Tags == nil || slices.Equal(i.Tags, agent.Tags)) && (i.RespondTo == nil || i.audience() == agent.RespondTo)
}

func (i Identity) audience() string {
	spelt, _ := api.ParseRespondTo(*cmp.Or(i.RespondTo, new(api.OwnerOnly))) // The lint reports one that does not parse.
	return spelt
}

// Describes reports whether an agent made from the identity alone would be this one.
func (i Identity) Describes(agent api.Agent) bool {
	return i.ID == agent.ID && *cmp.Or(i.DisplayName, &i.ID) == agent.DisplayName && *cmp.Or(i.Description, new("")) == agent.Description &&
		slices.Equal(i.Tags, agent.Tags) && i.audience() == cmp.Or(agent.RespondTo, api.OwnerOnly)
}

// Compose puts an identity's keys before a body's.
func Compose(identity Identity, body json.RawMessage) (jsontext.Object, error) {
	var head, rest jsontext.Object
	if err := json.Unmarshal(jsontext.Of(identity), &head); err != nil {
		return nil, err
	}
	err := json.Unmarshal(body, &rest)
	return append(head, rest.Without(outsideBody...)...), err
}

// Save writes a body to a file, with whatever identity states. A file that is
// there keeps its other identity keys, its comments and its prompt files.
func Save(path string, identity Identity, body json.RawMessage) error {
	if IsPersona(path) {
		return savePersona(path, body)
	}
	content, err := Compose(identity, forFile(path, body))
	if err != nil {
		return err
	}
	var before []byte
	if old, err := Load(path, ""); err == nil {
		for _, member := range slices.Backward(only(old.keys, outsideBody)) {
			if content.Get(member.Key) == nil {
				content = append(jsontext.Object{member}, content...)
			}
		}
		if content, err = old.savePrompts(content); err != nil || jsontext.Equal(jsontext.Of(old.keys), jsontext.Of(content)) {
			return err
		}
		before, _ = document.ReadFile(path) // Without it, only the comments are lost.
	}
	encoded, err := document.Rewrite(path, before, jsontext.Of(content))
	if err != nil {
		return err
	}
	return document.WriteFile(path, encoded)
}

// savePrompts moves each prompt that the old file kept apart into that same file.
func (f *File) savePrompts(content jsontext.Object) (jsontext.Object, error) {
	var definition jsontext.Object
	_ = json.Unmarshal(content.Get("definition"), &definition) // With none, there is no prompt to move.
	for key, path := range f.prompts {
		var prompt api.Prompt
		// Reading it shows that the path, through any links, stays in the project.
		old, err := f.readPrompt(path)
		if err != nil || json.Unmarshal(definition.Get(key), &prompt) != nil || strings.Contains(prompt.Template, "\r\n") || strings.TrimSpace(prompt.Template) == "" {
			continue
		}
		if old != prompt.Template {
			if err := document.WriteFile(f.promptPath(path), []byte(prompt.Template)); err != nil {
				return nil, err
			}
		}
		definition = definition.With(key, jsontext.Of(map[string]string{"file": path}))
		content = content.With("definition", jsontext.Of(definition))
	}
	return content, nil
}
