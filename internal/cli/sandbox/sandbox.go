// Package sandbox holds the commands that try an agent out with its channel sends blocked.
package sandbox

import (
	"cmp"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

// Commands returns the agents sandbox group.
func Commands() []command.Command {
	return []command.Command{
		command.Group{Path: "agents sandbox", Summary: "Talk to an agent, with its sends blocked and its memory off."},
		openCommand(), turnCommand(), fireCommand(), streamCommand(), answerCommand(), draftCommand(), forkCommand(), closeCommand(),
	}
}

type sessionInput struct {
	Session string `arg:"session" help:"The sandbox's sessionId."`
}

type openInput struct {
	Agent      string `arg:"agent" help:"The agent's id."`
	KeepMemory bool   `flag:"keep-memory" help:"Keep what the agent memorises, in a realm that only sandboxes see."`
}

func sandboxID(sandbox api.Sandbox) []string { return []string{sandbox.SessionID} }

func printSandbox(p *render.Printer, sandbox api.Sandbox) {
	p.Fields("Session", sandbox.SessionID, "Agent", sandbox.AgentID, "Status", sandbox.Status)
}

func openCommand() command.Command {
	return command.Spec[openInput, api.Sandbox]{
		Path: "agents sandbox open", Summary: "Open a sandbox session.", Effect: command.Write, IDs: sandboxID, Text: printSandbox,
		Help:     "Channel sends are blocked, memory writes are dropped, and every consult waits for you. Tools really run, unless a turn has --confirm-writes.",
		Examples: []command.Example{{Command: "fruxon agents sandbox open assistant -o id", Description: "Get a session id"}},
		Run: func(c *command.Call, in openInput) (api.Sandbox, error) {
			return command.Do(c, api.OpenSandbox, api.Payload[api.NewSandbox]{Body: api.NewSandbox{AgentID: in.Agent, DeliveryMode: "SANDBOX", KeepMemory: in.KeepMemory}})
		},
	}
}

func closeCommand() command.Command {
	return command.Spec[sessionInput, api.Sandbox]{
		Path: "agents sandbox close", Summary: "Close a session.", Effect: command.Write, IDs: sandboxID, Text: printSandbox,
		Examples: []command.Example{{Command: `fruxon agents sandbox close "$SANDBOX"`, Description: "Finish with it"}},
		Run: func(c *command.Call, in sessionInput) (api.Sandbox, error) {
			return command.Do(c, api.CloseSandbox, api.SandboxRef(in))
		},
	}
}

func draftCommand() command.Command {
	return command.Spec[sessionInput, api.SandboxDraft]{
		Path: "agents sandbox draft", Summary: "Say which draft --draft would run.", Effect: command.Read,
		Help:     "It is the one that you changed last. Without one, a turn with --draft is exit 12.",
		Examples: []command.Example{{Command: `fruxon agents sandbox draft "$SANDBOX"`, Description: "Check hasDraft and onCurrentRevision"}},
		Run: func(c *command.Call, in sessionInput) (api.SandboxDraft, error) {
			return command.Do(c, api.GetSandboxDraft, api.SandboxDraftQuery{Session: in.Session})
		},
	}
}

type answerInput struct {
	sessionInput
	Operation  string `arg:"operation-id" help:"The operationId of a pending_consult frame."`
	Text       string `flag:"text" value:"TEXT" help:"The advisor's answer, or the reason for declining."`
	Decline    bool   `flag:"decline" help:"The advisor will not answer."`
	RunAdvisor bool   `flag:"run-advisor" help:"Let the advisor, if it is an agent, really answer."`
}

// Answered says that a consult was settled.
type Answered struct {
	Status      string `json:"status"`
	Session     string `json:"session"`
	OperationID string `json:"operationId"`
}

func answerCommand() command.Command {
	return command.Spec[answerInput, Answered]{
		Path: "agents sandbox answer", Summary: "Settle a consult, and resume the turn.", Effect: command.Spends,
		Guard:    &command.Guard{When: "--run-advisor is given", Bypass: "--yes"},
		Examples: []command.Example{{Command: `fruxon agents sandbox answer "$SANDBOX" "$CONSULT" --text "Go ahead."`, Description: "Answer as the advisor, then stream again"}},
		Run:      answer,
		Text: func(p *render.Printer, a Answered) {
			p.Line("Answered. Next: fruxon agents sandbox stream %s", a.Session)
		},
	}
}

func answer(c *command.Call, in answerInput) (Answered, error) {
	if answers := in.Decline || strings.TrimSpace(in.Text) != ""; answers == in.RunAdvisor {
		return Answered{}, exitcode.New(exitcode.Validation, "invalid_flag_value", "The answer is not clear.").WithHint("Pass --text, --decline, or --run-advisor alone.")
	}
	op, request := api.AnswerInSandbox, api.SandboxAnswer{Session: in.Session, Operation: in.Operation, Body: api.ConsultAnswer{Text: in.Text}}
	if in.Decline {
		request.Body = api.ConsultAnswer{Text: cmp.Or(in.Text, "Declined."), Outcome: "declined"}
	}
	if in.RunAdvisor {
		if err := c.Confirm("This runs the advisor's deployed revision, with its tools.", nil); err != nil {
			return Answered{}, err
		}
		op = api.RunSandboxAdvisor
	}
	_, err := command.Do(c, op, request)
	return Answered{Status: accepted, Session: in.Session, OperationID: in.Operation}, err
}
