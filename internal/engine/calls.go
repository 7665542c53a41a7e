package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/suggest"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
)

// parallelCalls is how many calls of one turn run at once.
const parallelCalls = 16

const unsureApproval = "An earlier call of this function was cut off, and may have taken effect. Check that before you let it run again."

const repeatApproval = "This run has already made the very same call, so approving would do it a second time."

// job is one open call, with the tool that answers it.
type job struct {
	call      model.ToolCall
	tool      Tool
	approved  bool
	awaited   Awaited
	announced bool // It has been waiting, and its intent is kept already.
}

// callTools answers every open call of the last turn, or returns what the run
// must wait for. No call runs while another of its turn awaits approval.
func (l *Loop) callTools(ctx context.Context) (*Gate, error) {
	for _, call := range l.state.open() {
		// Only a crash leaves such an intent open, and it must not run twice.
		if intent, sent := l.state.intents[call.ID]; sent && (intent.MayWrite || intent.Approved) {
			if err := l.record(ctx, Entry{Result: &Result{CallID: call.ID, StartedAt: now(), Output: cutOff()}}); err != nil {
				return nil, err
			}
		}
	}
	var jobs []job
	for _, call := range l.state.open() {
		j, gate := l.admit(call)
		if gate != nil {
			return gate, nil
		}
		jobs = append(jobs, j)
	}
	if err := startTools(ctx, jobs); err != nil {
		return nil, err
	}
	return l.runJobs(ctx, jobs)
}

// startTools comes before any intent is kept, so a run that fails here has made none of the turn's calls.
func startTools(ctx context.Context, jobs []job) error {
	var starting sync.WaitGroup
	faults := make([]error, len(jobs))
	for i, j := range jobs {
		if j.tool.Start != nil {
			starting.Go(func() { faults[i] = exitcode.Catch(func() error { return j.tool.Start(ctx) }) })
		}
	}
	starting.Wait()
	return cmp.Or(faults...)
}

// admit returns the job of a call, or the approval that it needs first.
func (l *Loop) admit(call model.ToolCall) (job, *Gate) {
	written := call
	tool, callable := l.resolve(&call)
	j := job{call: call, tool: tool}
	_, gated := l.state.gates[call.ID]
	acts := tool.MayWrite || tool.Approval != "" || tool.Await != nil
	if acts && !gated && l.state.isPending(tool.Function, written, call) {
		j.tool = answering(tool.Function, Output{Text: askedAlready, IsError: true, Refused: true})
		return j, nil
	}
	if l.state.unsure[tool.identity()] && callable {
		tool.Approval = strings.TrimSpace(unsureApproval + " " + tool.Approval)
	}
	if tool.Await != nil {
		_, j.announced = l.state.intents[call.ID]
		j.awaited = Awaited{CallID: call.ID, Arguments: call.Arguments, Wait: l.state.gates[call.ID].Wait}
		if answer, answered := l.state.answers[call.ID]; answered {
			j.awaited.Decision = &answer
		}
	}
	decision, decided := l.state.approvals[call.ID]
	switch {
	case j.announced:
	case decided && decision.Proceed:
		j.approved = tool.Await == nil // One that waits is safe to take up again.
	case decided:
		j.tool = answering(tool.Function, Output{Text: decision.Text, IsError: true, Refused: true})
	case tool.Approval != "":
		if l.state.hasWritten(tool.Function, call.Arguments) {
			tool.Approval = repeatApproval + " " + tool.Approval
		}
		return j, &Gate{CallID: call.ID, Function: tool.Function, Arguments: call.Arguments, Approval: tool.Approval}
	}
	return j, nil
}

func (l *Loop) runJobs(ctx context.Context, jobs []job) (*Gate, error) {
	var running sync.WaitGroup
	faults, gates := make([]error, len(jobs)), make([]*Gate, len(jobs))
	free := make(chan struct{}, parallelCalls)
	for i, j := range jobs {
		if free <- struct{}{}; ctx.Err() != nil {
			break
		}
		if !j.announced {
			intent := &Intent{CallID: j.call.ID, Function: j.tool.Function, Arguments: j.call.Arguments, MayWrite: j.tool.MayWrite, Approved: j.approved}
			if faults[i] = l.record(ctx, Entry{Intent: intent}); faults[i] != nil {
				break
			}
		}
		running.Go(func() {
			defer func() { <-free }()
			gates[i], faults[i] = l.call(ctx, j)
		})
	}
	running.Wait()
	if err := errors.Join(faults...); err != nil || ctx.Err() != nil {
		return nil, err
	}
	return cmp.Or(gates...), nil
}

func (l *Loop) call(ctx context.Context, j job) (gate *Gate, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = exitcode.Panicked(fault, debug.Stack())
		}
	}()
	if l.CallContext != nil {
		ctx = l.CallContext(ctx, j.call.ID)
	}
	result := &Result{CallID: j.call.ID, StartedAt: now()}
	if j.tool.Await == nil {
		result.Output = j.tool.Call(ctx, j.call.Arguments)
	} else {
		var wait json.RawMessage
		// Stopped midway, it stays open, and a resumed run takes it up again.
		if result.Output, wait, err = j.tool.Await(ctx, j.awaited); err != nil || ctx.Err() != nil {
			return nil, err
		} else if wait != nil {
			return &Gate{CallID: j.call.ID, Function: j.tool.Function, Arguments: j.call.Arguments, Wait: wait}, nil
		}
	}
	// A model that guessed the name now gets the schema, and a function in use is the last to give way.
	if called, _ := l.lookup(j.call.Name); called.Deferred {
		result.Loads = append(result.Loads, called.Key())
	}
	result.Cancelled = result.IsError && ctx.Err() != nil
	return nil, l.record(ctx, Entry{Result: result})
}

// resolve returns the tool to call, or one that tells the model why not. It completes the call's arguments.
func (l *Loop) resolve(call *model.ToolCall) (tool Tool, callable bool) {
	tool, found := l.lookup(call.Name)
	var unfit error
	if found && tool.Prepare != nil {
		call.Arguments, unfit = tool.Prepare(call.Arguments)
	}
	// What a person was shown is what is sent.
	if gate, shown := l.state.gates[call.ID]; shown {
		call.Arguments = gate.Arguments
	}
	var refusal string
	switch {
	case !found:
		if tool.Tool, tool.Name, found = strings.Cut(call.Name, "__"); !found {
			tool.Function = Function{Name: call.Name}
		}
		names := slices.Sorted(slices.Values(namesOf(l.offer())))
		refusal = fmt.Sprintf("There is no tool %s. %sOn offer: %.1000s.", call.Name, suggest.Sentence(call.Name, names), cmp.Or(strings.Join(names, ", "), "none"))
	case call.Malformed != "":
		fault := "are not a JSON object"
		if excess := jsontext.ModelExtent.Check([]byte(call.Malformed)); excess != nil {
			fault = "hold " + excess.Problem
		}
		refusal = fmt.Sprintf("The call was not made, as its arguments %s: %.500s", fault, call.Malformed)
	case unfit != nil:
		refusal = "The call was not made, as its arguments do not fit the schema: " + unfit.Error()
	default:
		return tool, true
	}
	return answering(tool.Function, Output{Text: refusal, IsError: true, Invalid: true}), false
}

// answering stands in for a function that is not to be called.
func answering(function Function, output Output) Tool {
	return Tool{Function: function, Call: func(context.Context, json.RawMessage) Output { return output }}
}
