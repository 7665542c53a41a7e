package render

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/itchyny/gojq"

	"fruxon/internal/base/jsontext"
	"fruxon/internal/exitcode"
)

// JSON writes values for programs. It is never coloured.
type JSON struct {
	Out      io.Writer
	Indented bool
	Terminal bool     // Strings that Query prints bare must then be made safe.
	Fields   []string // Keys to keep of an object, or of each object in a list.
	Query    *gojq.Code
}

// CompileQuery prepares a --jq expression. It can read no variable or file.
func CompileQuery(expression string) (*gojq.Code, error) {
	parsed, err := gojq.Parse(expression)
	if err == nil {
		var code *gojq.Code
		if code, err = gojq.Compile(parsed); err == nil {
			return code, nil
		}
	}
	return nil, exitcode.New(exitcode.Validation, "invalid_flag_value", "--jq: %w.", err).
		WithHint("Pass a jq expression, such as --jq '.[].id'.")
}

// Write prints one document, after Fields and Query.
func (j JSON) Write(ctx context.Context, document json.RawMessage) error {
	if len(j.Fields) > 0 {
		document = keepFields(document, j.Fields)
	}
	if j.Query == nil {
		return j.line(document)
	}
	input, err := jsontext.Decode(document)
	if err != nil {
		return err
	}
	for results := j.Query.RunWithContext(ctx, input); ; {
		result, more := results.Next()
		if !more {
			return nil
		}
		if err := j.result(result); err != nil {
			var halt *gojq.HaltError
			if errors.As(err, &halt) && halt.Value() == nil {
				return nil
			}
			return err
		}
	}
}

func (j JSON) result(result any) error {
	switch result := result.(type) {
	case error:
		if errors.Is(result, context.Canceled) {
			return result
		}
		return exitcode.New(exitcode.Validation, "jq_failed", "--jq failed on the output: %w.", result).
			WithHint("The command itself ran, so check what it did before you repeat it.")
	case string:
		if j.Terminal {
			result = Safe(result)
		}
		_, err := fmt.Fprintln(j.Out, result)
		return err
	}
	encoded, err := gojq.Marshal(result)
	if err != nil {
		return err
	}
	return j.line(encoded)
}

func (j JSON) line(document json.RawMessage) error {
	if j.Indented {
		document = jsontext.Indent(document)
	} else {
		document = append(document, '\n')
	}
	_, err := j.Out.Write(defuse(document, false))
	return err
}

func keepFields(document json.RawMessage, fields []string) json.RawMessage {
	var list []json.RawMessage
	if json.Unmarshal(document, &list) == nil {
		for i := range list {
			list[i] = keepFields(list[i], fields)
		}
		return jsontext.Of(list)
	}
	var whole, kept jsontext.Object
	if json.Unmarshal(document, &whole) != nil {
		return document
	}
	for _, field := range fields {
		if value := whole.Get(field); value != nil {
			kept = kept.With(field, value)
		}
	}
	return jsontext.Of(kept)
}
