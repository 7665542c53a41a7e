package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"fruxon/internal/model"
)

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
	// ResultTokens, if set, is the most of one result that the model gets at once.
	ResultTokens int64
	// ReadsResults marks the function that takes handles. It is offered once the model has one.
	ReadsResults bool
	// Deferred keeps it from being offered until it is called, or a call's Output loads it.
	Deferred bool
	// Approval, if not empty, says why each call needs a person's.
	Approval string
	// Await takes the place of Call in a tool that can pause the run, which it does by
	// returning wait. It is called again when the run resumes, so it must be safe to repeat.
	Await func(ctx context.Context, call Awaited) (output Output, wait json.RawMessage, err error)
	// Start, if set, comes before a call. Its failure is the run's.
	Start func(context.Context) error
}

// Awaited is a call of a tool that can pause the run.
type Awaited struct {
	CallID    string
	Arguments json.RawMessage
	Wait      json.RawMessage // What it returned when it paused the run, if it has.
	Decision  *Decision       // nil until its gate is settled.
}

// nameTools names each tool for the model, whatever their order: a resumed run may list them in another.
func nameTools(tools []Tool) ([]model.Tool, map[string]Tool) {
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

// offer lists the functions that the model is told of now. It can call the others too, if it knows their names.
func (l *Loop) offer() []model.Tool {
	handles, loaded := l.state.showsHandles(), l.stillLoaded()
	return slices.DeleteFunc(slices.Clone(l.named), func(named model.Tool) bool {
		tool := l.byName[named.Name]
		return tool.ReadsResults && !handles || tool.Deferred && !loaded[tool.Key()]
	})
}

// mostLoaded is how many deferred functions are offered at once.
const mostLoaded = 40

// stillLoaded gives the keys of the deferred functions that were last loaded or called, as far as they have room.
func (l *Loop) stillLoaded() map[string]bool {
	loaded, left := map[string]bool{}, cmp.Or(l.loadedTokens, math.MaxInt64)
	for _, key := range slices.Backward(l.state.loaded) {
		if size, deferred := l.deferredSizes[key]; deferred && size <= left && len(loaded) < mostLoaded {
			loaded[key], left = true, left-size
		}
	}
	return loaded
}

func (l *Loop) measureDeferred() map[string]int64 {
	sizes := map[string]int64{}
	for _, named := range l.named {
		if tool := l.byName[named.Name]; tool.Deferred {
			sizes[tool.Key()] = named.Tokens()
		}
	}
	return sizes
}

func namesOf(tools []model.Tool) []string {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.Name
	}
	return names
}

// legalName is <tool>__<name> within what every provider accepts. One that had
// to change gains a hash of the original, so it stays unique and stable.
func (f Function) legalName(hashed bool) string {
	const longest = 64
	plain := f.Key()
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
	matches := slices.DeleteFunc(slices.Clone(l.Tools), func(tool Tool) bool { return tool.Name != name && tool.Key() != name })
	if len(matches) == 1 {
		return matches[0], true
	}
	return Tool{}, false
}
