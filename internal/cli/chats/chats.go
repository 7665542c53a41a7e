// Package chats holds the commands on the caller's sessions of draft runs.
package chats

import (
	"fmt"
	"strconv"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/cli/render"
)

// Commands returns the agents tests group.
func Commands() []command.Command {
	return []command.Command{
		command.Group{Path: "agents tests", Summary: "Look at your test chats: the sessions of your draft runs."},
		listCommand(), showCommand(), costCommand(), watchCommand(), deleteCommand(),
	}
}

type agentInput struct {
	Agent string `arg:"agent" help:"The agent's id."`
}

type listInput struct {
	agentInput
	paging.Options
}

func listCommand() command.Command {
	return command.Spec[listInput, []api.Chat]{
		Path: "agents tests list", Summary: "List your test chats.", Effect: command.Read,
		Examples: []command.Example{{Command: "fruxon agents tests list assistant", Description: "Find a session to go on with"}},
		Run: func(c *command.Call, in listInput) ([]api.Chat, error) {
			return paging.List(c, in.Options, api.ListChats, func(page api.Paging) api.AgentPage { return api.AgentPage{Agent: in.Agent, Paging: page} })
		},
		IDs: command.Each(func(chat api.Chat) string { return chat.ID }),
		Text: func(p *render.Printer, chats []api.Chat) {
			p.Table([]string{"id", "messages", "last used", "name"}, command.Each(func(chat api.Chat) render.Row {
				return render.Row{chat.ID, chat.MessagesCount, render.Time(chat.LastMessageCreatedAt), chat.Name}
			})(chats))
		},
	}
}

type chatInput struct {
	agentInput
	Chat string `arg:"session-id" help:"The chat's id, which is its runs' session_id."`
}

type showInput struct {
	chatInput
	paging.Options
}

func showCommand() command.Command {
	return command.Spec[showInput, []api.ChatMessage]{
		Path: "agents tests show", Summary: "Show a test chat's messages.", Effect: command.Read,
		Examples: []command.Example{{Command: `fruxon agents tests show assistant "$SESSION"`, Description: "Read the conversation"}},
		Run: func(c *command.Call, in showInput) ([]api.ChatMessage, error) {
			return paging.List(c, in.Options, api.ChatMessages, func(page api.Paging) api.ChatRef { return api.ChatRef{Agent: in.Agent, Chat: in.Chat, Paging: page} })
		},
		Text: func(p *render.Printer, messages []api.ChatMessage) {
			for _, message := range messages {
				p.Line("%s %s\n%s\n", p.Bold(message.From), p.Dim(render.Time(message.CreatedAt)), message.Message)
			}
		},
	}
}

type costInput struct {
	agentInput
	Revision *int `flag:"revision,r" min:"0" help:"Only runs on this revision."`
}

func costCommand() command.Command {
	return command.Spec[costInput, api.CostTotal]{
		Path: "agents tests cost", Summary: "Add up what test runs cost.", Effect: command.Read,
		Examples: []command.Example{{Command: "fruxon agents tests cost assistant", Description: "See what testing has cost"}},
		Run: func(c *command.Call, in costInput) (api.CostTotal, error) {
			query := api.CostQuery{Agent: in.Agent, Revision: api.AllRevisions, Origin: api.Test}
			if in.Revision != nil {
				query.Revision = strconv.Itoa(*in.Revision)
			}
			return command.Do(c, api.GetCost, query)
		},
		Text: func(p *render.Printer, total api.CostTotal) {
			p.Fields("Runs", total.ExecutionCount, "Tokens", fmt.Sprintf("%d in, %d out", total.InputTokens, total.OutputTokens), "Cost", render.Cost(total.TotalCost, total.CostUnknown))
		},
	}
}

func deleteCommand() command.Command {
	return command.Spec[chatInput, command.Deleted]{
		Path: "agents tests delete", Summary: "Delete a test chat.", Effect: command.Destructive, IDs: command.Deleted.IDs, Text: command.PrintDeleted,
		Help:     "No later run sees its history. Its runs keep their records, traces and cost.",
		Examples: []command.Example{{Command: `fruxon agents tests delete assistant "$SESSION" --yes`, Description: "Forget a conversation"}},
		Confirm: func(in chatInput) string {
			return fmt.Sprintf("This deletes your test chat %s with %s.", in.Chat, in.Agent)
		},
		Run: func(c *command.Call, in chatInput) (command.Deleted, error) {
			_, err := command.Do(c, api.DeleteChat, api.ChatRef{Agent: in.Agent, Chat: in.Chat})
			return command.Deleted{ID: in.Chat, Deleted: true}, err
		},
	}
}
