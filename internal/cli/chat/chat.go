// Package chat holds the command with which a person talks to an agent at a terminal.
package chat

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/runinput"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

type input struct {
	Agent string `arg:"agent" help:"The agent's id."`
	Draft bool   `flag:"draft" help:"Talk to your draft, with origin TEST, in place of the deployed revision."`
	runinput.Conversing
	runinput.Options
	MessageParam string `flag:"message-param" value:"KEY" help:"The parameter that takes each message. Left out, it is the first text parameter that needs a value."`
}

// Chatted is what a chat came to.
type Chatted struct {
	Agent       string  `json:"agent"`
	SessionID   string  `json:"sessionId,omitempty"`
	Turns       int     `json:"turns"`
	TotalCost   float64 `json:"totalCost"` // USD, of this chat's turns.
	CostUnknown bool    `json:"costUnknown,omitempty"`
	Next        string  `json:"next,omitempty"` // The command that goes on with it.
}

// Commands returns chat.
func Commands() []command.Command {
	return []command.Command{command.Spec[input, Chatted]{
		Path: "chat", Summary: "Talk to an agent at a terminal.", Effect: command.Spends,
		Help: "Each message is a run in one session, and tools really run. Ctrl-C stops a turn, Ctrl-D leaves, " +
			"and /help lists the chat's own commands.",
		Guard: &command.Guard{When: "no person is at a terminal", Bypass: "agents run or agents draft run, with --session"},
		Examples: []command.Example{
			{Command: "fruxon chat assistant", Description: "Talk to the deployed revision"},
			{Command: `fruxon chat assistant --draft --session "$SESSION"`, Description: "Go on with a conversation with your draft"},
		},
		Run: run,
		Text: func(p *render.Printer, chatted Chatted) {
			if chatted.Next != "" {
				p.Line("%s. To go on: %s", chatted.spending(), chatted.Next)
			}
		},
	}}
}

func (c Chatted) spending() string {
	return render.Count(c.Turns, "turn") + ", " + render.Cost(c.TotalCost, c.CostUnknown)
}

// chat is one sitting.
type chat struct {
	input
	call   *command.Call
	screen command.Dialogue
	// request holds what every turn is given, with the session and the files for the next one.
	request    api.RunRequest
	messageKey string
	lastRun    string
	result     Chatted
}

func run(c *command.Call, in input) (Chatted, error) {
	const why = "A chat needs a person at a terminal."
	oneTurn := "agents run"
	if in.Draft {
		oneTurn = "agents draft run"
	}
	bypass := fmt.Sprintf("Send each message with fruxon %s %s -p KEY=TEXT, and pass the first one's session_id to the others as --session.",
		oneTurn, shellescape.Quote(in.Agent))
	if err := c.RequirePerson(why, bypass); err != nil {
		return Chatted{}, err
	}
	ch := &chat{input: in, call: c, result: Chatted{Agent: in.Agent}}
	if err := ch.prepare(); err != nil {
		return Chatted{}, err
	}
	err := c.Converse(why, bypass, ch.converse)
	if ch.result.SessionID = ch.request.SessionID; ch.result.SessionID != "" {
		ch.result.Next = ch.nextCommand()
	}
	return ch.result, command.Verdict(err)
}

// nextCommand repeats no parameter's value, as one may be a secret.
func (ch *chat) nextCommand() string {
	words := []string{"fruxon", "chat", ch.Agent, "--session", ch.request.SessionID}
	if ch.Draft {
		words = append(words, "--draft")
	}
	messageKey := ch.MessageParam
	if len(ch.request.Parameters) > 0 { // Without those, another parameter might be chosen.
		messageKey = ch.messageKey
	}
	options := [][2]string{{"--workspace", ch.call.Workspace}, {"--as", ch.As}, {"--user-id", ch.UserID}, {"--message-param", messageKey}}
	for _, option := range options {
		if option[1] != "" {
			words = append(words, option[:]...)
		}
	}
	return shellescape.QuoteCommand(words)
}

func (ch *chat) converse(screen command.Dialogue) error {
	ch.screen = screen
	body := "the deployed revision"
	if ch.Draft {
		body = "your draft"
	}
	screen.Line("%s %s", screen.Bold(ch.Agent), screen.Dim("· "+body+" · /help lists the commands, and Ctrl-D leaves"))
	for ch.call.Ctx.Err() == nil {
		var line string
		interrupted, err := ch.untilCtrlC(func() (err error) {
			line, err = screen.ReadLine(ch.call.Ctx, "> ")
			return err
		})
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case interrupted:
			ch.remark("Ctrl-D or /exit leaves.")
		case err != nil:
			ch.report(err)
		case ch.take(line):
			return nil
		}
	}
	return exitcode.Cancelled()
}

// take acts on one line, and reports whether it ends the chat.
func (ch *chat) take(line string) (leave bool) {
	switch trimmed := strings.TrimSpace(line); {
	case trimmed == "":
	case trimmed == "/exit" || trimmed == "/quit":
		return true
	case strings.HasPrefix(line, "/") && !strings.HasPrefix(line, "//"):
		_, err := ch.untilCtrlC(func() error { return ch.slashCommand(trimmed) })
		ch.report(err)
	default:
		ch.turn(strings.TrimPrefix(line, "/"))
	}
	return false
}

// untilCtrlC runs work under a context that Ctrl-C, or the end of the command, cancels.
func (ch *chat) untilCtrlC(work func() error) (interrupted bool, err error) {
	whole := ch.call.Ctx
	ctx, release := ch.screen.UntilCtrlC(whole)
	defer release()
	ch.call.Ctx = ctx
	defer func() { ch.call.Ctx = whole }()
	err = work()
	return err != nil && ctx.Err() != nil, err
}

func (ch *chat) remark(text string) { ch.screen.Line("%s", ch.screen.Dim(text)) }

// report shows a failure, if there is one. The chat goes on.
func (ch *chat) report(err error) {
	if err != nil {
		failure := exitcode.From(err)
		ch.screen.Line("%s %s", ch.screen.Bad("Error:"), strings.TrimSpace(failure.Message+"\n"+failure.Hint))
	}
}
