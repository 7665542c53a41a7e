package toolset

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/store/integrations"
)

// RunTool calls one tool of an integration, outside any run. A call that fails is an
// error, as the official client takes any other answer for a success.
func (k Kinds) RunTool(ctx context.Context, who api.Principal, request api.IntegrationPayload[api.ToolRunRequest]) (api.ToolRunResult, error) {
	asked := request.Body
	owner, tool, err := k.Stores.Integrations.Find(ctx, who, api.IntegrationToolRef{Integration: request.Integration, Tool: asked.ToolID})
	if err != nil {
		return api.ToolRunResult{}, err
	}
	function := functionOf(tool)
	if err := k.Door.MayCall(ctx, who, function.Function); err != nil {
		return api.ToolRunResult{}, err
	}
	arguments, err := readArguments(tool, function, asked.Parameters)
	if err != nil {
		return api.ToolRunResult{}, err
	}
	call, err := k.connector(who, owner).connect(ctx, tool, asked.ConfigID)
	if exitcode.HasReason(err, "needs_config") {
		err = exitcode.New(exitcode.Validation, "needs_config", "The integration %s needs a config.", owner.ID).
			WithHint("Pass --config. fruxon integrations configs list %s shows the configs.", owner.ID)
	}
	if err != nil {
		return api.ToolRunResult{}, err
	}
	return responseOf(call(ctx, arguments), asked.ResultSelect)
}

func readArguments(tool integrations.Tool, function Function, given api.Values) (json.RawMessage, error) {
	values := api.Values{}
	maps.Copy(values, given)
	arguments, err := withArguments(function, nil, nil).Prepare(jsontext.Of(lint.ConvertAll(values, tool.ParametersMetadata)))
	if err != nil {
		return nil, exitcode.New(exitcode.Validation, "invalid_arguments", "The arguments do not fit %s: %w.", tool.ID, err).
			WithHint("Nothing was sent. See its parameters with: fruxon tools get %s --tool %s", tool.IntegrationID, tool.ID)
	}
	return arguments, nil
}

func responseOf(output engine.Output, selection string) (api.ToolRunResult, error) {
	switch {
	case output.Unknown:
		return api.ToolRunResult{}, exitcode.New(exitcode.Validation, api.ReasonToolOutcomeUnknown, "%s", output.Text).
			WithHint("Find out whether it took effect before calling it again.")
	case output.IsError:
		return api.ToolRunResult{}, exitcode.New(exitcode.Validation, api.ReasonToolFailed, "%s", output.Text).
			WithHint("The tool was called, and this is its result.")
	}
	var paths [][]string
	for path := range strings.SplitSeq(selection, ",") {
		if path = strings.TrimSpace(path); path != "" {
			paths = append(paths, strings.Split(path, "."))
		}
	}
	// A long result has no Structured, and is the one most worth selecting from.
	if text := json.RawMessage(output.Text); paths != nil && json.Valid(text) && jsontext.MessageExtent.Check(text) == nil {
		return api.ToolRunResult{Response: selectPaths(text, paths)}, nil
	}
	if output.Structured != nil {
		return api.ToolRunResult{Response: output.Structured}, nil
	}
	return api.ToolRunResult{Response: jsontext.Of(output.Text)}, nil
}

// selectPaths keeps what the paths lead to. In a list, they apply to each item.
func selectPaths(value json.RawMessage, paths [][]string) json.RawMessage {
	if string(value) == "null" || slices.ContainsFunc(paths, func(path []string) bool { return len(path) == 0 }) {
		return value
	}
	var items []json.RawMessage
	if json.Unmarshal(value, &items) == nil {
		for i, item := range items {
			items[i] = selectPaths(item, paths)
		}
		return jsontext.Of(items)
	}
	var members jsontext.Object
	if json.Unmarshal(value, &members) != nil {
		return value
	}
	kept := jsontext.Object{}
	for _, member := range members {
		var beneath [][]string
		for _, path := range paths {
			if path[0] == member.Key {
				beneath = append(beneath, path[1:])
			}
		}
		if beneath != nil {
			kept = append(kept, jsontext.Member{Key: member.Key, Value: selectPaths(member.Value, beneath)})
		}
	}
	return jsontext.Of(kept)
}
