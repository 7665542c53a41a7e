// Package toolschema fits a tool's JSON Schema to what a provider accepts, as
// one schema that it rejects fails the whole request.
//
// An adapted schema may allow more than the original. The tool still checks
// its own arguments, and the model hears of any mistake.
package toolschema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"fruxon/internal/model"
)

// Dialect is one provider's limits.
type Dialect int

const (
	OpenAI    Dialect = iota // An object at the top, with no alternatives; items on every array.
	Anthropic                // The same, and plain parameter names.
	Gemini                   // A small subset of the keywords, with no references.
)

// Adapt returns the schema in the dialect, or the reason why there is none.
// The schema is nil where the dialect wants none for a tool without parameters.
func (d Dialect) Adapt(schema json.RawMessage) (json.RawMessage, error) {
	root := node{}
	switch schema = bytes.TrimSpace(schema); string(schema) {
	case "", "null", "true":
	default:
		if json.Unmarshal(schema, &root) != nil {
			return nil, errors.New("its input schema is not a JSON object")
		}
	}
	a := &adapter{dialect: d, root: root, targets: map[string]node{}}
	flat, isObject := a.flatten(root)
	if a.fault == nil && !isObject {
		return nil, errors.New("its input schema does not describe an object")
	}
	adapted := a.rewrite(flat)
	if a.fault != nil {
		return nil, a.fault
	}
	parameters := object(adapted.Get("properties"))
	if d == Gemini && len(parameters) == 0 {
		return nil, nil
	}
	for _, parameter := range parameters {
		if d == Anthropic && !plainName(parameter.Key) {
			return nil, fmt.Errorf("its parameter name %q is not 1 to 64 letters, digits, dots, hyphens or underscores", parameter.Key)
		}
	}
	return encode(adapted), nil
}

func plainName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
	return len(name) >= 1 && len(name) <= 64 && strings.Trim(name, allowed) == ""
}

// Catalog adapts the tools of a conversation, each schema only once.
type Catalog struct {
	Dialect Dialect
	adapted sync.Map // From a schema's text to its outcome.
}

type outcome struct {
	schema json.RawMessage
	err    error
}

// Offer returns the tools that can be offered, and a warning for each other one.
func (c *Catalog) Offer(tools []model.Tool) (offered []model.Tool, warnings []string) {
	for _, tool := range tools {
		result := c.adapt(tool.InputSchema)
		if result.err != nil {
			warnings = append(warnings, fmt.Sprintf("The tool %s was not offered to the model: %s.", tool.Name, result.err))
			continue
		}
		tool.InputSchema = result.schema
		offered = append(offered, tool)
	}
	return offered, warnings
}

func (c *Catalog) adapt(schema json.RawMessage) outcome {
	if known, found := c.adapted.Load(string(schema)); found {
		return known.(outcome)
	}
	result := recent.adapt(c.Dialect, schema)
	c.adapted.Store(string(schema), result)
	return result
}
