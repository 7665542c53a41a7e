package scenario

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/document"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/lazy"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/agentfile"
	"fruxon/internal/project/knowledge"
)

// ParticipantSetup makes a participant for the length of a scenario.
type ParticipantSetup struct {
	Ref  string `json:"ref"`
	File string `json:"file,omitempty"` // Its create fields, in place of those here.
	api.ParticipantFields
	Bind json.RawMessage `json:"bind,omitempty"` // false for none, an agent's id, or its roster fields. Left out, it is bound to the tested agent.
}

type binding struct {
	Agent string `json:"agent,omitempty"`
	api.RosterPolicy
}

var reference = lazy.Regexp(`\$\{((?:participant|agent)\.[^.{}]+)\.id\}`)

func (item Setup) ref() string {
	switch {
	case item.Participant != nil && item.Participant.Ref != "":
		return "participant." + item.Participant.Ref
	case item.Agent != nil && item.Agent.Ref != "" && item.Agent.Create != "":
		return "agent." + item.Agent.Ref
	}
	return ""
}

func (s *Scenario) checkSetup(r *lint.Report) {
	var refs []string
	for i, item := range s.Setup {
		switch at := jsontext.Pointer("/setup", i); {
		case item.Asset != nil || item.Seed != nil:
			r.Fail(lint.Unsupported, at, "asset and seed need the hosted service's own client.", "Remove it.")
		case len(keysOf(item)) != 1 || item.ref() == "" || slices.Contains(refs, item.ref()):
			r.Fail(missing, at, "A setup item is one participant or agent, with a ref of its own.", "Write participant: {ref, displayName} or agent: {ref, create}.")
		case item.Participant != nil && strings.HasPrefix(string(item.Participant.Bind), "{"):
			var fields lint.Report
			fields.CheckClosed(item.Participant.Bind, reflect.TypeFor[binding]())
			for _, finding := range fields.Errors {
				r.Fail(finding.Code, at+"/participant/bind"+finding.Pointer, finding.Message, finding.Fix)
			}
		}
		refs = append(refs, item.ref())
	}
	if text := string(jsontext.Of(s)); strings.Contains(text, "${") {
		for _, match := range reference().FindAllStringSubmatch(text, -1) {
			if !slices.Contains(refs, match[1]) {
				r.Fail(invalid, "/setup", fmt.Sprintf("%s names nothing in setup.", match[0]), "Add it there, with that ref.")
			}
		}
	}
}

// fixtures is what a scenario's setup has made.
type fixtures struct {
	workspace *client.Client
	guarded   bool
	folder    string
	refs      map[string]string
	undo      []func(context.Context) error
}

// filled returns a copy of value with the references replaced that are known so far.
func filled[T any](f *fixtures, value T) (copied T, err error) {
	err = json.Unmarshal(jsontext.MapStrings(jsontext.Of(value), func(text string) string {
		return reference().ReplaceAllStringFunc(text, func(found string) string { return cmp.Or(f.refs[found[2:len(found)-1]], found) })
	}), &copied)
	return copied, err
}

// setUp returns what it made, also when it fails, and the scenario with its references filled in.
func (s *Scenario) setUp(ctx context.Context, workspace *client.Client, guarded bool) (*fixtures, *Scenario, error) {
	f := &fixtures{workspace: workspace, guarded: guarded, folder: filepath.Dir(s.File), refs: map[string]string{}}
	if len(s.Setup) == 0 {
		return f, s, nil
	}
	// Agents come first, as a participant may stand for one or be bound to one.
	items := slices.Clone(s.Setup)
	slices.SortStableFunc(items, func(a, b Setup) int { return strings.Compare(a.ref()[:1], b.ref()[:1]) })
	for _, item := range items {
		item, err := filled(f, item)
		if err == nil && item.Agent != nil {
			f.refs[item.ref()+".id"], err = f.addAgent(ctx, *item.Agent)
		} else if err == nil {
			tested, _ := filled(f, s.Agent) // A string always decodes.
			f.refs[item.ref()+".id"], err = f.addParticipant(ctx, *item.Participant, tested)
		}
		if err != nil {
			return f, s, err
		}
	}
	ready, err := s.withReferences(f)
	return f, ready, err
}

// withReferences fills in references before a case's values, which stay text even if they look like one.
func (s *Scenario) withReferences(f *fixtures) (*Scenario, error) {
	ready, written := *s, s.script()
	if s.row != nil {
		written = s.row.template
	}
	script, err := filled(f, written)
	if s.row != nil {
		script = (&filler{row: s.row.Row}).script(script)
	}
	ready.setScript(script)
	ready.refs = f.refs
	ready.Agent, _ = filled(f, s.Agent) // A string always decodes.
	return &ready, err
}

// load reads a file of the scenario's project, and no other.
func (f *fixtures) load(path string) (string, []byte, error) {
	return agentfile.ReadBeside(f.folder, path)
}

func (f *fixtures) loadAgent(path string) (*agentfile.File, error) {
	name, data, err := f.load(path)
	if err != nil {
		return nil, err
	}
	return agentfile.Parse(name, data, "")
}

func (f *fixtures) addAgent(ctx context.Context, setup AgentSetup) (string, error) {
	file, err := f.loadAgent(setup.Create)
	if err != nil {
		return "", err
	}
	agent, err := client.CreateAgent(ctx, f.workspace, api.NewAgent{ID: file.ID, AgentChanges: api.AgentChanges{DisplayName: file.DisplayName, Description: file.Description, Tags: file.Tags}})
	if err != nil {
		return "", err
	}
	f.undo = append(f.undo, func(ctx context.Context) error {
		_, err := client.Do(ctx, f.workspace, api.DeleteAgent, api.AgentRef{Agent: agent.ID})
		return err
	})
	if setup.Revision != "" {
		file, err = f.loadAgent(setup.Revision)
	}
	base := api.RevisionRef{Agent: agent.ID}
	if err == nil {
		_, err = knowledge.Store(ctx, f.workspace, agent.ID, file)
	}
	if err == nil && string(file.Body) != "{}" {
		var revision api.Revision
		revision, err = client.Do(ctx, f.workspace, api.CreateRevision, api.AgentPayload[json.RawMessage]{Agent: agent.ID, Body: file.Body})
		base.Revision = revision.AgentRevision
	}
	if err != nil || setup.Draft == "" {
		return agent.ID, err
	}
	if file, err = f.loadAgent(setup.Draft); err == nil {
		_, err = knowledge.Store(ctx, f.workspace, agent.ID, file)
	}
	if err == nil {
		_, err = client.Do(ctx, f.workspace, api.PutDraft, api.DraftPayload[json.RawMessage]{DraftRef: api.DraftRef{RevisionRef: base}, Body: file.Body})
	}
	return agent.ID, err
}

func (f *fixtures) addParticipant(ctx context.Context, setup ParticipantSetup, tested string) (string, error) {
	if setup.File != "" {
		name, data, err := f.load(setup.File)
		if err != nil {
			return "", err
		}
		source, err := document.Parse(name, data)
		if err == nil {
			err = source.Decode(&setup.ParticipantFields)
		}
		if err != nil {
			return "", err
		}
	}
	if f.guarded && len(setup.Addresses) > 0 {
		return "", exitcode.New(exitcode.Validation, "not_offered", "Here a scenario cannot give the participant %s an address.", setup.Ref).WithHint("Remove its addresses, or run it in a terminal.")
	}
	setup.DisplayName = cmp.Or(setup.DisplayName, &setup.Ref)
	made, err := client.Do(ctx, f.workspace, api.CreateParticipant, api.Payload[api.ParticipantRequest]{Body: api.ParticipantRequest{ParticipantFields: setup.ParticipantFields}})
	if err != nil {
		return "", err
	}
	f.undo = append(f.undo, func(ctx context.Context) error {
		_, err := client.Do(ctx, f.workspace, api.DeleteParticipant, api.ParticipantRef{Participant: made.ID})
		return err
	})
	var wanted binding
	// bind is one or the other, or true.
	_, _ = json.Unmarshal(setup.Bind, &wanted), json.Unmarshal(setup.Bind, &wanted.Agent)
	if string(setup.Bind) == "false" {
		return made.ID, nil
	}
	place := api.BindingPayload{BindingRef: api.BindingRef{Participant: made.ID, Agent: cmp.Or(wanted.Agent, tested)}}
	if _, err = client.Do(ctx, f.workspace, api.BindParticipant, place); err == nil && len(keysOf(wanted.RosterPolicy)) > 0 {
		place.Body = wanted.RosterPolicy
		_, err = client.Do(ctx, f.workspace, api.SetRosterPolicy, place)
	}
	return made.ID, err
}

func (f *fixtures) remove(ctx context.Context) (problems []string) {
	for _, undo := range slices.Backward(f.undo) {
		if err := undo(ctx); err != nil && !exitcode.Is(err, exitcode.NotFound) {
			problems = append(problems, err.Error())
		}
	}
	return problems
}
