package engine

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/suggest"
)

// parallelCalls is how many calls of one turn run at once.
const parallelCalls = 16

// Tool is a function that the model may call.
type Tool struct {
	Function
	Description string
	InputSchema json.RawMessage
	// MayWrite is set unless the function is known to be harmless to repeat.
	MayWrite bool
	// Prepare, if set, completes and checks the model's arguments. What it returns is what is kept, shown and sent.
	Prepare func(arguments json.RawMessage) (json.RawMessage, error)
	// Call reports a failure in its Output: that is news for the model, not the end of the run.
	Call func(ctx context.Context, arguments json.RawMessage) Output
}

// offer names each tool for the model, whatever their order: a resumed run may list them in another.
func offer(tools []Tool) ([]model.Tool, map[string]Tool) {
	var offered []model.Tool
	claimant, contested := map[string]Function{}, map[string]bool{}
	for _, tool := range tools {
		name := tool.legalName(false)
		if other, taken := claimant[name]; taken && other != tool.identity() {
			contested[name] = true
		}
		claimant[name] = tool.identity()
	}
	byName := map[string]Tool{}
	for _, tool := range tools {
		name := tool.legalName(contested[tool.legalName(false)])
		if _, repeated := byName[name]; repeated {
			continue
		}
		byName[name] = tool
		offered = append(offered, model.Tool{Name: name, Description: tool.Description, InputSchema: tool.InputSchema})
	}
	return offered, byName
}

// legalName is <tool>__<name> within what every provider accepts. One that had
// to change gains a hash of the original, so it stays unique and stable.
func (f Function) legalName(hashed bool) string {
	const longest = 64
	plain := f.Tool + "__" + f.Name
	legal := strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return '_'
	}, plain)
	if legal[0] < 'A' {
		legal = "_" + legal
	}
	if legal == plain && len(legal) <= longest && !hashed {
		return legal
	}
	hash := sha256.Sum256([]byte(f.Tool + "\x00" + f.Name))
	suffix := fmt.Sprintf("_%x", hash[:4])
	return legal[:min(len(legal), longest-len(suffix))] + suffix
}

// lookup also takes a function's original name, or its bare one, where that is unambiguous.
func (l *Loop) lookup(name string) (Tool, bool) {
	if tool, found := l.byName[name]; found {
		return tool, true
	}
	matches := slices.DeleteFunc(slices.Clone(l.Tools), func(tool Tool) bool { return tool.Name != name && tool.Tool+"__"+tool.Name != name })
	if len(matches) == 1 {
		return matches[0], true
	}
	return Tool{}, false
}

// callTools answers every open call of the last turn.
func (l *Loop) callTools(ctx context.Context) error {
	type job struct {
		call model.ToolCall
		tool Tool
	}
	var jobs []job
	for _, call := range l.state.open() {
		// Only a crash leaves an intent open, and a write must not run twice.
		if intent, sent := l.state.intents[call.ID]; sent && intent.MayWrite {
			if err := l.record(ctx, Entry{Result: &Result{CallID: call.ID, StartedAt: now(), Output: cutOff()}}); err != nil {
				return err
			}
			continue
		}
		tool := l.resolve(&call)
		jobs = append(jobs, job{call, tool})
	}

	var running sync.WaitGroup
	faults := make([]error, len(jobs))
	free := make(chan struct{}, parallelCalls)
	for i, j := range jobs {
		if free <- struct{}{}; ctx.Err() != nil {
			break
		}
		intent := &Intent{CallID: j.call.ID, Function: j.tool.Function, Arguments: j.call.Arguments, MayWrite: j.tool.MayWrite}
		if faults[i] = l.record(ctx, Entry{Intent: intent}); faults[i] != nil {
			break
		}
		running.Go(func() {
			defer func() { <-free }()
			faults[i] = l.call(ctx, j.tool, j.call)
		})
	}
	running.Wait()
	return errors.Join(faults...)
}

func (l *Loop) call(ctx context.Context, tool Tool, call model.ToolCall) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = exitcode.Panicked(fault, debug.Stack())
		}
	}()
	result := &Result{CallID: call.ID, StartedAt: now()}
	result.Output = tool.Call(ctx, call.Arguments)
	result.Cancelled = result.IsError && ctx.Err() != nil
	return l.record(ctx, Entry{Result: result})
}

// resolve returns the tool to call, or one that tells the model why not. It completes the call's arguments.
func (l *Loop) resolve(call *model.ToolCall) Tool {
	tool, found := l.lookup(call.Name)
	var unfit error
	if found && tool.Prepare != nil {
		call.Arguments, unfit = tool.Prepare(call.Arguments)
	}
	var refusal string
	switch {
	case !found:
		if tool.Tool, tool.Name, found = strings.Cut(call.Name, "__"); !found {
			tool.Function = Function{Name: call.Name}
		}
		refusal = strings.TrimSpace(fmt.Sprintf("There is no tool %s. %s", call.Name, suggest.Sentence(call.Name, slices.Sorted(maps.Keys(l.byName)))))
	case call.Malformed != "":
		refusal = fmt.Sprintf("The call was not made, as its arguments are not a JSON object: %.500s", call.Malformed)
	case unfit != nil:
		refusal = "The call was not made, as its arguments do not fit the schema: " + unfit.Error()
	case l.state.unsure[tool.identity()]:
		refusal = "The call was not made. An earlier call of this function may have taken effect, and a person must check that before it runs again."
	default:
		return tool
	}
	return Tool{Function: tool.Function, Call: func(context.Context, json.RawMessage) Output { return Output{Text: refusal, IsError: true} }}
}
