package checks

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/api/lint"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/working"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/model"
	"fruxon/internal/model/provider"
)

// lookup adds to a report what only a workspace knows.
type lookup struct {
	call   *command.Call
	agent  string // May be empty.
	body   api.Body
	hosted bool
	report *lint.Report
	aside  Aside
	at     string // The part of the body that is being checked.
}

// Aside is what Online learns that is no fault of the body.
type Aside struct {
	Unchecked []lint.Finding // What could not be fetched.
	SlowTools []string       // Those that would gain from reuse.
}

// Online checks what a body names against the call's workspace. A catalog that
// cannot be fetched gives a notice, and is returned apart from the report.
func Online(c *command.Call, agent string, raw json.RawMessage, report *lint.Report) (Aside, error) {
	workspace, err := c.Client()
	if err != nil {
		return Aside{}, err
	}
	l := &lookup{call: c, agent: agent, report: report}
	_ = json.Unmarshal(raw, &l.body) // The offline lint has reported what does not fit.
	if l.hosted, err = workspace.Hosted(c.Ctx); err != nil {
		return Aside{}, err
	}
	report.For(l.hosted)
	if err := workspace.CheckPortable(c.Ctx, raw); err != nil {
		report.Fail(lint.Unsupported, "/definition", err.Error(), exitcode.From(err).Hint)
	}
	l.checkProviders()
	l.at = "/definition/tools"
	l.checkTools()
	l.checkSkills()
	l.checkIntegrationConfigs()
	l.at = networkPointer
	l.checkNetwork()
	return l.aside, c.Ctx.Err()
}

// fetched reports whether a catalog came, and says so if it did not.
func (l *lookup) fetched(catalog string, err error) bool {
	if err != nil {
		gap := lint.Finding{Code: "catalog_unavailable", Pointer: l.at, Message: fmt.Sprintf("%s were not checked: %v", catalog, err), Fix: exitcode.From(err).Hint}
		l.call.Notice(command.Notice{Reason: gap.Code, Message: gap.Message, Hint: gap.Fix})
		l.aside.Unchecked = append(l.aside.Unchecked, gap)
	}
	return err == nil
}

func (l *lookup) checkTools() {
	names := l.body.Definition.ToolNames()
	if names = slices.DeleteFunc(names, func(name string) bool { return name == "" }); len(names) == 0 || l.hosted {
		l.checkHostedTools(names)
		return
	}
	states, err := command.Do(l.call, api.InspectTools, api.ToolQuery{Names: names, Functions: true})
	if !l.fetched("The tools", err) {
		return
	}
	for _, state := range states {
		if state.NotGranted {
			refusal := working.NotGranted(l.call, state.Name)
			l.report.Warn(refusal.Reason, l.pointerTo(state.Name), refusal.Message, refusal.Hint)
		}
		if state.SlowStart {
			l.aside.SlowTools = append(l.aside.SlowTools, state.Name)
		}
		switch at := l.pointerTo(state.Name); state.Status {
		case api.ToolReady:
			l.checkFunctions(state, at)
			l.checkGatedWrites(state, at)
			l.checkSlotted(state, at)
		case "no_definition":
			l.report.Fail("unknown_tool", at, state.Message, state.Hint)
		case "needs_login":
			l.report.Warn(state.Status, at, state.Message, state.Hint)
		default:
			l.report.Warn("tool_unavailable", at, state.Message, state.Hint)
		}
	}
}

func (l *lookup) pointerTo(tool string) string {
	definition := l.body.Definition
	if at := slices.IndexFunc(definition.MCPServers, func(declared string) bool { return api.ServerName(declared) == tool }); at >= 0 {
		return jsontext.Pointer("/definition/mcpServers", at)
	}
	at := slices.IndexFunc(definition.Tools, func(binding api.ToolBinding) bool { return binding.ToolKey.IntegrationID == tool })
	return jsontext.Pointer("/definition/tools", at) + "/toolKey/integrationId"
}

func (l *lookup) checkFunctions(state api.ToolState, at string) {
	definition := l.body.Definition
	info, _ := provider.Lookup(definition.Provider.ProviderID)
	var names []string
	for _, function := range state.Functions {
		names = append(names, function.Name)
		_, offered := definition.Binding(api.ToolKey{IntegrationID: state.Name, ID: function.Name})
		if !offered {
			continue
		}
		if why := info.Refuses(model.Tool{Name: function.Name, InputSchema: function.InputSchema}); why != "" {
			message := fmt.Sprintf("%s will not be offered %s.%s: %s.", info.Name, state.Name, function.Name, why)
			l.report.Warn("tool_schema_refused", at, message, "Use another provider, or correct the server's schema.")
		}
	}
	l.checkListed(state.Name, names)
}

// checkListed fails each entry of the body's tools that is none of a tool's functions.
func (l *lookup) checkListed(tool string, names []string) {
	listed := "Its functions: " + render.Excerpt(strings.Join(names, ", ")+".", 2000)
	for i, binding := range l.body.Definition.Tools {
		if key := binding.ToolKey; key.IntegrationID == tool && key.ID != "" && !slices.Contains(names, key.ID) {
			l.report.Fail("unknown_tool", jsontext.Pointer("/definition/tools", i)+"/toolKey/id", fmt.Sprintf("The tool %s has no function %q.", tool, key.ID),
				l.report.Guess(key.ID, names)+listed)
		}
	}
}
