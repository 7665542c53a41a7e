// Package schemacheck holds JSON against a schema that a user or a tool wrote.
package schemacheck

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"fruxon/internal/jsontext"
)

// Schema is a compiled JSON Schema.
type Schema struct{ compiled *jsonschema.Schema }

// The bounds of what is kept, in schemas and in the bytes of one.
const (
	keptSchemas = 256
	keptBytes   = 16 << 10
)

// kept holds compiled schemas by their text, as every run of an agent asks for the same ones.
var kept struct {
	sync.Mutex
	schemas map[string]*Schema
}

// Compile follows no reference out of the document: a schema must not read files.
func Compile(schema json.RawMessage) (*Schema, error) {
	kept.Lock()
	compiled := kept.schemas[string(schema)]
	kept.Unlock()
	if compiled != nil {
		return compiled, nil
	}
	compiled, err := compile(schema)
	if err != nil || len(schema) > keptBytes {
		return compiled, err
	}
	kept.Lock()
	defer kept.Unlock()
	if kept.schemas == nil || len(kept.schemas) >= keptSchemas {
		kept.schemas = map[string]*Schema{}
	}
	kept.schemas[string(schema)] = compiled
	return compiled, nil
}

func compile(schema json.RawMessage) (_ *Schema, err error) {
	defer survive(&err)
	const name = "mem:///schema.json"
	compiler := jsonschema.NewCompiler()
	compiler.LoadURL = func(address string) (io.ReadCloser, error) {
		return nil, fmt.Errorf("it refers to %s, and only references within the schema are followed", address)
	}
	if err := compiler.AddResource(name, bytes.NewReader(schema)); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(name)
	if err != nil {
		return nil, explain(errors.Unwrap(err), err)
	}
	return &Schema{compiled}, nil
}

// Check names each place where value breaks the schema.
func (s *Schema) Check(value json.RawMessage) (err error) {
	defer survive(&err)
	decoded, err := jsontext.Decode(value)
	if err != nil {
		return fmt.Errorf("it is not JSON: %w", err)
	}
	err = s.compiled.Validate(decoded)
	return explain(err, err)
}

// survive makes an error of a panic, which the library has on a number such as 1e9999999.
func survive(err *error) {
	if recover() != nil {
		*err = errors.New("it cannot be checked: a number may be too large, or the schema malformed")
	}
}

// explain lists the leaves of a validation error, or returns fallback for any other.
func explain(err, fallback error) error {
	var invalid *jsonschema.ValidationError
	if !errors.As(err, &invalid) {
		return cmp.Or(err, fallback)
	}
	const shown = 10
	faults := leaves(invalid)
	slices.Sort(faults)
	faults = slices.Compact(faults)
	return errors.New(strings.Join(faults[:min(len(faults), shown)], "; "))
}

func leaves(fault *jsonschema.ValidationError) []string {
	if len(fault.Causes) == 0 {
		return []string{strings.TrimPrefix(fault.InstanceLocation+": ", ": ") + fault.Message}
	}
	var found []string
	for _, cause := range fault.Causes {
		found = append(found, leaves(cause)...)
	}
	return found
}
