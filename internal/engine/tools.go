package engine

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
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
	// Approval, if not empty, says why each call needs a person's.
	Approval string
	// Await takes the place of Call in a tool that can pause the run, which it does by
	// returning wait. It is called again when the run resumes, so it must be safe to repeat.
	Await func(ctx context.Context, call Awaited) (output Output, wait json.RawMessage, err error)
}

// Awaited is a call of a tool that can pause the run.
type Awaited struct {
	CallID    string
	Arguments json.RawMessage
	Decision  *Decision // nil until its gate is settled.
}

// offer names each tool for the model, whatever their order: a resumed run may list them in another.
func offer(tools []Tool) ([]model.Tool, map[string]Tool) {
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

// legalName is <tool>__<name> within what every provider accepts. One that had
// to change gains a hash of the original, so it stays unique and stable.
func (f Function) legalName(hashed bool) string {
	const longest = 64
	plain := f.Tool + "__" + f.Name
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
	matches := slices.DeleteFunc(slices.Clone(l.Tools), func(tool Tool) bool { return tool.Name != name && tool.Tool+"__"+tool.Name != name })
	if len(matches) == 1 {
		return matches[0], true
	}
	return Tool{}, false
}
