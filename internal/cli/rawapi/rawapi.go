// Package rawapi holds the commands on routes that have no command of their own.
package rawapi

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"fruxon/internal/api/client"
	"fruxon/internal/cli/command"
	"fruxon/internal/exitcode"
)

type input struct {
	Method string   `arg:"method" help:"GET, POST, PUT, PATCH or DELETE."`
	Path   string   `arg:"path" help:"Relative to the workspace, as /agents, or from /v1/."`
	File   string   `flag:"file,f" value:"BODY" help:"A JSON or YAML file to send, or - for standard input."`
	Query  []string `flag:"query,q" value:"KEY=VALUE" help:"A query parameter."`
}

// Commands returns the api command.
func Commands() []command.Command {
	return []command.Command{command.Spec[input, json.RawMessage]{
		Path: "api", Summary: "Call any API route.", Effect: command.Destructive, Run: call,
		Help:     "Prints the route's JSON: one page of a list, null for no content, and a list of events for a streamed run. The request goes only to the workspace's host.",
		Guard:    &command.Guard{When: "the method is not GET", Bypass: "--yes"},
		Examples: []command.Example{{Command: "fruxon api GET /agents --query pageSize=5", Description: "Read one page of agents"}},
	}}
}

func call(c *command.Call, in input) (json.RawMessage, error) {
	method := strings.ToUpper(in.Method)
	if methods := []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}; !slices.Contains(methods, method) {
		return nil, exitcode.New(exitcode.Validation, "invalid_method", "%q is not a method.", in.Method).WithHint("Pass one of %s.", strings.Join(methods, ", "))
	}
	path, err := in.target()
	if err != nil {
		return nil, err
	}
	body, err := in.body(c, method)
	if err != nil {
		return nil, err
	}
	workspace, err := c.Client()
	if err != nil {
		return nil, err
	}
	if method != http.MethodGet {
		if err := c.Confirm(fmt.Sprintf("This sends %s %s to the workspace %s.", method, in.Path, workspace.Workspace()), nil); err != nil {
			return nil, err
		}
	}
	return client.Raw(c.Ctx, workspace, method, path, body)
}

func (in input) target() (client.RawPath, error) {
	path, err := client.ParseRawPath(in.Path)
	if err != nil {
		return path, err
	}
	for _, pair := range in.Query {
		name, value, found := strings.Cut(pair, "=")
		if !found || name == "" {
			return path, exitcode.New(exitcode.Validation, "invalid_flag_value", "%q is not a valid value for --query.", pair).WithHint("Pass KEY=VALUE.")
		}
		path.Query.Add(name, value)
	}
	return path, nil
}

func (in input) body(c *command.Call, method string) (json.RawMessage, error) {
	if in.File == "" {
		return nil, nil
	}
	if method == http.MethodGet {
		return nil, exitcode.New(exitcode.Validation, "invalid_flag_value", "GET takes no body.").WithHint("Leave out --file, or use --query.")
	}
	file, err := c.ReadDocument(in.File)
	if err != nil {
		return nil, err
	}
	return file.JSON, nil
}
