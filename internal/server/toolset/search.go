package toolset

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/plaintext"
	"fruxon/internal/engine"
	"fruxon/internal/model"
)

const (
	// mostOffered is how many functions are offered with no search. docs/context.md has the measurement. With
	// those that the engine keeps loaded, and the built-in ones, it must stay under every provider's limit.
	mostOffered = 40
	mostFound   = 8
	// listingTokens is the room for functions' names in the system prompt.
	listingTokens = 1000
)

const searchToolsSchema = `{"type":"object","required":["query"],"properties":{
"query":{"type":"string","description":"What you want to do, in the language of the functions' names, or the names of those that you want."}}}`

const searchPreamble = "You have more functions than you are shown. Before you say that you cannot do something, call " +
	api.BuiltInTools + "__" + api.SearchTools + " to find and load those that you need. They belong to these tools:"

// toolSearch is the tool that finds the functions which are too many to offer, and holds them by key.
// It depends only on their names and descriptions, so a replay searches as the live run did.
type toolSearch map[string]engine.Tool

// newToolSearch defers nothing of a few functions. Of many, it spares those that the body names, if they are few.
func newToolSearch(definition api.Definition, declared []Tool) toolSearch {
	named := map[api.ToolKey]bool{}
	for _, binding := range definition.Tools {
		named[binding.ToolKey] = true
	}
	all, unnamed := toolSearch{}, toolSearch{}
	for _, tool := range declared {
		for _, function := range tool.Functions() {
			if _, wanted := definition.Binding(function.toolKey()); !wanted {
				continue
			}
			all[function.Key()] = function.Tool
			if !named[function.toolKey()] {
				unnamed[function.Key()] = function.Tool
			}
		}
	}
	switch {
	case len(all) <= mostOffered:
		return nil
	case len(all)-len(unnamed) <= mostOffered:
		return unnamed
	}
	return all
}

func (s toolSearch) defers(function Function) bool {
	_, deferred := s[function.Key()]
	return deferred
}

func (s toolSearch) Functions() []Function {
	if len(s) == 0 {
		return nil
	}
	const description = "Searches the functions that you are not shown, and loads the best matches so that you can call them."
	function := builtInFunction(api.SearchTools, "Search tools", description, searchToolsSchema)
	function.Call = s.search
	return []Function{function}
}

// Instruct names every tool, and as many of each one's functions as there is room for.
func (s toolSearch) Instruct(to *engine.Prompt) {
	if len(s) == 0 {
		return
	}
	byTool := map[string][]string{}
	for _, function := range s {
		byTool[function.Tool] = append(byTool[function.Tool], function.Name)
	}
	lines := []string{searchPreamble}
	for _, tool := range slices.Sorted(maps.Keys(byTool)) {
		listing := struct {
			Tool      string   `json:"tool"`
			Functions []string `json:"functions,omitempty"`
			More      int      `json:"more,omitempty"`
		}{Tool: tool}
		room := int64(listingTokens / len(byTool))
		for _, name := range slices.Sorted(slices.Values(byTool[tool])) {
			if room -= model.Tokens(name) + 2; room >= 0 {
				listing.Functions = append(listing.Functions, name)
			} else {
				listing.More++
			}
		}
		lines = append(lines, string(jsontext.Of(listing)))
	}
	instruct(to, strings.Join(lines, "\n"))
}

func (toolSearch) Close() {}

func (s toolSearch) search(_ context.Context, arguments json.RawMessage) engine.Output {
	var asked struct {
		Query string `json:"query"`
	}
	if err := json.Unmarshal(arguments, &asked); err != nil {
		return failed("The arguments do not fit: %v", err)
	}
	found := rank(s, asked.Query)
	if len(found) == 0 {
		return engine.Output{Text: fmt.Sprintf("No function matches: %s\nTry other words, or a tool's name.", asked.Query)}
	}
	loads := found[:min(len(found), mostFound)]
	lines := []string{"You can call these now:"}
	for _, key := range loads {
		lines = append(lines, key+": "+plaintext.Excerpt(s[key].Description, 120))
	}
	if more := len(found) - len(loads); more > 0 {
		lines = append(lines, fmt.Sprintf("[%d more match. To find them, search with other words.]", more))
	}
	slices.Reverse(loads) // The last to be loaded is the last to give way.
	return engine.Output{Text: strings.Join(lines, "\n"), Loads: loads}
}
