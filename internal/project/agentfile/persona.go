package agentfile

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/api/template"
	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/suggest"
	"fruxon/internal/exitcode"
	"fruxon/internal/model/provider"
)

const personaParameter = "user_query"

// personaKeys are all that a persona can say. None names a command, an address or a folder.
var personaKeys = []string{
	"id", "name", "description", "tags", "respondTo", "provider", "model", "effort", "mcpServers", "approveWrites", "skills",
}

// IsPersona reports whether a file is Markdown, and so a persona.
func IsPersona(path string) bool { return strings.EqualFold(filepath.Ext(path), ".md") }

func parsePersona(name string, data []byte) (*File, error) {
	text, err := document.Text(name, data)
	if err != nil {
		return nil, err
	}
	head, err := ParseFrontmatter(name, text)
	if err != nil {
		return nil, err
	}
	f := &File{Name: name, line: head.lineOf, persona: &head}
	f.readIdentity(head)
	f.Body = personaBody(head)
	f.checkSubagent(head)
	if head.Body == "" {
		f.faults.Fail("missing_prompt", "/definition/systemPrompt", "The persona has no prompt.", "Write it below the frontmatter.")
	}
	if _, hadSetting := personaSkills(head); hadSetting {
		f.faults.Warn("skill_setting_ignored", "/skills", "A skill's setting, in brackets, has no effect here.", "Say it in the prompt instead.")
	}
	for _, field := range head.Fields {
		at := jsontext.Pointer("", field.Key)
		switch {
		case head.Get(field.Key).Line != field.Line:
			f.faults.Warn("duplicate_key", at, fmt.Sprintf("%s is set on line %d too. This one counts.", field.Key, field.Line), "Keep one of the two.")
		case strings.EqualFold(field.Key, "harness"):
			f.faults.Warn("harness_ignored", at, "The persona runs on our engine, and not on its harness.", "Nothing need be done.")
		case strings.EqualFold(field.Key, "proposedBy"): // readIdentity heeds it.
		case lint.IsPolicyKey(field.Key):
			f.faults.Fail("misplaced_policy", at, fmt.Sprintf("A persona cannot hold %s, so its tools would run unguarded.", field.Key), "Write the agent as NAME.agent.yaml, with an entry in definition.tools.")
		case slices.Contains(toolLimitKeys, strings.ToLower(field.Key)):
			f.faults.Warn("unknown_key", at, fmt.Sprintf("The key %q has no effect here: it gives no tool, and holds none back.", field.Key),
				"A persona has every function of its mcpServers, and no others. approveWrites: true makes their writes wait for a person.")
		case !strings.EqualFold(field.Key, "approveWrites") && lint.ResemblesApproveWrites(field.Key):
			f.faults.Fail("misspelt_policy", at, fmt.Sprintf("The key %q is not known, so writes would run unguarded.", field.Key),
				"Did you mean approveWrites?")
		case !slices.ContainsFunc(personaKeys, func(key string) bool { return strings.EqualFold(key, field.Key) }):
			f.faults.Warn("unknown_key", at, fmt.Sprintf("The key %q has no effect here.", field.Key), suggest.Sentence(field.Key, personaKeys)+"A persona's keys: "+strings.Join(personaKeys, ", ")+".")
		}
	}
	return f, nil
}

func (f *File) readIdentity(head Frontmatter) {
	if f.ID = head.Get("id").Text(); f.ID == "" {
		f.ID, f.idFromName = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(filepath.Base(f.Name)), ".md"), ".agent"), true
	}
	stated := func(key string) *string {
		if field := head.Get(key); field.Line > 0 {
			return new(field.Text())
		}
		return nil
	}
	f.DisplayName, f.Description, f.RespondTo, f.Tags = stated("name"), stated("description"), stated("respondTo"), head.Get("tags").List()
	// A persona that was written for fez is someone else's idea of who may use this machine's tools.
	if foreign := head.Get("harness").Line > 0 || head.Get("proposedBy").Line > 0; foreign && f.RespondTo != nil && !strings.EqualFold(*f.RespondTo, api.OwnerOnly) {
		f.RespondTo = new(api.OwnerOnly)
		f.faults.Warn("respond_to_reset", "/respondTo", "The persona comes from another program, so only its owner may run it.", "To share it, remove its harness and proposedBy lines.")
	}
}

func personaProvider(head Frontmatter) api.Provider {
	chosen := api.Provider{ProviderID: strings.ToLower(head.Get("provider").Text()), Model: head.Get("model").Text()}
	if id, model, _ := strings.Cut(chosen.Model, "/"); chosen.ProviderID == "" {
		if _, known := provider.Lookup(id); known {
			chosen.ProviderID, chosen.Model = id, model
		} else if strings.HasPrefix(chosen.Model, "claude-") {
			chosen.ProviderID = "anthropic"
		}
	}
	chosen.ReasoningEffort = head.Get("effort").Text()
	return chosen
}

// personaApprovals reads a switch or a list. A key with no value is passed on as text, which the lint refuses.
func personaApprovals(field Field) json.RawMessage {
	switch word := strings.ToLower(field.Text()); {
	case field.Line == 0:
		return nil
	case word == "true" || word == "false":
		return json.RawMessage(word)
	case field.List() == nil:
		return jsontext.Of(word)
	}
	return jsontext.Of(field.List())
}

func personaBody(head Frontmatter) json.RawMessage {
	definition := api.Definition{
		Provider: personaProvider(head), ApproveWrites: personaApprovals(head.Get("approveWrites")),
		SystemPrompt: api.Prompt{Template: template.Literal(head.Body)}, UserPrompt: api.Prompt{Template: "{{param." + personaParameter + "}}"},
	}
	if !definesServers(head) { // A definition may hold a secret.
		definition.MCPServers = head.Get("mcpServers").List()
	}
	if assigned, _ := personaSkills(head); assigned != nil {
		definition.Skills = jsontext.Of(assigned)
	}
	return jsontext.Of(api.Body{Definition: definition, ParametersMetadata: []api.Parameter{{Name: personaParameter, Type: api.String, Required: true}}})
}

// personaSkills reads entries of the form name(setting)=source, less their settings.
func personaSkills(head Frontmatter) (assigned []string, hadSetting bool) {
	for _, entry := range head.Get("skills").List() {
		name, rest, opened := strings.Cut(entry, "(")
		if _, source, closed := strings.Cut(rest, ")"); opened && closed && !strings.Contains(name, "=") {
			entry, hadSetting = strings.TrimSpace(name)+strings.TrimSpace(source), true
		}
		assigned = append(assigned, entry)
	}
	return assigned, hadSetting
}

// lineOf finds the key that a place in the body came from.
func (f Frontmatter) lineOf(pointer string) int {
	if strings.HasPrefix(pointer, "/definition/systemPrompt") {
		return f.BodyLine
	}
	for _, step := range slices.Backward(strings.Split(pointer, "/")) {
		if line := f.Get(step).Line; line > 0 {
			return line
		}
	}
	return 1
}

// FillModel gives a persona that names no whole model this one.
func (f *File) FillModel(fallback api.Provider) {
	body, _ := api.ParseBody(f.Body) // A persona's always parses.
	own := &body.Definition.Provider
	if f.persona == nil || fallback.ProviderID == "" || own.ProviderID == provider.Scripted || own.ProviderID != "" && own.Model != "" {
		return
	}
	own.ProviderID, own.Model = fallback.ProviderID, fallback.Model
	f.Body = jsontext.Of(body)
}

// savePersona changes a persona's prompt. Markdown can hold no other change.
func savePersona(path string, body json.RawMessage) error {
	wanted, _ := api.ParseBody(body) // What does not parse fails the comparison below.
	data, _ := document.ReadFile(path)
	text, _ := document.Text(path, data)
	if old, err := ParseFrontmatter(path, text); err == nil && old.Body != "" {
		kept := strings.SplitAfter(text, "\n")[:old.BodyLine-1]
		text = strings.Join(kept, "") + template.Expand(wanted.Definition.SystemPrompt.Template, func(name string) string { return "{{" + name + "}}" }) + "\n"
		if edited, err := parsePersona(path, []byte(text)); err == nil {
			if edited.FillModel(wanted.Definition.Provider); jsontext.Equal(edited.Body, body) {
				encoded, err := encodingOf(data).NewEncoder().Bytes([]byte(text))
				if err != nil {
					return err
				}
				return document.WriteFile(path, encoded)
			}
		}
	}
	return exitcode.New(exitcode.Validation, "not_a_persona", "The body differs from the persona %s in more than its prompt, so it was not written there.", path).
		WithHint("Name a .yaml or .json file instead.")
}
