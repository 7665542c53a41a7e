package scenario

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/ndjson"
)

func fits(text, part, pattern string) bool {
	return holds(text, part) && regexp.MustCompile(pattern).MatchString(text)
}

// respond returns the function that answers a gate, or nil if the step is to stay paused.
func (a *attempt) respond(step int, gate ndjson.Frame) func() error {
	consult, isConsult := gate.(ndjson.PendingConsult)
	approval, _ := gate.(ndjson.PendingApproval)
	kind, about := "approval", approval.ToolKey
	if isConsult {
		kind, about = "consult", consult.Advisor
	}
	responder, found := a.responderFor(kind, consult, approval)
	// A replay starts no advisor, and needs no responder for what a person answered then.
	if recorded, known := a.recordedAnswer(step, consult, approval); known && (!found || responder.RunAdvisor) {
		responder, found = recorded, true
	} else if responder.RunAdvisor && a.Recording != nil && a.options.Trial == nil {
		found = false
	}
	switch {
	case !found && !a.expects(step, ndjson.Suspended):
		a.result.fail("unhandled_"+kind, step+1, "no responder matches the %s of %s, or has any of its times left", kind, about)
	case !found:
	case a.options.Guarded && (responder.RunAdvisor || !isConsult && responder.Decision != "reject" && !a.harmless(approval)):
		a.result.fail("unhandled_"+kind, step+1, "here a responder may let only a stubbed or replayed call through, and %s is neither", about)
	case isConsult:
		return func() error { return a.answerConsult(consult, responder) }
	default:
		return func() error { return a.decide(approval, responder) }
	}
	return nil
}

func (a *attempt) responderFor(kind string, consult ndjson.PendingConsult, approval ndjson.PendingApproval) (Responder, bool) {
	for i, responder := range a.Responders {
		m := responder.Match
		matches := fits(consult.Advisor, m.Advisor, m.AdvisorPattern) && fits(consult.Question, m.Question, m.QuestionPattern) &&
			fits(approval.ToolKey, m.Tool, m.ToolPattern) && holds(approval.GateType, m.Gate) && fits(approval.Message, m.Message, m.MessagePattern)
		if responder.On == kind && matches && (responder.Times == 0 || a.answered[i] < responder.Times) {
			a.answered[i]++
			return responder, true
		}
	}
	return Responder{}, false
}

// harmless reports whether approving a call cannot make it for real.
func (a *attempt) harmless(approval ndjson.PendingApproval) bool {
	return a.Recording != nil || slices.ContainsFunc(a.Tools, func(stub api.Stub) bool {
		_, bare, _ := strings.Cut(approval.ToolKey, "__")
		return cmp.Or(stub.Agent, a.Agent) == approval.AgentID && (stub.Name == approval.ToolKey || stub.Name == bare) &&
			(stub.Arguments == nil || jsontext.Includes(approval.Arguments, stub.Arguments))
	}) && !slices.ContainsFunc(a.Tools, func(stub api.Stub) bool { return stub.Result == nil && stub.Error == "" })
}

func (a *attempt) answerConsult(consult ndjson.PendingConsult, responder Responder) error {
	op, request := api.AnswerInSandbox, api.SandboxAnswer{Session: a.sandbox.id, Operation: consult.OperationID, Body: api.ConsultAnswer{Text: responder.Answer}}
	if responder.Decline {
		request.Body = api.ConsultAnswer{Text: cmp.Or(responder.Reason, "Declined."), Outcome: "declined"}
	} else if responder.RunAdvisor {
		op = api.RunSandboxAdvisor
	}
	_, err := client.Do(a.ctx, a.workspace, op, request)
	return err
}

func (a *attempt) decide(approval ndjson.PendingApproval, responder Responder) error {
	reply := api.GateReply{Decision: api.Approve, Text: responder.Reason}
	if responder.Decision == "reject" {
		reply.Decision = api.Reject
	}
	if a.hosted {
		reply = reply.InWords()
	}
	_, err := client.Do(a.ctx, a.workspace, api.RespondApproval, api.GatePayload{GateRef: api.GateRef{Agent: cmp.Or(approval.AgentID, a.Agent), Gate: approval.RequestID}, Body: reply})
	return err
}
