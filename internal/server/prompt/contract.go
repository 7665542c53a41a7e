package prompt

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"fruxon/internal/api"
	"fruxon/internal/base/jsontext"
	"fruxon/internal/base/schemacheck"
	"fruxon/internal/exitcode"
)

// contractInstruction tells the model what its reply will be held to.
func contractInstruction(contract *api.OutputContract) string {
	if !contract.WantsJSON() {
		return ""
	}
	instruction := "\n\nYour final reply must be one JSON value, with no other text."
	if contract.HasSchema() {
		instruction += " It must satisfy this JSON Schema:\n" + string(jsontext.Of(contract.Schema))
	}
	return instruction
}

// Reviewer returns the check of a final reply, or nil if any will do.
func Reviewer(contract *api.OutputContract) (func(reply string) (string, error), error) {
	if !contract.WantsJSON() {
		return nil, nil
	}
	var schema *schemacheck.Schema
	if contract.HasSchema() {
		var err error
		if schema, err = schemacheck.Compile(contract.Schema); err != nil {
			return nil, exitcode.New(exitcode.Validation, "invalid_body", "The output contract's schema is invalid: %w", err).WithHint("Correct definition.outputContract.schema.")
		}
	}
	return func(reply string) (string, error) {
		reply = Unfenced(reply)
		if reply == "" {
			return "", errors.New("it is empty")
		}
		if excess := jsontext.FileExtent.Check([]byte(reply)); excess != nil {
			return "", errors.New("it holds " + excess.Problem)
		}
		if _, err := jsontext.Decode([]byte(reply)); err != nil {
			return "", fmt.Errorf("it is not JSON: %w", err)
		}
		if schema == nil {
			return reply, nil
		}
		return reply, schema.Check(json.RawMessage(reply))
	}, nil
}

// Unfenced takes off the code fence that models put around JSON whatever they are told.
func Unfenced(reply string) string {
	reply = strings.TrimSpace(reply)
	opening, inner, _ := strings.Cut(reply, "\n")
	if inner, closed := strings.CutSuffix(inner, "```"); closed && strings.HasPrefix(opening, "```") {
		return strings.TrimSpace(inner)
	}
	return reply
}
