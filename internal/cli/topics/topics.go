// Package topics holds the commands on an agent's conversations.
package topics

import (
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/cli/render"
)

// Commands returns the agents topics group.
func Commands() []command.Command {
	return []command.Command{command.Group{Path: "agents topics", Summary: "Read an agent's conversations."}, listCommand(), getCommand(), messagesCommand()}
}

type listInput struct {
	Agent       string `arg:"agent" help:"The agent's id."`
	Participant string `flag:"participant" value:"ID" help:"Only those with this participant."`
	State       string `flag:"state" choices:"ACTIVE,IDLE,RESOLVED,EXPIRED,ABANDONED" help:"Only those in this state. Our engine has the first two."`
	paging.Options
}

func printTopics(p *render.Printer, topics []api.Topic) {
	p.Table([]string{"id", "participant", "state", "last active", "goal"}, command.Each(func(t api.Topic) render.Row {
		return render.Row{t.ID, t.ParticipantID, t.State, render.Time(t.LastActivityAt), t.Goal}
	})(topics))
}

func listCommand() command.Command {
	return command.Spec[listInput, []api.Topic]{
		Path: "agents topics list", Summary: "List conversations.", Effect: command.Read, Text: printTopics,
		Examples: []command.Example{{Command: "fruxon agents topics list assistant", Description: "Find a conversation"}},
		Run: func(c *command.Call, in listInput) ([]api.Topic, error) {
			return paging.List(c, in.Options, api.ListTopics, func(page api.Paging) api.TopicQuery {
				return api.TopicQuery{Agent: in.Agent, Participant: in.Participant, State: in.State, Paging: page}
			})
		},
		IDs: command.Each(func(topic api.Topic) string { return topic.ID }),
	}
}

type topicInput struct {
	Agent string `arg:"agent" help:"The agent's id."`
	Topic string `arg:"topic" help:"The topic's id."`
}

func getCommand() command.Command {
	return command.Spec[topicInput, api.Topic]{
		Path: "agents topics get", Summary: "Show one conversation.", Effect: command.Read,
		Examples: []command.Example{{Command: `fruxon agents topics get assistant "$TOPIC"`, Description: "See whom it is with"}},
		Run: func(c *command.Call, in topicInput) (api.Topic, error) {
			return command.Do(c, api.GetTopic, api.TopicRef{Agent: in.Agent, Topic: in.Topic})
		},
		Text: func(p *render.Printer, topic api.Topic) { printTopics(p, []api.Topic{topic}) },
	}
}

type messagesInput struct {
	topicInput
	paging.Options
}

func messagesCommand() command.Command {
	return command.Spec[messagesInput, []api.Message]{
		Path: "agents topics messages", Summary: "List a conversation's messages.", Effect: command.Read,
		Examples: []command.Example{{Command: `fruxon agents topics messages assistant "$TOPIC"`, Description: "Find the reply to fork from"}},
		Run: func(c *command.Call, in messagesInput) ([]api.Message, error) {
			return paging.List(c, in.Options, api.TopicMessages, func(page api.Paging) api.TopicRef {
				return api.TopicRef{Agent: in.Agent, Topic: in.Topic, Paging: page}
			})
		},
		IDs: command.Each(func(message api.Message) string { return string(message.ID) }),
		Text: func(p *render.Printer, messages []api.Message) {
			for _, message := range slices.Backward(messages) {
				p.Line("%s %s\n%s\n", p.Bold(message.Role), p.Dim(string(message.ID)+" · "+render.Time(message.CreatedAt)), message.Content)
			}
		},
	}
}
