//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"fruxon/internal/api"
)

// toolKind is one function of one kind of tool. TestToolMatrix takes each through every policy in every world.
type toolKind struct {
	tool, function string
	setUp          func(*bench)   // What it needs in the workspace.
	definition     map[string]any // What it needs in the body.
	argument       string         // The one that is pinned. Its values are digits.
	integer        bool           // That argument is a number.
	others         map[string]any // The other arguments.
	answer         string         // Part of the real function's result. VALUE is the argument.
	consults       bool           // It waits for an advisor.
	onlySecrets    bool           // Another entry takes this kind through the other policies.

	effects   func(*bench) string // All that its calls have left outside the run, with each argument once. Nil for a read.
	contained bool                // A sandbox has no such effect.
	stored    bool                // The effect is in the workspace, so a secret is masked there too.
}

func (k toolKind) key() string { return k.tool + "__" + k.function }

var withMemory = map[string]any{"memoryConfig": map[string]any{"enabled": true}}

var withKit = map[string]any{"mcpServers": []string{"kit"}}

var withDocuments = map[string]any{"knowledge": []string{"pages"}}

var toolKinds = []toolKind{
	{tool: "kit", function: "write", setUp: addKit, argument: "text", answer: "written", effects: kitLog},
	{tool: "kit", function: "echo", setUp: addKit, argument: "number", integer: true, answer: "VALUE", onlySecrets: true},
	{tool: "ledger", function: "note", setUp: addLedger, argument: "text", answer: "noted", effects: ledgerLog},
	{tool: "shop", function: "refund", setUp: addRefund, argument: "amount", integer: true, answer: "received", effects: posted("/refunds")},
	{
		tool: api.BuiltInTools, function: api.ActivateSkill, setUp: addSkill, definition: map[string]any{"skills": []string{"refunds"}},
		argument: "file", others: map[string]any{"name": "refunds"}, answer: "Page VALUE",
	},
	{
		tool: api.BuiltInTools, function: api.MemoryWrite, definition: withMemory,
		argument: "content", others: map[string]any{"title": "Code"}, answer: "saved", effects: remembered, contained: true, stored: true,
	},
	{tool: api.BuiltInTools, function: api.MemorySearch, definition: withMemory, argument: "query", answer: "memories"},
	{tool: api.BuiltInTools, function: api.MemoryDelete, definition: withMemory, argument: "id", answer: "VALUE"},
	{tool: api.BuiltInTools, function: api.SearchAssets, setUp: addDocuments, definition: withDocuments, argument: "query", answer: "Page VALUE"},
	{tool: api.BuiltInTools, function: api.ReadChunks, setUp: addDocuments, definition: withDocuments, argument: "document_id", answer: "VALUE"},
	{tool: api.BuiltInTools, function: api.ReadResult, argument: "handle", answer: "VALUE"},
	{tool: api.BuiltInTools, function: api.SearchTools, setUp: addWideKit, definition: withKit, argument: "query", answer: "VALUE"},
	{
		tool: api.BuiltInTools, function: api.Notify, setUp: addPerson,
		argument: "text", others: map[string]any{"to": "Ops"}, answer: "to Ops", effects: posted("/ops"), contained: true,
	},
	{
		tool: api.BuiltInTools, function: api.Ask, setUp: addPerson,
		argument: "question", others: map[string]any{"to": "Ops"}, answer: advice, consults: true,
	},
}

func TestTheMatrixHasEveryBuiltInFunction(t *testing.T) {
	for _, name := range api.BuiltInFunctions() {
		if !slices.ContainsFunc(toolKinds, func(kind toolKind) bool { return kind.tool == api.BuiltInTools && kind.function == name }) {
			t.Errorf("toolKinds has no entry for %s", name)
		}
	}
}

func addKit(b *bench) {
	b.fruxon("tools", "add", "kit", "--command", "testserver", "--args", "--log,"+filepath.Join(b.dir, "writes"))
}

// addWideKit has too many functions to offer at once.
func addWideKit(b *bench) {
	b.fruxon("tools", "add", "kit", "--command", "testserver", "--args", "--extra,50")
}

func kitLog(b *bench) string {
	log, _ := os.ReadFile(filepath.Join(b.dir, "writes")) // The first call makes it.
	return string(log)
}

func addLedger(b *bench) {
	b.write("ledger.tool.yaml", `{allow: {write: [ledger]}, functions: [{name: note, run: [sh, -c, "cat >> ledger/notes && echo noted"],
  parameters: {type: object, properties: {text: {type: string}}}}]}`)
	b.fruxon("tools", "install", "ledger", "--yes")
}

func ledgerLog(b *bench) string {
	log, _ := os.ReadFile(filepath.Join(b.dir, "ledger", "notes")) // The first call makes it.
	return string(log)
}

func addRefund(b *bench) {
	b.fruxon("tools", "create", "shop", "--file", b.write("refund.yaml", `{id: refund, parametersMetadata: [{name: amount, type: INTEGER}],
  descriptor: {apiTool: {httpMethod: POST, url: "`+b.url+`/refunds", body: {amount: "{{amount}}"}}}}`))
}

func posted(path string) func(*bench) string {
	return func(b *bench) (bodies string) {
		b.outside.mu.Lock()
		defer b.outside.mu.Unlock()
		for _, request := range b.outside.requests {
			if request.Route == "POST "+path {
				bodies += request.Body
			}
		}
		return bodies
	}
}

func addSkill(b *bench) {
	b.write("skills/refunds/SKILL.md", "---\nname: refunds\ndescription: How to refund.\n---\nRead the page.\n")
	for _, page := range []string{writtenValue, pinnedValue, secretValue} {
		b.write("skills/refunds/"+page, "Page "+page)
	}
	b.fruxon("tools", "import", "skills", "--yes")
}

func addDocuments(b *bench) {
	for i, page := range []string{writtenValue, pinnedValue, secretValue} {
		b.write("agents/pages/"+strconv.Itoa(i)+".md", "Page "+page)
	}
}

// remembered reads the memories of the agent of the cell at hand.
func remembered(b *bench) (contents string) {
	for _, memory := range decode[[]struct{ ID string }](b, b.fruxon("agents", "memory", "list", b.agent)) {
		contents += decode[api.Note](b, b.fruxon("agents", "memory", "get", b.agent, memory.ID)).Content
	}
	return contents
}

func addPerson(b *bench) {
	b.write("agents/ops.participant.yaml", `{displayName: Ops, addresses: [{provider: webhook, address: "`+b.url+`/ops"}],
  bindings: {`+strings.Join(b.agents, ": {consultAllowed: true}, ")+`: {consultAllowed: true}}}`)
}
