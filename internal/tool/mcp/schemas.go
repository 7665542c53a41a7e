package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/schemacheck"
)

// CheckArguments holds arguments to the function's schema. A schema that does
// not compile leaves the checking to the server.
func (f Function) CheckArguments(arguments json.RawMessage) error {
	return conforms(f.InputSchema, arguments)
}

func conforms(schema, value json.RawMessage) error {
	if compiled, err := schemacheck.Compile(schema); err == nil {
		return compiled.CheckIfCheap(value)
	}
	return nil
}

// stillAmong returns the function as it is now, unless the call was decided on
// something that is no longer true of it.
func (f Function) stillAmong(current []Function, arguments json.RawMessage) (Function, error) {
	at := slices.IndexFunc(current, func(now Function) bool { return now.Name == f.Name })
	if at < 0 {
		return f, fmt.Errorf("it no longer has the function %s", f.Name)
	}
	now := current[at]
	if f.ReadOnly && !now.ReadOnly {
		return f, fmt.Errorf("%s was offered as read-only, and may now write", f.Name)
	}
	if !bytes.Equal(f.InputSchema, now.InputSchema) {
		if err := now.CheckArguments(arguments); err != nil {
			return f, fmt.Errorf("%s now takes %s, which the arguments do not fit (%w)", f.Name, jsontext.Text(now.InputSchema), err)
		}
	}
	return now, nil
}

// checkOutput fails a result that breaks the function's own output schema. It
// says that the call ran, so that the model does not repeat it.
func (s *server) checkOutput(function Function, answer json.RawMessage, result Result) Result {
	var wire wireResult
	if result.IsError || function.OutputSchema == nil || json.Unmarshal(answer, &wire) != nil {
		return result
	}
	err := errors.New("it has no structured content")
	if wire.StructuredContent != nil {
		err = conforms(function.OutputSchema, wire.StructuredContent)
	}
	if err == nil {
		return result
	}
	return failedResult("The call ran, but its result does not fit the function's output schema: %s. The result was:\n%s",
		s.secrets.Document(err.Error()), result.ForModel())
}
