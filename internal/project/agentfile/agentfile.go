// Package agentfile reads and writes agents as files: a body, perhaps with the
// agent's identity beside it, and its prompts in files of their own.
package agentfile

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

// Identity is the part of an agent file that is not its body.
type Identity struct {
	ID          string   `json:"id,omitempty"` // The agent's id. fruxon apply needs it.
	DisplayName *string  `json:"displayName,omitempty"`
	Description *string  `json:"description,omitempty"`
	Tags        []string `json:"tags,omitzero"`
	RespondTo   *string  `json:"respondTo,omitempty"` // Who may run it: owner, anyone, or allowlist:USER,USER.
}

// Shape is what an agent file holds, for its schema. A prompt may also be
// {"file": PATH}, with a path from the agent file's folder.
type Shape struct {
	Schema string `json:"$schema,omitempty"` // For editors; it is not stored.
	Identity
	api.Body
}

var outsideBody = []string{"$schema", "id", "displayName", "description", "tags", "respondTo"}

// File is an agent file, a persona, or a bare body.
type File struct {
	Name string
	Identity
	Body json.RawMessage // With the text of each prompt file in its place.
	// Knowledge is nil unless the definition names documents.
	Knowledge *Knowledge

	line       func(pointer string) int
	persona    *Frontmatter
	idFromName bool
	keys       jsontext.Object
	project    string
	prompts    map[string]string // The path of each prompt that is a file, by its key.
	faults     lint.Report
}

// Load reads a file. project is the folder that prompt files must stay in, or
// "" for the one that ProjectOf gives.
func Load(path, project string) (*File, error) {
	data, err := document.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data, project)
}

// Parse is Load for a file that has been read.
func Parse(name string, data []byte, project string) (*File, error) {
	if IsPersona(name) {
		return parsePersona(name, data)
	}
	source, err := document.Parse(name, data)
	if err != nil {
		return nil, err
	}
	keys, err := source.Object()
	if err != nil {
		return nil, err
	}
	f := &File{Name: source.Name, line: source.Line, keys: keys, project: project, prompts: map[string]string{}}
	f.faults.CheckTypes(jsontext.Of(only(keys, outsideBody[1:])), reflect.TypeFor[Identity]())
	_ = json.Unmarshal(source.JSON, &f.Identity) // CheckTypes has noted what does not fit.
	f.Body = jsontext.Of(f.readKnowledge(f.inlinePrompts(api.StripRevisionHead(keys.Without(outsideBody...)))))
	f.faults.CheckBlankGates(f.Body, source.Blank)
	return f, nil
}

func only(keys jsontext.Object, names []string) jsontext.Object {
	return slices.DeleteFunc(slices.Clone(keys), func(member jsontext.Member) bool { return !slices.Contains(names, member.Key) })
}

// Lint returns every finding on the file, with its line.
func (f *File) Lint() lint.Report {
	report := lint.Body(f.Body)
	if report.Add(f.faults); f.RespondTo != nil {
		if _, err := api.ParseRespondTo(*f.RespondTo); err != nil {
			report.Fail("invalid_respond_to", "/respondTo", err.Error(), exitcode.From(err).Hint)
		}
	}
	for i, finding := range report.Errors {
		if f.persona != nil && strings.HasPrefix(finding.Code, "missing_provider") {
			report.Errors[i].Fix = "Add provider: and model: to the frontmatter, or pass --model PROVIDER/MODEL."
		}
	}
	f.Locate(&report)
	return report
}

// Locate gives findings on the body their place in the file.
func (f *File) Locate(report *lint.Report) { report.Locate(f.Name, f.line) }

// Storable fails for what cannot even be a draft, which may be unfinished.
func (f *File) Storable() error {
	return lint.Error(slices.DeleteFunc(f.Lint().Errors, func(finding lint.Finding) bool {
		return !finding.Unstorable() && finding.Code != promptUnreadable && finding.Code != knowledgeUnreadable
	}))
}

// CheckAgent keeps one agent's file from being saved over another.
func (f *File) CheckAgent(agent string) error {
	if f.ID == "" || f.ID == agent || f.idFromName {
		return nil
	}
	return exitcode.New(exitcode.Validation, "id_mismatch", "%s is the file of the agent %q, not of %q.", f.Name, f.ID, agent).
		WithHint("Name that agent, or change the file's id.")
}
