package toolset

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/redact"
	"fruxon/internal/base/suggest"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/runner/saved"
)

// ReadState calls a read-only function of the tools that a sandbox's run declared, on the servers that the sandbox holds.
// The caller chooses the arguments, so it is the caller's own grants that count, and never the agent's author's.
func (k Kinds) ReadState(ctx context.Context, who api.Principal, run saved.Run, asked api.StateRequest) (api.State, error) {
	k = k.ofRun(run.Input)
	names := run.Body.Definition.ToolNames()
	if tool, _, _ := strings.Cut(asked.Tool, "__"); slices.Contains(names, tool) {
		names = []string{tool}
	}
	if err := k.Door.MayUse(ctx, who, names...); err != nil {
		return api.State{}, err
	}
	// A command that started now would know nothing of the conversation, and could pass a check that should fail.
	lost := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		tool, err := k.Catalog.Get(name)
		return err != nil || tool.URL != "" || k.Servers.Holds(k.holdFor, name)
	})
	found, err := k.open(ctx, who, run.Body, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(lost, name) }))
	if err != nil {
		return api.State{}, err
	}
	defer closeAll(found)
	function, err := findFunction(found, names, lost, asked.Tool)
	if err != nil {
		return api.State{}, err
	}
	if function.MayWrite {
		return api.State{}, exitcode.New(exitcode.Validation, "state_may_write", "%s may write, so a state check does not call it.", function.Key()).
			WithHint("Name a function that its tool marks as read-only.")
	}
	if err := k.Door.MayCall(ctx, who, function.Function); err != nil {
		return api.State{}, err
	}
	binding, _ := run.Body.Definition.Binding(function.toolKey())
	function = withArguments(function, binding.PinnedParameters, run.Input.Parameters)
	arguments, err := function.Prepare(json.RawMessage(cmp.Or(string(asked.Arguments), "{}")))
	if err != nil {
		return api.State{}, exitcode.New(exitcode.Validation, "invalid_arguments", "The arguments of the state check do not fit %s: %s.",
			function.Key(), run.Masker().Text(err.Error())).WithHint("fruxon tools get %s shows its functions.", function.Function.Tool)
	}
	return stateOf(function.Call(ctx, arguments), run.Masker())
}

func findFunction(found map[string]Found, names, lost []string, wanted string) (Function, error) {
	var matches []Function
	var offered []string
	var missing *exitcode.Error
	for _, name := range names {
		if slices.Contains(lost, name) {
			continue
		}
		missing = cmp.Or(missing, found[name].Missing)
		for _, function := range found[name].Tool.Functions() {
			if offered = append(offered, function.Name, function.Key()); wanted == function.Name || wanted == function.Key() {
				matches = append(matches, function)
			}
		}
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return Function{}, exitcode.New(exitcode.Validation, "ambiguous_function", "Several of the agent's tools have a function %s.", wanted).
			WithHint("Write %s or %s.", matches[0].Key(), matches[1].Key())
	case len(lost) > 0:
		return Function{}, exitcode.New(exitcode.Conflict, "server_not_held", "This process does not hold the server of %s that the conversation used.", lost[0]).
			WithHint("It did not start, was idle too long, or ran on another replica. Run the scenario again, or reach the tool by URL.")
	case missing != nil:
		return Function{}, missing
	}
	return Function{}, exitcode.New(exitcode.Validation, "unknown_function", "None of the agent's own tools has a function %s.", wanted).
		WithHint("%sName a read-only function that is not built in, bare or as tool__function. To check what a call gave the agent, use tool_result.",
			suggest.Sentence(wanted, offered))
}

func stateOf(output engine.Output, masker *redact.Masker) (api.State, error) {
	state := api.State{Result: output.Structured}
	switch text := json.RawMessage(output.Text); {
	case output.Unknown:
		return api.State{}, exitcode.New(exitcode.Server, "state_unknown", "The state check got no answer: %s", masker.Text(output.Text)).
			WithHint("Run the scenario again.")
	case output.IsError:
		state = api.State{Error: cmp.Or(output.Text, "(no text)")}
	case state.Result != nil:
	case jsontext.MessageExtent.Check(text) == nil && json.Valid(text):
		state.Result = text
	default:
		state.Result = jsontext.Of(output.Text)
	}
	return redact.Value(masker, state), nil
}
