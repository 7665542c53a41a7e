// Package gates holds the commands with which people answer paused runs.
package gates

import (
	"cmp"
	"fmt"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/cli/internal/runview"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/ndjson"
)

// Commands returns the agents approvals and agents consults groups.
func Commands() []command.Command {
	return []command.Command{
		command.Group{Path: "agents approvals", Summary: "Decide the tool calls that wait for a person."},
		listCommand("approvals", "List the calls that wait for approval.", api.ListApprovals), getCommand(), respondCommand(), cancelCommand(), auditCommand(),
		command.Group{Path: "agents consults", Summary: "Answer the questions that agents have asked people."},
		listCommand("consults", "List waiting questions.", api.ListConsults), answerCommand(),
	}
}

type gateInput struct {
	Agent string `arg:"agent" help:"The agent's id."`
	Gate  string `arg:"id" help:"The request's id."`
}

type listInput struct {
	Agent  string `arg:"agent" optional:"true" help:"The agent's id. Left out, every agent."`
	Status string `flag:"status,s" choices:"PENDING,RESPONDED,CANCELLED,EXPIRED" default:"PENDING" help:"Which ones."`
	paging.Options
}

func listCommand(group, summary string, op api.Op[api.GateQuery, api.Page[api.Gate]]) command.Command {
	return command.Spec[listInput, []api.Gate]{
		Path: "agents " + group + " list", Summary: summary, Effect: command.Read,
		Examples: []command.Example{{Command: "fruxon agents " + group + " list", Description: "See what is pending"}},
		Run: func(c *command.Call, in listInput) ([]api.Gate, error) {
			return paging.List(c, in.Options, op, func(page api.Paging) api.GateQuery {
				return api.GateQuery{Agent: in.Agent, Status: api.GateStatus(in.Status), Paging: page}
			})
		},
		IDs: command.Each(func(gate api.Gate) string { return gate.ID }),
		Text: func(p *render.Printer, gates []api.Gate) {
			p.Table([]string{"id", "agent", "end user", "for", "request", "expires"}, command.Each(func(gate api.Gate) render.Row {
				request := cmp.Or(gate.Question, string(jsontext.Of(gate.ProposedParameters)))
				return render.Row{gate.ID, gate.AgentID, gate.UserID, cmp.Or(gate.Advisor, gate.ToolKey), request, render.Time(gate.ExpiresAt)}
			})(gates))
		},
	}
}

func printGate(p *render.Printer, gate api.Gate) {
	fields := []any{"Request", gate.ID, "Status", strings.TrimSpace(string(gate.Status) + " " + string(gate.Decision)), "By", gate.RespondedBy, "Reply", gate.ResponseText}
	if gate.Kind == api.ConsultGate {
		fields = append(fields, "Advisor", gate.Advisor, "Question", gate.Question)
	} else {
		fields = append(fields, "Tool", gate.ToolKey, "Arguments", jsontext.Of(gate.ProposedParameters))
	}
	fields = append(fields, "End user", gate.UserID, "Run", gate.AgentID+" "+gate.ExecutionRecordID, "Folder", gate.Folder)
	p.Fields(append(fields, "Expires", render.Time(gate.ExpiresAt))...)
}

// Answered is a settled request, and what its run did next.
type Answered struct {
	api.Gate
	// Run is the done frame of the resumed run, with its response or its next pause.
	// It is absent if the run failed, was detached, is another user's test run, or is on the hosted service.
	Run *ndjson.Done `json:"run,omitempty"`
}

type resuming struct {
	Detach bool `flag:"detach" help:"Return once the answer is stored, and let a worker finish the run."`
	Strict bool `flag:"strict" help:"Exit 1 if a tool failed or was missing, or the run is not yours to see; exit 16 if the run paused again."`
}

// settle sends a reply, and follows the run that it resumes.
func (r resuming) settle(c *command.Call, op api.Op[api.GatePayload, api.Gate], in gateInput, reply api.GateReply) (Answered, error) {
	if reply.Detach = r.Detach; r.Detach && r.Strict {
		return Answered{}, runview.StrictAndDetached()
	}
	workspace, err := c.Client()
	if err == nil && r.Strict {
		err = workspace.RequireEngine(c.Ctx, "--strict for an answer")
	}
	if err != nil {
		return Answered{}, err
	}
	gate, err := command.Do(c, op, api.GatePayload{GateRef: api.GateRef(in), Body: reply})
	if err != nil || r.Detach || gate.Kind == "" {
		return Answered{Gate: gate}, err
	}
	done, err := runview.Await(c, api.RecordRef{Agent: gate.AgentID, Record: gate.ExecutionRecordID})
	if exitcode.HasReason(err, api.ReasonRecordNotFound) {
		return Answered{Gate: gate}, r.unseen(c, gate)
	} else if err != nil {
		failure := exitcode.From(err)
		failure.Retryable = false
		if resume := fmt.Sprintf("fruxon agents executions resume %s %s", gate.AgentID, gate.ExecutionRecordID); !strings.Contains(failure.Hint, resume) {
			failure.Hint += " " + resume + " goes on."
		}
		return Answered{Gate: gate}, command.Verdict(failure.WithHint("Your answer was stored, so do not send it again. %s", strings.TrimSpace(failure.Hint)))
	}
	if reply.Decision == api.Approve && done.Outcome != nil && done.ToolErrors > 0 && !r.Strict {
		c.Notice(command.Notice{
			Reason: "tool_errors", Message: fmt.Sprintf("Your answer was stored, but %d of the run's tool calls did not succeed.", done.ToolErrors),
			Hint: fmt.Sprintf("fruxon agents executions trace %s %s --brief shows which. --strict makes this exit 1.", done.Agent, done.RecordID),
		})
	}
	return Answered{Gate: gate, Run: done}, command.Verdict(runview.Showing{Strict: r.Strict}.Judge(*done))
}

// unseen keeps --strict from passing a run that it could not judge.
func (r resuming) unseen(c *command.Call, gate api.Gate) error {
	hidden := exitcode.New(exitcode.Generic, "run_not_visible", "The run goes on, but it is another user's test run, so only they can see how it ends.").
		WithHint("Your answer was stored, so do not send it again. They can follow it with fruxon agents executions wait %s %s.", gate.AgentID, gate.ExecutionRecordID)
	if r.Strict {
		return command.Verdict(hidden)
	}
	c.Notice(command.Notice{Reason: hidden.Reason, Message: hidden.Message, Hint: hidden.Hint})
	return nil
}

func printAnswered(p *render.Printer, answered Answered) {
	printGate(p, answered.Gate)
	if answered.Run != nil {
		runview.PrintDone(p, *answered.Run)
	}
}

type answerInput struct {
	gateInput
	Text    string `flag:"text" value:"TEXT" help:"The answer, or the reason for declining."`
	Decline bool   `flag:"decline" help:"Tell the agent that you will not answer."`
	Yes     bool   `flag:"yes,y" help:"Not needed."`
	resuming
}

func answerCommand() command.Command {
	return command.Spec[answerInput, Answered]{
		Path: "agents consults answer", Summary: "Answer a question, and resume its run.", Effect: command.Spends, Text: printAnswered,
		Examples: []command.Example{{Command: `fruxon agents consults answer support "$CONSULT" --text "Up to 50 dollars is fine."`, Description: "Answer as the advisor"}},
		Run: func(c *command.Call, in answerInput) (Answered, error) {
			reply := api.GateReply{Text: in.Text, Decision: api.Answer}
			if in.Decline {
				reply.Decision = api.Decline
			}
			return in.settle(c, api.AnswerConsult, in.gateInput, reply)
		},
	}
}
