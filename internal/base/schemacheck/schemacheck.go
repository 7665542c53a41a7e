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

	"fruxon/internal/base/jsontext"
)

// Schema is a compiled JSON Schema.
type Schema struct {
	compiled *jsonschema.Schema
	checking sync.Mutex // There is one meter.
	meter    meter
}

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
	if excess := schemaExtent.Check(schema); excess != nil {
		return nil, errors.New("it holds " + excess.Problem)
	}
	decoded, _ := jsontext.Decode(schema) // The compiler reports what is not JSON.
	if err := checkNumbers(decoded); err != nil {
		return nil, err
	}
	const name = "mem:///schema.json"
	s, compiler := &Schema{}, jsonschema.NewCompiler()
	compiler.RegisterExtension("meter", nil, &s.meter)
	compiler.LoadURL = func(address string) (io.ReadCloser, error) {
		return nil, fmt.Errorf("it refers to %s, and only references within the schema are followed", address)
	}
	if err := compiler.AddResource(name, bytes.NewReader(schema)); err != nil {
		return nil, err
	}
	if s.compiled, err = compiler.Compile(name); err != nil {
		return nil, explain(errors.Unwrap(err), err)
	}
	return s, nil
}

// Check names each place where value breaks the schema.
func (s *Schema) Check(value json.RawMessage) (err error) {
	defer survive(&err)
	if excess := jsontext.FileExtent.Check(value); excess != nil {
		return fmt.Errorf("%w: it holds %s", ErrTooMuchWork, excess.Problem)
	}
	decoded, err := jsontext.Decode(value)
	if err != nil {
		return fmt.Errorf("it is not JSON: %w", err)
	}
	if err := checkNumbers(decoded); err != nil {
		return err
	}
	s.checking.Lock()
	defer s.checking.Unlock()
	s.meter = meter{left: min(freeSteps+stepsPerByte*len(value), mostSteps)}
	err = s.compiled.Validate(decoded)
	return explain(err, err)
}

// CheckIfCheap passes a value that is too much work, for a tool's server to judge.
func (s *Schema) CheckIfCheap(value json.RawMessage) error {
	if err := s.Check(value); !errors.Is(err, ErrTooMuchWork) {
		return err
	}
	return nil
}

// survive makes an error of a panic, the meter's or the library's own.
func survive(err *error) {
	switch fault := recover(); fault {
	case nil:
	case ErrTooMuchWork:
		*err = ErrTooMuchWork
	default:
		*err = errors.New("it cannot be checked: the schema may be malformed")
	}
}

// explain lists the leaves of a validation error, or returns fallback for any other.
func explain(err, fallback error) error {
	var invalid *jsonschema.ValidationError
	if !errors.As(err, &invalid) {
		return cmp.Or(err, fallback)
	}
	const shown = 10
	faults := appendLeaves(nil, invalid)
	slices.Sort(faults)
	faults = slices.Compact(faults)
	return errors.New(strings.Join(faults[:min(len(faults), shown)], "; "))
}

func appendLeaves(found []string, fault *jsonschema.ValidationError) []string {
	if len(fault.Causes) == 0 {
		return append(found, strings.TrimPrefix(fault.InstanceLocation+": ", ": ")+fault.Message)
	}
	for _, cause := range fault.Causes {
		found = appendLeaves(found, cause)
	}
	return found
}
