package project

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/document"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/people"
	"fruxon/internal/cli/triggers"
	"fruxon/internal/exitcode"
)

// The kinds of file, in the order in which they are applied.
const agentKind, participantKind, triggerKind = "agent", "participant", "trigger"

// kindOf goes by a file's name. One that names no other kind is an agent's.
func kindOf(path string) string {
	name := strings.ToLower(filepath.Base(path))
	stem, extension := strings.TrimSuffix(name, filepath.Ext(name)), filepath.Ext(name)
	for _, kind := range []string{participantKind, triggerKind} {
		if strings.HasSuffix(stem, "."+kind) && slices.Contains([]string{".yaml", ".yml", ".json"}, extension) {
			return kind
		}
	}
	return agentKind
}

func ofKind(sources []source, kind string) []source {
	return slices.DeleteFunc(slices.Clone(sources), func(s source) bool { return kindOf(s.path) != kind })
}

// forGuest leaves a guest the agents alone: participants hold addresses, and triggers have keys.
func forGuest(c *command.Call, sources []source) ([]source, error) {
	agents := ofKind(sources, agentKind)
	if !c.IsGuest() || len(agents) == len(sources) {
		return sources, nil
	}
	const message, hint = "Participant and trigger files are not applied through MCP, as they hold addresses and keys.", "A person can run fruxon apply in a terminal."
	if len(agents) == 0 {
		return nil, exitcode.New(exitcode.Usage, "not_offered", message).WithHint(hint)
	}
	c.Notice(command.Notice{Reason: "not_offered", Message: message, Hint: hint})
	return agents, nil
}

// planNetwork checks the files of participants and triggers, and reports their faults together.
func planNetwork(c *command.Call, sources []source, agents []step) ([]step, error) {
	coming := map[string]api.Body{}
	for _, agent := range agents {
		coming[agent.ID], _ = api.ParseBody(agent.file.Body) // It has been vetted.
	}
	var steps []step
	var faults []lint.Finding
	for _, found := range slices.Concat(ofKind(sources, participantKind), ofKind(sources, triggerKind)) {
		s, err := planFile(c, found.path, coming)
		if exitcode.Is(err, exitcode.Validation) {
			faults = append(faults, findingsOf(found.path, exitcode.From(err))...)
			continue
		} else if err != nil {
			return nil, err
		}
		if at := slices.IndexFunc(steps, func(other step) bool { return other.Kind == s.Kind && other.ID == s.ID }); at >= 0 {
			faults = append(faults, lint.Finding{Code: "duplicate_" + s.Kind, File: s.File, Message: fmt.Sprintf("%s and %s both hold %q.", s.File, steps[at].File, s.ID), Fix: "Give each a name of its own."})
		}
		steps = append(steps, s)
	}
	return steps, lint.Error(faults)
}

// findingsOf lists a failure's findings, each with its file.
func findingsOf(path string, failure *exitcode.Error) []lint.Finding {
	var findings []lint.Finding
	if json.Unmarshal(failure.Details, &findings) == nil && len(findings) > 0 && findings[0].Code != "" && findings[0].File != "" {
		return findings
	}
	finding := lint.Unparsed(path, failure)
	if !strings.HasPrefix(finding.Message, path) {
		finding.Message = path + ": " + finding.Message
	}
	return []lint.Finding{finding}
}

func planFile(c *command.Call, path string, coming map[string]api.Body) (step, error) {
	s := step{Outcome: Outcome{Kind: kindOf(path), File: path, Action: Unchanged}}
	file, err := document.Load(path)
	if err != nil {
		return s, err
	}
	var exists bool
	if s.Kind == triggerKind {
		var planned triggers.Plan
		planned, err = triggers.PlanFile(c, file, coming)
		s.ID, exists, s.Changes = planned.Name, planned.Exists, planned.Changes
		s.do = func(outcome *Outcome) (err error) {
			outcome.WebhookKey, err = planned.CarryOut(c)
			return err
		}
	} else {
		var do func() error
		s.ID, exists, s.Changes, do, err = people.PlanFile(c, file, coming)
		s.do = func(*Outcome) error { return do() }
	}
	if !exists {
		s.Action, s.Changes = Created, nil
	} else if len(s.Changes) > 0 {
		s.Action = Updated
	}
	return s, err
}
