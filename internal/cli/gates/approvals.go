package gates

import (
	"cmp"
	"fmt"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/cli/internal/runview"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
)

const personDecides = "This gate is for a person. Pass --yes only if the person you act for has told you to decide it this way."

var gateGuard = command.Guard{When: "always", Bypass: "--yes, only if the person you act for has told you to"}

func getCommand() command.Command {
	return command.Spec[gateInput, api.Gate]{
		Path: "agents approvals get", Summary: "Show a request's arguments.", Effect: command.Read, Text: printGate,
		Examples: []command.Example{{Command: `fruxon agents approvals get support "$APPROVAL"`, Description: "See what would be sent"}},
		Run: func(c *command.Call, in gateInput) (api.Gate, error) {
			return command.Do(c, api.GetApproval, api.GateRef(in))
		},
	}
}

type respondInput struct {
	gateInput
	Approve bool   `flag:"approve" help:"Make the call, once, with the arguments shown."`
	Reject  bool   `flag:"reject" help:"Do not make it. The model is told."`
	Text    string `flag:"text" value:"TEXT" help:"A remark for the audit log. With --reject the model reads it too."`
	Reason  string `flag:"reason" value:"TEXT" help:"Another name for --text."`
	resuming
}

func respondCommand() command.Command {
	return command.Spec[respondInput, Answered]{
		Path: "agents approvals respond", Summary: "Approve or reject a call, and resume its run.", Effect: command.Spends, Guard: &gateGuard, Text: printAnswered,
		Help: "The run goes on in this process, on the body that it started with, until it ends or pauses again. If a key or tool is missing here, the request stays pending. " +
			"A request that is already settled is exit 13.",
		Examples: []command.Example{{Command: `fruxon agents approvals respond support "$APPROVAL" --approve --yes`, Description: "Approve, once a person has said so"}},
		Run:      respond,
	}
}

func respond(c *command.Call, in respondInput) (Answered, error) {
	reply := api.GateReply{Decision: api.Reject, Text: cmp.Or(in.Text, in.Reason)}
	consequence := fmt.Sprintf("This rejects the request %s of %s, and resumes its run.", in.Gate, in.Agent)
	if in.Approve {
		reply.Decision, consequence = api.Approve, fmt.Sprintf("This approves the request %s of %s, and runs its tool.", in.Gate, in.Agent)
	} else if !in.Reject {
		consequence = fmt.Sprintf("This decides the request %s of %s, which may run its tool.", in.Gate, in.Agent)
	}
	if err := confirmDecision(c, in.gateInput, consequence); err != nil {
		return Answered{}, err
	}
	if in.Approve == in.Reject {
		return Answered{}, exitcode.New(exitcode.Validation, "invalid_flag_value", "The decision is not clear.").WithHint("Pass exactly one of --approve and --reject.")
	}
	workspace, err := c.Client()
	if err != nil {
		return Answered{}, err
	}
	if hosted, err := workspace.Hosted(c.Ctx); err != nil {
		return Answered{}, err
	} else if hosted {
		reply = reply.InWords()
	}
	return in.settle(c, api.RespondApproval, in.gateInput, reply)
}

// confirmDecision sends no request unless someone is there to be asked, who is then shown the call.
func confirmDecision(c *command.Call, request gateInput, consequence string) error {
	if err := c.RequireConfirmable(consequence, personDecides); err != nil {
		return err
	}
	if c.Yes() {
		return c.Confirm(consequence, nil)
	}
	gate, err := command.Do(c, api.GetApproval, api.GateRef(request))
	if err != nil {
		return err
	}
	if !c.IsGuest() { // A guest's question shows the details.
		consequence = runview.DescribeCall(gate) + "\n" + consequence
	}
	return c.Confirm(consequence, gate)
}

type cancelInput struct {
	gateInput
	Reason string `flag:"reason" value:"TEXT" help:"A remark for the audit log."`
}

func cancelCommand() command.Command {
	return command.Spec[cancelInput, api.Gate]{
		Path: "agents approvals cancel", Summary: "Withdraw a request, and end its run.", Effect: command.Destructive, Guard: &gateGuard, Text: printGate,
		Examples: []command.Example{{Command: `fruxon agents approvals cancel support "$APPROVAL" --yes`, Description: "End the run without the call"}},
		Run: func(c *command.Call, in cancelInput) (api.Gate, error) {
			if err := confirmDecision(c, in.gateInput, fmt.Sprintf("This cancels the request %s of %s, and fails its run.", in.Gate, in.Agent)); err != nil {
				return api.Gate{}, err
			}
			return command.Do(c, api.CancelApproval, api.GatePayload{GateRef: api.GateRef(in.gateInput), Body: api.GateReply{Reason: in.Reason}})
		},
	}
}

type auditInput struct {
	Agent string `arg:"agent" help:"The agent's id. Its log outlives it."`
	paging.Options
}

func auditCommand() command.Command {
	return command.Spec[auditInput, []api.GateEvent]{
		Path: "agents approvals audit", Summary: "List who decided what, newest first.", Effect: command.Read,
		Examples: []command.Example{{Command: "fruxon agents approvals audit support", Description: "Read the audit log"}},
		Run: func(c *command.Call, in auditInput) ([]api.GateEvent, error) {
			return paging.List(c, in.Options, api.ListGateEvents, func(page api.Paging) api.AgentPage { return api.AgentPage{Agent: in.Agent, Paging: page} })
		},
		Text: func(p *render.Printer, events []api.GateEvent) {
			p.Table([]string{"time", "event", "by", "decision", "tool", "run", "request"}, command.Each(func(e api.GateEvent) render.Row {
				kind := string(e.Origin)
				if e.Replayed {
					kind = "REPLAY"
				}
				return render.Row{render.Time(e.CreatedAt), e.EventType, e.Actor, e.Decision, e.ToolKey, kind, e.ApprovalRequestID}
			})(events))
		},
	}
}
