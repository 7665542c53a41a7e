package tools

import (
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/paging"
	"fruxon/internal/cli/internal/working"
	"fruxon/internal/cli/render"
	"fruxon/internal/exitcode"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/market"
	"fruxon/internal/tool/market/nostr"
)

func declarationCommands() []command.Command {
	return []command.Command{statusCommand(), installCommand(), findCommand(), importCommand()}
}

type statusInput struct {
	Agent string `arg:"agent" optional:"true" help:"The agent. Without one, every agent."`
	File  string `flag:"file,f" value:"FILE" help:"Read the declarations from this file."`
	RelayOption
}

// DeclaredTool is a tool that an agent lists, and whether a run would get it.
type DeclaredTool struct {
	Agent   string `json:"agent,omitempty"`
	Name    string `json:"name"`
	Status  string `json:"status"`           // ready, needs_secret, needs_login, needs_approval, no_definition, no_executable, no_skill, tool_not_allowed, or why the catalog cannot be read.
	Source  string `json:"source,omitempty"` // As declared, or as a fez-* name implies.
	Message string `json:"message,omitempty"`
	Hint    string `json:"hint,omitempty"` // The next step.
	// Listings are the market's most installed offers of a tool that has no definition.
	Listings []market.Listing `json:"listings,omitempty"`

	wantedBy *declarer // Set if a listing could define it.
}

func statusCommand() command.Command {
	return command.Spec[statusInput, []DeclaredTool]{
		Path: "tools status", Summary: "Show which declared tools a run would get.", Effect: command.Read,
		Help: "It reads your draft, else the deployed body, and asks the machine that runs the workspace's agents. " +
			"If a tool has no definition and relays are named, it looks for listings. A skill is shown as skill:NAME. Nothing is started, and the exit code is 0 whatever is missing.",
		Examples: []command.Example{
			{Command: "fruxon tools status", Description: "Check every agent"},
			{Command: "fruxon tools status --file assistant.agent.yaml", Description: "Check a file before you apply it"},
		},
		Run: toolStatus, Text: printDeclaredTools,
		IDs: command.Each(func(tool DeclaredTool) string { return tool.Name }),
	}
}

func toolStatus(c *command.Call, in statusInput) ([]DeclaredTool, error) {
	if _, err := nostr.ParseAddresses(in.Relays...); err != nil {
		return nil, err
	}
	declarers, err := declarersOf(c, in)
	if err != nil {
		return nil, err
	}
	tools := []DeclaredTool{}
	for _, d := range declarers {
		servers, err := d.toolStates(c)
		if err != nil {
			return nil, err
		}
		skills, err := d.skillStates(c)
		if err != nil {
			return nil, err
		}
		tools = append(append(tools, servers...), skills...)
	}
	if err := offerListings(c, in.RelayOption, tools); c.Ctx.Err() != nil {
		return nil, c.Ctx.Err()
	} else if err != nil && !exitcode.HasReason(err, reasonNoRelay) {
		noteFailure(c, "market_unavailable", "No listings were looked up.", err)
	}
	return tools, nil
}

func (d declarer) toolStates(c *command.Call) (tools []DeclaredTool, err error) {
	if len(d.definition.ToolNames()) == 0 {
		return nil, nil
	}
	d.tools.Keychain = true
	states, err := command.Do(c, api.InspectTools, d.tools)
	for _, state := range states {
		tools = append(tools, d.describe(state))
	}
	return tools, err
}

// skillStates names skills as a run's missing_tools does. Those of the hosted service are its own affair.
func (d declarer) skillStates(c *command.Call) (tools []DeclaredTool, err error) {
	var query api.SkillQuery
	for _, skill := range d.definition.SkillRefs() {
		if skill.Name != "" {
			query.Names = append(query.Names, skill.Name+"="+skill.Source)
		}
	}
	if query.Names == nil {
		return nil, nil
	}
	workspace, err := c.Client()
	if err != nil {
		return nil, err
	}
	if hosted, err := workspace.Hosted(c.Ctx); hosted || err != nil {
		return nil, err
	}
	states, err := command.Do(c, api.InspectSkills, query)
	for _, state := range states {
		tools = append(tools, DeclaredTool{Agent: d.agent, Name: "skill:" + state.Name, Status: state.Status, Message: state.Message, Hint: state.Hint})
	}
	return tools, err
}

func declarersOf(c *command.Call, in statusInput) ([]declarer, error) {
	if in.File != "" {
		d, err := declarerInFile(c, in.Agent, in.File)
		return []declarer{d}, err
	}
	if in.Agent != "" {
		d, err := declarerInWorkspace(c, in.Agent)
		return []declarer{d}, err
	}
	agents, err := paging.List(c, paging.Options{All: true}, api.ListAgents, func(page api.Paging) api.AgentQuery { return api.AgentQuery{Paging: page} })
	if err != nil {
		return nil, err
	}
	var declarers []declarer
	for _, agent := range slices.DeleteFunc(agents, func(agent api.Agent) bool { return agent.DeletedAt != 0 }) {
		d, err := declarerInWorkspace(c, agent.ID)
		if err != nil {
			return nil, err
		}
		declarers = append(declarers, d)
	}
	return declarers, nil
}

func declarerInWorkspace(c *command.Call, agent string) (declarer, error) {
	draft, err := working.Open(c, agent, nil)
	if err != nil {
		return declarer{}, err
	}
	raw, err := draft.Body()
	if err != nil || raw == nil {
		return declarer{agent: agent}, err
	}
	body, err := api.ParseBody(raw)
	return declarer{agent: agent, definition: body.Definition, tools: api.ToolQueryFor(body)}, err
}

func (d declarer) describe(state api.ToolState) DeclaredTool {
	tool := DeclaredTool{Agent: d.agent, Name: state.Name, Status: state.Status, Message: state.Message, Hint: state.Hint}
	spec, err := d.sourceOf(state.Name)
	if err == nil {
		tool.Source = spec.String()
	}
	if state.Status != catalog.ReasonNoDefinition || !d.listsServer(state.Name) {
		return tool
	}
	if fault := checkInstallableName(state.Name); fault != nil {
		tool.Hint = "No tool can have this name. " + exitcode.From(fault).Hint
		return tool
	}
	switch tool.wantedBy = &d; {
	case err == nil:
		tool.Hint = d.installLine(state.Name)
	case exitcode.HasReason(err, reasonNoSource):
		tool.Message += " If it is a program of your own, define it with fruxon tools add NAME --command PROGRAM."
		tool.Hint = findLine(state.Name)
	default:
		tool.Message += " Its source cannot be used. " + err.Error()
		tool.Hint = findLine(state.Name)
	}
	return tool
}

func printDeclaredTools(p *render.Printer, tools []DeclaredTool) {
	if len(tools) == 0 {
		p.Line("No tools are declared.")
		return
	}
	p.Table([]string{"agent", "tool", "status", "source", "next"}, command.Each(func(tool DeclaredTool) render.Row {
		return render.Row{tool.Agent, tool.Name, Status(tool.Status).styled(p), tool.Source, tool.Hint}
	})(tools))
}
