package eval

import (
	"context"
	"path/filepath"
	"strconv"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/api/lint"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/agentfile"
	"fruxon/internal/project/knowledge"
	"fruxon/internal/project/scenario"
)

// subject is what a step asks for: an agent's draft, or its deployed revision.
type subject struct {
	agent string
	draft bool
}

// body is what a variant runs for a subject. It is read once, so that an edit during the eval changes nothing.
type body struct {
	scenario.Version
	file *agentfile.File // Set if it came from one.
}

// madeBySetup reports whether an agent exists only while its scenario runs.
func madeBySetup(agent string) bool { return strings.Contains(agent, "${") }

// readBody finds a variant's body. near is a scenario's file, whose repository git:REF means.
func (e *Eval) readBody(ctx context.Context, choice Choice, of subject, near string) (found body, err error) {
	agent, err := client.Do(ctx, e.Workspace, api.GetAgent, api.AgentRef{Agent: of.agent})
	if err != nil {
		return found, err
	}
	found.Revision = agent.CurrentRevision
	switch spec := choice.Spec; {
	case spec == draftSpec || spec == "" && of.draft:
		found.Version, err = e.Draft(of.agent)
	case spec == deployedSpec || spec == "":
		found.Version, err = e.readRevision(ctx, of.agent, agent.CurrentRevision)
		found.Deployed = choice.Model == nil
	case strings.HasPrefix(spec, revisionPrefix):
		number, _ := strconv.Atoi(strings.TrimPrefix(spec, revisionPrefix)) // Matrix has checked it.
		found.Version, err = e.readRevision(ctx, of.agent, number)
	case strings.HasPrefix(spec, gitPrefix):
		found.file, err = e.commits.agentFile(ctx, filepath.Dir(near), strings.TrimPrefix(spec, gitPrefix), of.agent)
	default:
		found.file, err = agentfile.Load(spec, "")
		if exitcode.HasReason(err, exitcode.ReasonFileNotFound) {
			err = exitcode.From(err).WithHint("A SPEC is deployed, draft, revision:N, git:REF or the path of an agent file.")
		}
	}
	if err == nil && found.file != nil {
		err = e.checkFile(ctx, found.file, agent, choice)
		found.Body = found.file.Body
	}
	if err == nil && choice.Model != nil {
		found.Body, err = withModel(found.Body, *choice.Model)
	}
	if err == nil && !found.Deployed {
		err = lint.Error(lint.Body(found.Body).Errors)
	}
	return found, err
}

func (e *Eval) readRevision(ctx context.Context, agent string, number int) (scenario.Version, error) {
	if number == 0 {
		return scenario.Version{}, exitcode.New(exitcode.Validation, "not_deployed", "%s has no deployed revision.", agent).
			WithHint("Run fruxon apply, or name its file: --variant NAME=FILE")
	}
	revision, err := client.Do(ctx, e.Workspace, api.GetRevision, api.RevisionRef{Agent: agent, Revision: number})
	return scenario.Version{Body: revision.Body, Revision: number}, err
}

// checkFile also gives a persona that names no model the variant's, or else the deployed one.
func (e *Eval) checkFile(ctx context.Context, file *agentfile.File, agent api.Agent, choice Choice) error {
	if err := file.CheckAgent(agent.ID); err != nil {
		return exitcode.From(err).WithHint("Give only the scenarios of that agent.")
	}
	if choice.Model != nil {
		file.FillModel(*choice.Model)
	} else if agent.CurrentRevision > 0 {
		deployed, err := e.readRevision(ctx, agent.ID, agent.CurrentRevision)
		if err != nil {
			return err
		}
		parsed, _ := api.ParseBody(deployed.Body) // A revision always parses.
		file.FillModel(parsed.Definition.Provider)
	}
	return lint.Error(file.Lint().Errors)
}

// storeDocuments gives the workspace those that a file names. Only a body that names their version sees them.
func (e *Eval) storeDocuments(ctx context.Context, agent string, found body) error {
	if found.file == nil {
		return nil
	}
	skipped, err := knowledge.Store(ctx, e.Workspace, agent, found.file)
	e.Skipped(skipped)
	return err
}

// versionOf is scenario.Trial's Version, for one variant and scenario.
func (e *Eval) versionOf(variant int, s *scenario.Scenario) func(context.Context, string, bool) (scenario.Version, error) {
	return func(ctx context.Context, agent string, draft bool) (scenario.Version, error) {
		if !madeBySetup(s.Agent) {
			return e.bodies[variant][subject{agent, draft}].Version, nil
		}
		found, err := e.readBody(ctx, e.Variants[variant], subject{agent, draft}, s.File)
		if err != nil {
			return found.Version, err
		}
		return found.Version, e.storeDocuments(ctx, agent, found)
	}
}

func subjectsOf(s *scenario.Scenario) (all []subject) {
	if madeBySetup(s.Agent) {
		return nil
	}
	deployed, draft := s.Policies()
	if deployed {
		all = append(all, subject{s.Agent, false})
	}
	if draft {
		all = append(all, subject{s.Agent, true})
	}
	return all
}
