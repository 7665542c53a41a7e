package tools

import (
	"encoding/json"
	"fmt"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/suggest"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/runinput"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/mcp"
)

type runInput struct {
	Name     string `arg:"name" help:"The tool's name, or an integration's id."`
	Function string `flag:"tool,t" value:"FUNCTION" help:"The function to call. Only --file can stand in for it."`
	runinput.Options
	integrationOptions
}

// Called is the result of one function, with known secrets masked.
type Called struct {
	Tool       string          `json:"tool"`
	Function   string          `json:"function"`
	Status     string          `json:"status" jsonschema:"enum=succeeded,enum=failed,enum=unknown"` // With unknown, it may have taken effect.
	Text       string          `json:"text"`
	Structured json.RawMessage `json:"structured,omitempty"`
	Images     []Picture       `json:"images,omitempty"`
	Response   json.RawMessage `json:"response,omitempty"` // What an integration's tool returned.
}

// Picture is an image in a result.
type Picture struct {
	MediaType string `json:"mediaType"`
	Data      []byte `json:"data"`
}

func runCommand() command.Command {
	return command.Spec[runInput, Called]{
		Path: "tools run", Summary: "Call one function of a tool or an integration.", Effect: command.Spends, Body: api.ToolRunRequest{},
		Help:     "Each -p is converted and checked by the function's schema before the call. A failed call is exit 1, with its result still on stdout.",
		Guard:    &command.Guard{When: "the function may write", Bypass: "--yes"},
		Examples: []command.Example{{Command: "fruxon tools run kit --tool echo -p text=Hello", Description: "Try a function without an agent"}},
		Run:      runFunction,
		IDs:      func(called Called) []string { return []string{called.Function} },
		Text:     func(p *render.Printer, called Called) { p.Line("%s", called.Text) },
	}
}

func runFunction(c *command.Call, in runInput) (Called, error) {
	if in.Function == "" && in.File == "" {
		return Called{}, missingTool(in.Name)
	}
	if undefined := undefinedError(c, in.Name); undefined != nil || in.integrationOptions != (integrationOptions{}) {
		return runIntegrationTool(c, in, undefined)
	}
	toolCatalog, err := openCatalog(c)
	if err != nil {
		return Called{}, err
	}
	set := mcp.StartNow(c.Ctx, toolCatalog, []string{in.Name})
	defer set.Close()
	if err := set.Ensure(c.Ctx, in.Name); err != nil {
		return Called{}, err
	}
	function, err := chooseFunction(set.Functions(), in)
	if err != nil {
		return Called{}, err
	}
	arguments, err := readArguments(c, in.Options, function)
	if err != nil {
		return Called{}, err
	}
	if !function.ReadOnly {
		var shown any
		if c.IsGuest() {
			shown = arguments // The person who is asked did not write them.
		}
		if err := c.Confirm(fmt.Sprintf("This calls %s of the tool %s, which may write.", function.Name, in.Name), shown); err != nil {
			return Called{}, err
		}
	}
	called, err := judgeCall(function, set.Call(c.Ctx, in.Name, function.Name, arguments))
	if failure := set.LoginFailure(in.Name); failure != nil {
		return called, command.Verdict(failure)
	}
	return called, err
}

func chooseFunction(functions []mcp.Function, in runInput) (mcp.Function, error) {
	names := command.Each(func(f mcp.Function) string { return f.Name })(functions)
	if at := slices.Index(names, in.Function); at >= 0 {
		return functions[at], nil
	}
	return mcp.Function{}, exitcode.New(exitcode.NotFound, "no_function", "The tool %s has no function %q.", in.Name, in.Function).
		WithHint("%sSee its functions with: fruxon tools list %s", suggest.Sentence(in.Function, names), in.Name)
}

func readArguments(c *command.Call, given runinput.Options, function mcp.Function) (json.RawMessage, error) {
	declared := parametersOf(function.InputSchema)
	values, err := given.Read(c, declared)
	if err != nil {
		return nil, err
	}
	arguments := jsontext.Of(values)
	if err := function.CheckArguments(arguments); err != nil {
		return nil, exitcode.New(exitcode.Validation, "invalid_arguments", "The arguments do not fit %s: %w.", function.Name, err).
			WithHint("Nothing was sent. See its inputSchema with: fruxon tools list %s", function.Tool)
	}
	return arguments, nil
}

func judgeCall(function mcp.Function, result mcp.Result) (Called, error) {
	called := Called{Tool: function.Tool, Function: function.Name, Status: "succeeded", Text: result.Text, Structured: result.Structured}
	for _, image := range result.Images {
		called.Images = append(called.Images, Picture{MediaType: image.MediaType, Data: image.Data})
	}
	switch {
	case result.Unknown:
		called.Status = "unknown"
		return called, command.Verdict(exitcode.New(exitcode.Generic, api.ReasonToolOutcomeUnknown, "%s gave no answer, and may have taken effect.", function.Name).
			WithHint("Find out whether it did before calling it again."))
	case result.IsError:
		called.Status = "failed"
		return called, command.Verdict(exitcode.New(exitcode.Generic, api.ReasonToolFailed, "%s failed.", function.Name).WithHint("The result on stdout says why."))
	}
	return called, nil
}
