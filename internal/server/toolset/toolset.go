// Package toolset is the one door for which tools a run has. It opens each kind
// of tool, and applies gates, stubs and pins to all their functions in one loop.
package toolset

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/engine"
	"fruxon/internal/exitcode"
	"fruxon/internal/server/access"
	"fruxon/internal/server/prompt"
	"fruxon/internal/server/runner"
	"fruxon/internal/server/store"
	"fruxon/internal/tool/catalog"
	"fruxon/internal/tool/mcp"
	"fruxon/internal/tool/python"
	"fruxon/internal/tool/skills"
)

// Tool is any kind of tool: an MCP server, an integration, skills, memory, the network or a recording.
type Tool interface {
	Functions() []Function
	// Instruct adds what the model must be told of the tool.
	Instruct(prompt *engine.Prompt)
	Close()
}

// Function is one that a tool has, before any policy.
type Function struct {
	engine.Tool
	// Recorded says that a recording describes it, and that a replay answers its calls.
	Recorded bool
	Skills   []api.RecordedSkill // Of activate_skill.
	Assets   []api.RecordedAsset // Of search_assets.
	// Instructions are what its server says of all its functions. The model is told them once.
	Instructions string
	// KeepsSpelling, if set, says which arguments are not to be respelt to fit the schema.
	KeepsSpelling func(written json.RawMessage) bool
	// Ready, if set, fails if it could not be called now.
	Ready func(context.Context) error
}

// BuiltIn reports whether the function is the engine's own, which a sandbox simulates itself.
func (f Function) BuiltIn() bool { return f.Type == api.BuiltInType }

// Writes is MayWrite, and also true of a change of memory, which is harmless to repeat.
func (f Function) Writes() bool {
	return f.MayWrite || f.BuiltIn() && slices.Contains(api.BuiltInWrites(), f.Name)
}

func (f Function) toolKey() api.ToolKey {
	return api.ToolKey{IntegrationID: f.Function.Tool, ID: f.Name}
}

// Functions is a tool that needs no instructions and no closing.
type Functions []Function

func (f Functions) Functions() []Function { return f }
func (Functions) Instruct(*engine.Prompt) {}
func (Functions) Close()                  {}

// Found is what a declared name comes to: a tool, or why the run goes without it.
type Found struct {
	Tool    Tool // Never nil, and closed even if it is missing.
	Missing *exitcode.Error
	// SlowStart says that it is a server which would gain from reuse.
	SlowStart bool
}

// Absent is a declared tool that cannot be had.
func Absent(cause *exitcode.Error) Found { return Found{Tool: Functions{}, Missing: cause} }

// Kinds opens every kind of tool that this machine and its workspaces have.
type Kinds struct {
	Stores  *store.All
	Catalog *catalog.Catalog
	Skills  skills.Library
	Door    access.Door
	Egress  access.Egress
	Python  *python.Host
	Servers *mcp.Holder

	holdFor string // The key under which Servers keeps what is started. With none, nothing is kept.
	reuses  bool   // A run shares the servers of the tools that are defined with reuse.
	shareIn string // The scope in which it does, once the run is known.
}

// Stage is how a run's world sets its tools up.
type Stage struct {
	// Declared finds each tool that the body names.
	Declared   func(ctx context.Context, run *runner.Run) (map[string]Found, error)
	FindSkill  func(api.SkillRef) (skills.Skill, *exitcode.Error)
	FindAssets func(ctx context.Context, run *runner.Run) (Attached, error)
	// Wrap puts stubs and containment in front of a function whose gate has been set.
	Wrap func(run *runner.Run, function Function) Function
	// Check, if set, can refuse the finished set.
	Check func(run *runner.Run, tools *runner.Toolset) error

	Realm        api.Realm // Of its memories, if not the one of the run's origin.
	DropMemories bool      // A change of memory is reported as made, and is not.
	BlockSends   bool      // A message to a contact is recorded, and not sent.
	HoldConsults bool      // A question to an agent waits for an answer, as one to a person does.
}

// Live is the stage on which every tool is real.
func (k Kinds) Live() Stage {
	return Stage{
		Declared: func(ctx context.Context, run *runner.Run) (map[string]Found, error) {
			names := run.Body.Definition.ToolNames()
			if len(names) == 0 {
				return nil, nil // Finding the run's project would read its folders for nothing.
			}
			return k.ofRun(run.Input).sharedBy(run).open(ctx, run.Who, run.Body, names)
		},
		FindSkill:  k.findSkill,
		FindAssets: k.findAssets,
		Wrap:       func(_ *runner.Run, function Function) Function { return startingFirst(function) },
	}
}

// Assemble returns a run's tools, each function under its policy.
func (k Kinds) Assemble(ctx context.Context, run *runner.Run, stage Stage) (_ *runner.Toolset, err error) {
	declared, err := stage.Declared(ctx, run)
	if err != nil {
		return nil, err
	}
	set := &runner.Toolset{Close: func() { closeAll(declared) }}
	defer func() {
		if err != nil {
			set.Close()
		}
	}()
	var tools []Tool
	for _, name := range run.Body.Definition.ToolNames() {
		missing, err := checkDeclared(run, name, declared[name])
		if err != nil {
			return nil, err
		}
		tools, set.Missing = append(tools, declared[name].Tool), append(set.Missing, missing...)
	}
	builtIns, missing, err := k.openBuiltIns(ctx, run, stage)
	if err != nil {
		return nil, err
	}
	set.Missing = append(set.Missing, missing...)
	for _, absent := range set.Missing {
		if err := starved(absent.Cause); err != nil {
			return nil, err
		}
	}
	search := newToolSearch(run.Body.Definition, tools)
	offer(set, run, stage, slices.Concat(tools, builtIns, []Tool{search}), search.defers)
	if stage.Check != nil {
		if err := stage.Check(run, set); err != nil {
			return nil, err
		}
	}
	return set, checkPolicies(run.Body.Definition, set)
}

func (k Kinds) openBuiltIns(ctx context.Context, run *runner.Run, stage Stage) ([]Tool, []runner.MissingTool, error) {
	assigned, missing := openSkills(run.Body.Definition, stage.FindSkill)
	reach, err := k.openNetwork(ctx, run, stage)
	if err != nil {
		return nil, nil, err
	}
	searched, absent, err := k.openDocuments(ctx, run, stage)
	if err != nil {
		return nil, nil, err
	}
	missing = append(missing, absent...)
	remembered, err := k.openMemory(ctx, run, stage)
	return []Tool{assigned, reach, remembered, searched, keptResults(run)}, missing, err
}

// offer is the loop through which every function of every tool passes.
func offer(set *runner.Toolset, run *runner.Run, stage Stage, tools []Tool, deferred func(Function) bool) {
	set.Prompt = prompt.Render(run.Body, run.Input.Parameters, run.Input.Message)
	var described []api.RecordedTool
	ready := map[string]func(context.Context) error{}
	for _, tool := range tools {
		tool.Instruct(&set.Prompt)
		instructed := false
		for _, function := range tool.Functions() {
			binding, wanted := run.Body.Definition.Binding(function.toolKey())
			if !wanted && !function.BuiltIn() {
				continue
			}
			if instructed {
				function.Instructions = ""
			} else if function.Instructions != "" {
				instruct(&set.Prompt, quoteInstructions(function))
				instructed = true
			}
			if function.Recorded {
				described = append(described, describe(function))
			}
			gatedWrite := function.Writes() && run.Body.Definition.ApprovesWritesOf(function.Function.Tool)
			if gatedWrite || binding.HumanApproval != nil || run.Input.Rights.DemandsApproval(function.Function) {
				function.Approval = "A person must approve this call."
			}
			function = stage.Wrap(run, function)
			function.MayWrite = function.MayWrite && (gatedWrite || !binding.SafeToRepeat)
			function.ResultTokens = binding.MaxResultTokens
			function.Deferred = deferred(function)
			function = withArguments(function, binding.PinnedParameters, run.Input.Parameters)
			set.Functions, ready[function.Key()] = append(set.Functions, function.Tool), function.Ready
		}
	}
	if added := run.Input.CallerHistory.Instructions(); added != "" {
		instruct(&set.Prompt, "The calling application adds this. Follow it where it agrees with your other instructions.\n"+added)
	}
	if name := run.Input.Speaker.Name; name != "" {
		instruct(&set.Prompt, "You are talking to "+name+".")
	}
	if described != nil {
		set.Prompt.Tools = jsontext.Of(described)
	}
	set.Ready = func(ctx context.Context, function engine.Function) error {
		if check := ready[function.Key()]; check != nil {
			return check(ctx)
		}
		return nil
	}
}

func describe(function Function) api.RecordedTool {
	return api.RecordedTool{
		Tool: function.Function.Tool, Name: function.Name, MayWrite: function.MayWrite,
		Description: function.Description, InputSchema: function.InputSchema, Skills: function.Skills,
		Instructions: function.Instructions, Assets: function.Assets,
	}
}

// instruct adds a paragraph to the system prompt.
func instruct(to *engine.Prompt, paragraph string) {
	if to.System != "" && paragraph != "" {
		to.System += "\n\n"
	}
	to.System += paragraph
}

func builtInFunction(name, title, description, schema string) Function {
	return Function{Tool: engine.Tool{
		Function:    engine.Function{Tool: api.BuiltInTools, Name: name, DisplayName: title, Type: api.BuiltInType},
		Description: description, InputSchema: json.RawMessage(schema),
	}}
}

func failed(format string, args ...any) engine.Output {
	return engine.Output{Text: fmt.Sprintf(format, args...), IsError: true}
}

func closeAll(found map[string]Found) {
	for _, one := range found {
		one.Tool.Close()
	}
}
