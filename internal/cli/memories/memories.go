// Package memories holds the commands on memories.
package memories

import (
	"cmp"
	"fmt"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

// Commands returns the agents memory group.
func Commands() []command.Command {
	return []command.Command{command.Group{Path: "agents memory", Summary: "Read and erase what an agent remembers."}, listCommand(), subjectsCommand(), getCommand(), forgetCommand()}
}

type agentInput struct {
	Agent string `arg:"agent" help:"The agent's id."`
}

type listInput struct {
	agentInput
	Subject string `flag:"subject" value:"SUBJECT" help:"Only those about this participant, by id or name, or another key of agents memory subjects."`
	Query   string `flag:"query,q" value:"TEXT" help:"Only those with all these words in their title, content or tags."`
	Realm   string `flag:"realm" choices:"PRODUCTION,TEST,SANDBOX" help:"Only those that this kind of run wrote. Left out, every realm."`
	Scope   string `flag:"scope" choices:"SUBJECT,AGENT" help:"Only those of this scope. Our engine has the first."`
	paging.Options
}

func listCommand() command.Command {
	return command.Spec[listInput, []api.Memory]{
		Path: "agents memory list", Summary: "List memories, newest first.", Effect: command.Read,
		Examples: []command.Example{{Command: "fruxon agents memory list assistant --subject tester", Description: "See what your draft runs have remembered"}},
		Run: func(c *command.Call, in listInput) ([]api.Memory, error) {
			return paging.List(c, in.Options, api.ListMemories, func(page api.Paging) api.MemoryQuery {
				return api.MemoryQuery{Agent: in.Agent, Subject: in.Subject, Text: in.Query, Scope: in.Scope, Realm: api.Realm(in.Realm), Paging: page}
			})
		},
		IDs: command.Each(func(memory api.Memory) string { return memory.ID }),
		Text: func(p *render.Printer, memories []api.Memory) {
			p.Table([]string{"id", "subject", "realm", "title", "content"}, command.Each(func(m api.Memory) render.Row {
				return render.Row{m.ID, cmp.Or(m.SubjectName, m.Subject), m.Realm, m.Title, render.Excerpt(m.Content, 60)}
			})(memories))
		},
	}
}

func subjectsCommand() command.Command {
	return command.Spec[agentInput, api.MemorySubjects]{
		Path: "agents memory subjects", Summary: "List whom an agent remembers.", Effect: command.Read,
		Examples: []command.Example{{Command: "fruxon agents memory subjects assistant", Description: "Count the memories of each"}},
		Run: func(c *command.Call, in agentInput) (api.MemorySubjects, error) {
			return command.Do(c, api.ListMemorySubjects, api.AgentRef{Agent: in.Agent})
		},
		IDs: func(counted api.MemorySubjects) []string {
			return command.Each(func(s api.MemorySubject) string { return s.Subject })(counted.Subjects)
		},
		Text: func(p *render.Printer, counted api.MemorySubjects) {
			p.Table([]string{"subject", "name", "memories"}, command.Each(func(s api.MemorySubject) render.Row {
				return render.Row{s.Subject, s.DisplayName, s.Count}
			})(counted.Subjects))
		},
	}
}

type getInput struct {
	agentInput
	Memory string `arg:"memory" help:"The memory's id."`
}

func getCommand() command.Command {
	return command.Spec[getInput, api.Memory]{
		Path: "agents memory get", Summary: "Show one memory.", Effect: command.Read,
		Examples: []command.Example{{Command: `fruxon agents memory get assistant "$MEMORY"`, Description: "Read it in full"}},
		Run: func(c *command.Call, in getInput) (api.Memory, error) {
			return command.Do(c, api.GetMemory, api.MemoryRef{Agent: in.Agent, Memory: in.Memory})
		},
		Text: func(p *render.Printer, m api.Memory) {
			p.Fields("Title", m.Title, "Subject", cmp.Or(m.SubjectName, m.Subject), "Realm", m.Realm, "Tags", strings.Join(m.Tags, ", "), "Written", render.Time(m.ModifiedAt))
			p.Line("\n%s", m.Content)
		},
	}
}

type forgetInput struct {
	agentInput
	Subject string `arg:"subject" help:"A participant's id or name, or another key of agents memory subjects."`
}

func forgetCommand() command.Command {
	return command.Spec[forgetInput, api.Forgotten]{
		Path: "agents memory forget-subject", Summary: "Erase an agent's memories of someone.", Effect: command.Destructive,
		Help:     "It covers every realm of this agent's memory. The same text may remain in runs' records, topics and backups, and with the model's provider.",
		Examples: []command.Example{{Command: "fruxon agents memory forget-subject assistant tester --yes", Description: "Clear what your draft runs have remembered"}},
		Confirm: func(in forgetInput) string {
			return fmt.Sprintf("This erases every memory that %s has of %s, for good.", in.Agent, in.Subject)
		},
		Run: func(c *command.Call, in forgetInput) (api.Forgotten, error) {
			forgotten, err := command.Do(c, api.ForgetSubject, api.Forgetting{Agent: in.Agent, Body: api.SubjectRef{Subject: in.Subject}})
			if err == nil && forgotten.DeletedCount == 0 {
				// A misspelt name must not pass for an erasure.
				if _, unknown := command.Do(c, api.GetParticipant, api.ParticipantRef{Participant: in.Subject}); exitcode.Is(unknown, exitcode.NotFound) && in.Subject != api.Tester {
					return forgotten, exitcode.New(exitcode.NotFound, "subject_not_found", "%q is no participant, and %s has no memories under that name. Nothing was erased.", in.Subject, in.Agent).
						WithHint("fruxon agents memory subjects %s lists whom it remembers.", in.Agent)
				}
				c.Notice(command.Notice{
					Reason: "nothing_remembered", Message: fmt.Sprintf("%s had no memories of %q.", in.Agent, in.Subject),
					Hint: fmt.Sprintf("Check the name against fruxon agents memory subjects %s.", in.Agent),
				})
			}
			return forgotten, err
		},
		Text: func(p *render.Printer, forgotten api.Forgotten) {
			p.Line("Memories erased: %d.", forgotten.DeletedCount)
		},
	}
}
