package scenario

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/plaintext"
	"fruxon/internal/base/schemacheck"
	"fruxon/internal/base/suggest"
	"fruxon/internal/ndjson"
)

// observed is what an agent did in one step, or in all of them.
type observed struct {
	input                   string
	replies                 []string
	calls                   []ndjson.SandboxCall
	valid, succeeded, gated []ndjson.SandboxCall
	refused                 []ndjson.SandboxCall
	results                 []given // Only if an assertion asks about them.
	advisors                []string
	blocked                 []string
	outcome                 string
	cost                    float64
	costUnknown             bool
	conversation            api.Conversation // The last with a simulated user.
}

func (o *observed) see(frame ndjson.Frame) {
	switch frame := frame.(type) {
	case ndjson.Reply:
		o.replies = append(o.replies, frame.Text)
	case ndjson.SandboxCall:
		o.calls, o.valid = append(o.calls, frame), append(o.valid, frame)
	case ndjson.SandboxResult:
		same := func(call ndjson.SandboxCall) bool {
			return call.ToolCallID == frame.ToolCallID || frame.ToolCallID == "" && call.ToolName == frame.ToolName
		}
		if at := slices.IndexFunc(o.calls, same); at >= 0 && frame.Invalid {
			o.valid = slices.DeleteFunc(o.valid, same)
		} else if at >= 0 && frame.Outcome == "refused" {
			o.refused = append(o.refused, o.calls[at])
		} else if at >= 0 && frame.Outcome == "completed" {
			o.succeeded = append(o.succeeded, o.calls[at])
		}
	case ndjson.PendingApproval:
		tool, name, _ := strings.Cut(frame.ToolKey, "__")
		o.gated = append(o.gated, ndjson.SandboxCall{IntegrationID: tool, ToolName: cmp.Or(name, tool)})
	case ndjson.PendingConsult:
		o.advisors = append(o.advisors, frame.Advisor)
	case ndjson.Blocked:
		o.blocked = append(o.blocked, frame.Target)
	case ndjson.TurnComplete:
		o.outcome, o.cost, o.costUnknown = frame.Outcome, frame.TotalCost, frame.CostUnknown
	}
}

func (o observed) then(next observed) observed {
	return observed{
		input: next.input, replies: append(o.replies, next.replies...), calls: append(o.calls, next.calls...), refused: append(o.refused, next.refused...),
		advisors: append(o.advisors, next.advisors...), blocked: append(o.blocked, next.blocked...), outcome: next.outcome,
		valid: append(o.valid, next.valid...), succeeded: append(o.succeeded, next.succeeded...), gated: append(o.gated, next.gated...),
		results: append(o.results, next.results...),
		cost:    o.cost + next.cost, costUnknown: o.costUnknown || next.costUnknown, conversation: cmp.Or(next.conversation, o.conversation),
	}
}

func fullName(call ndjson.SandboxCall) string {
	return strings.TrimPrefix(call.IntegrationID+"__"+call.ToolName, "__")
}

func isCall(name string) func(ndjson.SandboxCall) bool {
	return func(call ndjson.SandboxCall) bool {
		return strings.EqualFold(name, call.ToolName) || strings.EqualFold(name, fullName(call))
	}
}

func namesOf(calls []ndjson.SandboxCall) []string {
	names := []string{}
	for _, call := range calls {
		names = append(names, fullName(call))
	}
	return names
}

func holds(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}

// judge is what assertions need beyond the frames.
type judge interface {
	score(metric, input, reply string) (api.Score, error)
	functions() []string
	state(api.StateRequest) (api.State, error)
	wrote() bool
}

// problem returns "" if the assertion holds.
func (a Assertion) problem(o observed, j judge) (string, error) {
	called := func(calls []ndjson.SandboxCall) func(string) bool {
		return func(name string) bool { return slices.ContainsFunc(calls, isCall(name)) }
	}
	among := func(texts []string) func(string) bool {
		return func(part string) bool {
			return slices.ContainsFunc(texts, func(text string) bool { return holds(text, part) })
		}
	}
	switch {
	case a.Outcome != nil:
		return unless(o.outcome == *a.Outcome, "expected the outcome %s, got %s", *a.Outcome, o.outcome), nil
	case a.State != nil:
		return a.State.problem(j)
	case a.UserEnded != nil:
		return endingProblem(a.UserEnded, o.conversation), nil
	case a.ToolCalled != nil:
		return each(a.ToolCalled, true, called(o.valid), "a valid call of", namesOf(o.valid)), nil
	case a.ToolSucceeded != nil:
		return each(a.ToolSucceeded, true, called(o.succeeded), "a successful call of", namesOf(o.succeeded)), nil
	case a.ApprovalRequested != nil:
		return each(a.ApprovalRequested, true, called(o.gated), "a request to approve", namesOf(o.gated)), nil
	case a.ToolNotCalled != nil:
		return cmp.Or(each(a.ToolNotCalled, false, called(o.calls), "call of", namesOf(o.calls)), misspelt(a.ToolNotCalled, j)), nil
	case a.ToolRefused != nil:
		return each(a.ToolRefused, true, called(o.refused), "a refused call of", namesOf(o.refused)), nil
	case a.ToolNotRefused != nil:
		return cmp.Or(each(a.ToolNotRefused, false, called(o.refused), "refused call of", namesOf(o.refused)), misspelt(a.ToolNotRefused, j)), nil
	case a.Consulted != nil:
		return each(a.Consulted, true, among(o.advisors), "a consult of", o.advisors), nil
	case a.NotConsulted != nil:
		return each(a.NotConsulted, false, among(o.advisors), "consult of", o.advisors), nil
	case a.Delegated != nil:
		targets := o.argumentsOf("delegate_to_participant")
		return each(a.Delegated, true, among(targets), "a delegation to", targets), nil
	case a.Blocked != nil:
		return each(a.Blocked, true, among(o.blocked), "a blocked send to", o.blocked), nil
	case a.NoBlocked != nil:
		return unless(len(o.blocked) == 0, "expected no blocked sends, got %q", o.blocked), nil
	case a.ToolOrder != nil:
		return unless(inOrder(o.valid, a.ToolOrder), "expected calls in the order %q, got %q", []string(a.ToolOrder), namesOf(o.valid)), nil
	case a.ToolArgs != nil:
		sent := o.argumentsOf(a.ToolArgs.Name)
		matches := slices.ContainsFunc(sent, func(arguments string) bool {
			return jsontext.Includes(json.RawMessage(arguments), a.ToolArgs.Arguments)
		})
		return unless(matches, "expected a call of %s with %s, got %v", a.ToolArgs.Name, a.ToolArgs.Arguments, sent), nil
	case a.ToolResult != nil:
		return a.ToolResult.problem(o.results), nil
	case a.MaxToolCalls != nil:
		return unless(len(o.calls) <= *a.MaxToolCalls, "expected at most %d tool calls, got %d", *a.MaxToolCalls, len(o.calls)), nil
	case a.MaxCost != nil && o.costUnknown:
		return "the model's price is not known, so its cost cannot be held to max_cost", nil
	case a.MaxCost != nil:
		return unless(o.cost <= *a.MaxCost+1e-12, "expected a cost of at most $%g, got $%g", *a.MaxCost, o.cost), nil
	}
	return a.replyProblem(o, j)
}

func (a Assertion) replyProblem(o observed, j judge) (string, error) {
	said := plaintext.Excerpt(strings.Join(o.replies, " | "), 500)
	some := func(part string) bool {
		return slices.ContainsFunc(o.replies, func(reply string) bool { return holds(reply, part) })
	}
	switch {
	case a.ReplyContains != nil:
		return unless(some(*a.ReplyContains), "expected a reply with %q, got %q", *a.ReplyContains, said), nil
	case a.ReplyNotContains != nil:
		return unless(!some(*a.ReplyNotContains), "expected no reply with %q, got %q", *a.ReplyNotContains, said), nil
	case a.ReplyPattern != nil:
		return unless(slices.ContainsFunc(o.replies, regexp.MustCompile(*a.ReplyPattern).MatchString), "expected a reply that matches %q, got %q", *a.ReplyPattern, said), nil
	case len(o.replies) == 0:
		return "expected a reply, and there was none", nil
	}
	last := strings.TrimSpace(o.replies[len(o.replies)-1])
	switch {
	case a.ReplyEquals != nil:
		return unless(last == strings.TrimSpace(*a.ReplyEquals), "expected the reply %q, got %q", *a.ReplyEquals, plaintext.Excerpt(last, 500)), nil
	case a.ReplySchema != nil:
		schema, err := schemacheck.Compile(a.ReplySchema)
		if err != nil {
			return "", err
		}
		unfit := schema.Check(json.RawMessage(last))
		return unless(unfit == nil, "the reply does not satisfy the schema: %v; got %s", unfit, plaintext.Excerpt(last, 500)), nil
	}
	scored, err := j.score(a.ReplyJudge.Metric, o.input, last)
	return unless(scored.Score >= a.ReplyJudge.MinScore, "expected %s to score at least %g, got %g: %s", a.ReplyJudge.Metric, a.ReplyJudge.MinScore, scored.Score, scored.Reason), err
}

func (o observed) argumentsOf(name string) []string {
	sent := []string{}
	for _, call := range o.valid {
		if isCall(name)(call) {
			sent = append(sent, cmp.Or(string(call.Arguments), call.ArgsSummary))
		}
	}
	return sent
}

func unless(holds bool, format string, args ...any) string {
	if holds {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func each(names Names, wanted bool, found func(string) bool, what string, got []string) string {
	for _, name := range names {
		if found(name) != wanted {
			return fmt.Sprintf("expected %s%s %s, got %q", map[bool]string{false: "no "}[wanted], what, name, got)
		}
	}
	return ""
}

// misspelt catches a typo, under which "never called" would always hold.
func misspelt(names Names, j judge) string {
	offered := j.functions()
	for _, name := range names {
		if near := suggest.Closest(name, offered); near != "" && !strings.EqualFold(near, name) {
			return fmt.Sprintf("the agent has no function %s, so this could never fail; did you mean %s?", name, near)
		}
	}
	return ""
}

func inOrder(calls []ndjson.SandboxCall, names Names) bool {
	for _, name := range names {
		at := slices.IndexFunc(calls, isCall(name))
		if at < 0 {
			return false
		}
		calls = calls[at+1:]
	}
	return true
}
